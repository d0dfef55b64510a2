"""A text cut into pieces, some of them marked, with what is far from any mark left out."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from tracejury.semconv._values import structure

Stretch = tuple[int, int]
Mark = tuple[int, int, Any]

_AROUND, _SMALLEST_GAP = 160, 30
_MOST_QUOTES = 50
_LONGEST_INDENTED, _DEEPEST_INDENT = 8_000, 12
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\[\s*\]|\{\s*\}|[^\s"{}\[\],:]+|\S')


class Piece(NamedTuple):
    text: str
    mark: Any = None
    omitted: int = 0
    """The characters that are left out here."""


def highlighted(text: str, quotes: Sequence[Stretch], room: int) -> list[Piece]:
    """JSON is indented. A quote that holds a narrower one is marked `wide`, any other `exact`."""
    quotes = list(dict.fromkeys(quotes))[:_MOST_QUOTES]
    if len(text) <= _LONGEST_INDENTED and (layout := _indented(text)):
        text, quotes = layout.text, [(layout.place(s), layout.place(e - 1) + 1) for s, e in quotes]
    return cut(text, list(_flattened(quotes)), room)


def cut(text: str, marks: Sequence[Mark], room: int) -> list[Piece]:
    """The marks are in order, and do not overlap. Past `room`, each keeps only its start."""
    pieces, position, waiting = [], 0, list(reversed(marks))
    for start, end in _windows(text, marks, room):
        if start > position:
            pieces.append(Piece("", omitted=start - position))
        position = start
        while waiting and waiting[-1][0] < end:
            begin, stop, mark = waiting[-1]
            if stop > position:
                begin = max(begin, position)
                pieces += [Piece(text[position:begin]), Piece(text[begin : min(stop, end)], mark)]
                position = min(stop, end)
            if stop > end:
                break
            waiting.pop()
        pieces.append(Piece(text[position:end]))
        position = end
    pieces.append(Piece("", omitted=len(text) - position))
    return [piece for piece in pieces if piece.text or piece.omitted]


def _windows(text: str, marks: Sequence[Mark], room: int) -> list[Stretch]:
    if len(text) <= room or not marks:
        return [(0, min(len(text), room))]
    wanted = []
    for start, end, _ in sorted(marks, key=lambda mark: mark[1] - mark[0]):
        size = min(end - start, max(room, _AROUND))
        wanted.append(_with_context(text, start, start + size))
        room -= size + 2 * _AROUND
    return merged(wanted, apart=_SMALLEST_GAP)


def _with_context(text: str, start: int, end: int) -> Stretch:
    """In whole lines, where they are short enough."""
    first, last = max(0, start - _AROUND), min(len(text), end + _AROUND)
    if first and (at := text.find("\n", first, start)) >= 0:
        first = at + 1
    if last < len(text) and (at := text.rfind("\n", end, last)) >= 0:
        last = at
    return 0 if first < _SMALLEST_GAP else first, len(text) if len(
        text
    ) - last < _SMALLEST_GAP else last


def merged(stretches: Sequence[Stretch], *, apart: int) -> list[Stretch]:
    """Those that are less than `apart` from each other become one."""
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start < joined[-1][1] + apart:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _flattened(quotes: Sequence[Stretch]) -> Iterator[Mark]:
    exact = [
        (start, end)
        for start, end in quotes
        if not any(start <= s and e <= end and e - s < end - start for s, e in quotes)
    ]
    for start, end in pairwise(sorted({edge for quote in quotes for edge in quote})):
        for mark, among in (("exact", exact), ("wide", quotes)):
            if any(s <= start and end <= e for s, e in among):
                yield start, end, mark
                break


class _Layout(NamedTuple):
    text: str
    old: list[int]
    new: list[int]
    """Where each token started, and where it starts now."""
    sizes: list[int]

    def place(self, offset: int) -> int:
        token = max(0, bisect_right(self.old, offset) - 1)
        return self.new[token] + max(0, min(offset - self.old[token], self.sizes[token] - 1))


@lru_cache(maxsize=64)  # Many claims quote one result.
def _indented(text: str) -> _Layout | None:
    """Only the space between tokens changes, so every value reads as the agent read it."""
    if not text.startswith(("{", "[")) or isinstance(structure(text), str):
        return None
    parts: list[str] = []
    old, new, sizes = [], [], []
    depth = length = 0
    last = ""
    for match in _TOKEN.finditer(text):
        token, closes = match[0], match[0] in "]}"
        depth += (last in ("{", "[")) - closes
        if closes or last in ("{", "[", ","):
            gap = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        else:
            gap = " " * (last == ":")
        parts += (gap, token)
        old.append(match.start())
        new.append(length + len(gap))
        sizes.append(len(token))
        length, last = length + len(gap) + len(token), token
    return _Layout("".join(parts), old, new, sizes)
