"""The files that a session's subagents write."""

import os
from collections import deque
from itertools import islice
from pathlib import Path

from tracejury.readers._documents import documents
from tracejury.readers._transcripts._kind import Row, time_of
from tracejury.trajectory import TracejuryError

_FOLDER, _PREFIX = "subagents", "agent-"
_SUFFIXES = (".jsonl", ".jsonl.gz")
_SUMS_UP = "agent-acompact"


def stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".jsonl")


def subagent_name(path: Path) -> str:
    return f"subagent {stem(path).removeprefix(_PREFIX)}"


def subagent_files(transcript: Path) -> list[Path]:
    """Claude Code's are in a folder named after the transcript, and Cursor's beside it."""
    name = stem(transcript)
    own = transcript.parent if transcript.parent.name == name else transcript.parent / name
    return sorted(
        Path(folder, file)
        for folder, _, files in os.walk(own / _FOLDER)
        for file in files
        if file.endswith(_SUFFIXES) and Path(folder, file).is_file()
    )


def is_read_with_its_session(path: Path) -> bool:
    above = [folder.parent for folder in path.parents if folder.name == _FOLDER]
    sessions = (
        holder / f"{own.name}{suffix}"
        for own in above
        for holder in (own, own.parent)
        for suffix in _SUFFIXES
    )
    return any(session.is_file() for session in sessions)


def start_of(path: Path) -> int | None:
    """One that sums the session up begins with copies of its rows, so its end counts."""
    try:
        with path.open("rb") as stream:
            rows = (each.value for each in documents(stream) if isinstance(each.value, dict))
            kept: deque[Row] = deque(rows if path.name.startswith(_SUMS_UP) else islice(rows, 1), 1)
    except (OSError, TracejuryError):
        return None  # It is reported when it is read.
    return time_of(kept[0]) if kept else None
