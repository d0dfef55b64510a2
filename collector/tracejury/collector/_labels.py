"""Labelling a stored run, in the file or through its collector."""

from dataclasses import dataclass
from types import NoneType
from typing import Literal

from tracejury.collector._call import Call
from tracejury.collector._wire import Line
from tracejury.store._labels import put_label, remove_label
from tracejury.store._statements import Cursor
from tracejury.trajectory import TracejuryError

_LONGEST_NOTE, _LONGEST_NAME = 2_000, 100


@dataclass(frozen=True, slots=True)
class Labelling:
    run_id: str
    label: Literal["pass", "fail"] | None
    """It replaces this person's earlier label on the run. None removes that."""
    note: str | None = None
    labelled_by: str | None = None

    def __post_init__(self) -> None:
        if self.label not in ("pass", "fail", None):
            raise TracejuryError(f"a label is pass or fail, not {self.label!r:.60}")


def _set_label(cursor: Cursor, asked: Labelling) -> None:
    name, note = name_and_note(asked.labelled_by, asked.note)
    f"{asked.run_id}{name}{note}".encode()  # DuckDB would take half a surrogate pair for a failure.
    if asked.label is None:
        remove_label(cursor, asked.run_id, name)
    else:
        put_label(cursor, asked.run_id, name, asked.label, note)


def name_and_note(name: str | None, note: str | None) -> tuple[str | None, str | None]:
    return _trimmed(name, "a name", _LONGEST_NAME), _trimmed(note, "a note", _LONGEST_NOTE)


def _trimmed(given: str | None, what: str, longest: int) -> str | None:
    if len(text := (given or "").strip()) > longest:
        raise TracejuryError(
            f"{what} may have {longest:,} characters at most, and this has {len(text):,}"
        )
    return text or None


SET_LABEL: Call[Labelling, None] = Call(
    "/api/labels/set",
    Line(Labelling, "label"),
    Line(NoneType, "answer"),
    _set_label,
    changes=True,
    subject="a label",
)
