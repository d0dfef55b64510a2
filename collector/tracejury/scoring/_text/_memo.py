"""Remembering what was worked out of a text, in bounded memory. Nobody may change a result."""

from collections.abc import Callable
from typing import Generic, TypeVar

Known = TypeVar("Known")

_ENTRY = 8
"""What an entry weighs beside its text, in characters."""


class _Memo(dict[str, Known], Generic[Known]):
    """A hit costs less than one in `lru_cache`, and the bound is on text, not on entries."""

    def __init__(self, work_out: Callable[[str], Known], longest: int, most: int) -> None:
        self._work_out, self._longest, self._most = work_out, longest, most
        self._held = 0

    def __missing__(self, text: str) -> Known:
        known = self._work_out(text)
        if len(text) <= self._longest:
            if self._held > self._most:
                self.clear()
                self._held = 0
            self[text] = known
            self._held += len(text) + _ENTRY
        return known


def per_word(work_out: Callable[[str], Known]) -> Callable[[str], Known]:
    """For words, which recur in every text. It holds some 25,000."""
    return _Memo(work_out, longest=40, most=400_000).__getitem__


def per_text(work_out: Callable[[str], Known]) -> Callable[[str], Known]:
    """For a text that several scorers read in turn, or that every run has, as a system prompt."""
    return _Memo(work_out, longest=20_000, most=100_000).__getitem__
