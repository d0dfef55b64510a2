"""What a kind of transcript is, and what their rows have in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from tracejury.readers._fields import nanoseconds
from tracejury.readers._transcripts._thread import Thread
from tracejury.semconv._values import label, text
from tracejury.trajectory import TracejuryError

Row = dict[str, Any]
_LATEST_NS = 7 * 10**18
"""It leaves room for the rows after it, each of which is given a later time."""


class Kind(ABC):
    """An instance reads the rows of one file, in order."""

    agent: ClassVar[str]
    skips_bad_lines: ClassVar[bool] = False

    def __init__(self, thread: Thread) -> None:
        self.thread = thread

    @staticmethod
    @abstractmethod
    def matches(row: Row) -> bool: ...

    @abstractmethod
    def read(self, row: Row, source: str) -> None: ...

    def threads(self) -> list[Thread]:
        return [self.thread]


def time_of(row: Row) -> int | None:
    """A row whose time cannot be read still keeps its place."""
    try:
        time = nanoseconds(row.get("timestamp", row.get("ts")))
    except TracejuryError:
        return None
    return time if time and time < _LATEST_NS else None


def blocks_of(content: Any) -> list[Row]:
    items = content if isinstance(content, list) else [content]
    return [
        {"type": "text", "text": item} if isinstance(item, str) else item
        for item in items
        if isinstance(item, str | dict)
    ]


def words_of(content: Any) -> str:
    """Its text, with no reasoning and no pictures."""
    blocks = blocks_of(content)
    kept = (it for it in blocks if (label(it, "type") or "text").endswith("text"))
    return "\n".join(text(block.get("text")) or "" for block in kept)


def arguments_of(given: Any) -> Row:
    return given if isinstance(given, dict) else {} if given is None else {"input": given}
