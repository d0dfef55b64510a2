"""The outlooks that jurors take: ours by name, and the user's from files."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from tracejury.readers._settings import read_text
from tracejury.redaction import mask_secrets
from tracejury.trajectory import TracejuryError

_FOLDER = files("tracejury.jury") / "personas"
_LONGEST = 8_000


@dataclass(frozen=True, slots=True)
class Persona:
    name: str
    outlook: str


@cache
def built_in_names() -> tuple[str, ...]:
    return tuple(sorted(each.name.removesuffix(".md") for each in _FOLDER.iterdir()))


@cache
def built_in(name: str) -> Persona:
    return Persona(name, (_FOLDER / f"{name}.md").read_text("utf-8").strip())


def read_persona(path: Path) -> Persona:
    outlook = read_text(path).strip()
    if not 0 < len(outlook) <= _LONGEST:
        raise TracejuryError(f"{path}: a persona is a text of 1 to {_LONGEST:,} characters")
    return Persona(path.stem.lower(), mask_secrets(outlook))
