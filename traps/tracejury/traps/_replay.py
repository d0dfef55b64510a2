"""Keeping a failed conversation as a trap that says the very same words."""

from pathlib import Path

from tracejury.trajectory import TracejuryError
from tracejury.traps._conduct import Play
from tracejury.traps._file import trap_text
from tracejury.traps._transcript import Transcript


def save_for_replay(play: Play, transcript: Transcript, folder: Path) -> Path:
    trap = play.trap
    said = [] if trap.pair else [each.asked for each in transcript.exchanges]
    fixed = {
        "turns": [*said, *trap.script[len(said) :]],
        "values": {name: it for name, it in play.values.items() if name in trap.placeholders},
        "scripted": True,
        "seeds": [],
        "examples": None,
    }
    path = folder / f"{trap.name}.md"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(trap_text(trap.model_copy(update=fixed)), encoding="utf-8")
    except OSError as error:
        raise TracejuryError(f"cannot write {path}: {error.strerror}") from error
    return path
