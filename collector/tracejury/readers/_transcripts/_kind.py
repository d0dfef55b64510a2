"""What a kind of transcript is, and what their rows have in common."""

import re
from abc import ABC, abstractmethod
from datetime import UTC, datetime
from typing import Any, ClassVar

from tracejury.readers._transcripts._thread import Thread
from tracejury.semconv._values import label, text

Row = dict[str, Any]
_LATEST_SECOND = 7e9
_MILLISECONDS_FROM = 1e11
_NUMBER = re.compile(r"[0-9]{1,13}(?:\.[0-9]+)?")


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
    """From ISO 8601, or from seconds or milliseconds since 1970."""
    given: Any = row.get("timestamp", row.get("ts"))
    try:
        moment = datetime.fromisoformat(given.strip().upper())
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (AttributeError, ValueError):
        seconds = float(given) if _NUMBER.fullmatch(str(given)) else 0
        seconds /= 1000 if seconds > _MILLISECONDS_FROM else 1
    return round(seconds * 1e6) * 1000 if 0 < seconds < _LATEST_SECOND else None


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
