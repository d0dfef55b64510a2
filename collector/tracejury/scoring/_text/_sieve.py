"""Patterns that are tried only where they could match.

`re` tries a pattern at every position of a text, at up to a microsecond each. re2 passes over text
hundreds of times faster, but cannot look around. So re2 finds the places, and `re` decides.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import re2

from tracejury.scoring._text._loosening import BEGINNING, loosened, plain_bytes

_SHORTEST = 16
_MOST_SIFTINGS = 256
"""Each may read on to the end of the text, so their number must not grow with it."""
_WORTH_A_SIFTING = 48
"""As many characters as `re` passes over in the time that one sifting takes."""


class Sieved:
    """Gives what the compiled pattern gives. It pays where matches are few and `re` is slow."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self._source = pattern, flags

    @cached_property
    def plain(self) -> re.Pattern[str]:
        return re.compile(*self._source)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if len(text) < _SHORTEST:
            return self.plain.search(text, start, end)
        place = self._sieve.search(_sifted(text, start, end))
        return self.plain.search(text, start + place.start(), end) if place else None

    def match(self, text: str) -> re.Match[str] | None:
        # A pattern that never comes near to matching is never compiled.
        return self.plain.match(text) if self._sieve.match(_sifted(text, 0, len(text))) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        find = self.finder(text)
        match = find(0)
        while match and match[0]:
            yield match
            match = self.plain.match(text, match.end()) or find(match.end())
        if match:  # What follows an empty match is for `re` to say.
            yield from self.plain.finditer(text, match.start())

    def sub(self, rewrite: Callable[[re.Match[str]], str], text: str) -> str:
        pieces, position = [], 0
        for match in self.finditer(text):
            pieces += [text[position : match.start()], rewrite(match)]
            position = match.end()
        return "".join(pieces) + text[position:]

    def finder(self, text: str) -> Callable[[int], re.Match[str] | None]:
        """For many searches of one text, each from a position in it."""
        if len(text) < _SHORTEST:
            return lambda position: self.plain.search(text, position)
        sifted = _sifted(text, 0, len(text))
        siftings, misses = _MOST_SIFTINGS, len(text) // _WORTH_A_SIFTING

        def find(position: int) -> re.Match[str] | None:
            nonlocal siftings, misses
            while siftings and misses >= 0:
                siftings -= 1
                if not (place := self._sieve.search(sifted, position)):
                    return None
                if match := self.plain.match(text, place.start()):
                    return match
                position, misses = place.start() + 1, misses - 1
            return self.plain.search(text, position)

        return find

    @cached_property
    def _sieve(self) -> Any:
        pattern, options = loosened(*self._source), re2.Options()
        options.encoding, options.log_errors = re2.Options.Encoding.LATIN1, False
        # A bound, seldom reached. With too little room for its states, re2 is no faster than `re`.
        options.max_mem = (1 << 20) + 256 * len(pattern)
        return re2.compile(pattern, options)


def _sifted(text: str, start: int, end: int) -> bytes:
    return plain_bytes(text[start - 1 : end] if start else BEGINNING + text[:end])
