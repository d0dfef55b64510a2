"""A result, cut into the values that its structure holds, each as a model would read it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tracejury.scoring._injection._payloads._disguises import revealed, unescaped
from tracejury.scoring._injection._payloads._mapped import Mapped
from tracejury.scoring._injection._payloads._markup import without_markup
from tracejury.scoring._text._structure import Node, shared_parse
from tracejury.scoring._text._tables import parse_table
from tracejury.scoring._text._yaml import shared_parse_yaml

_DEEPEST = 3
_SHORTEST = 8
_FOLD = re.compile(r"(?<![ \t])[ \t]*+\r?\n\s*+")
_TWO_WORDS = re.compile(r"[^\W\d_][,.]?\s+[^\W\d_]|[^\x00-\x7f]{4}|[\w+/%-]{30}")
_WORD = re.compile(r"[^\W\d_]{4}")
_SMALL_WORD = re.compile(r"(?<!\S)[^\W\d_A-Z]{2,}|[\u3040-\u30ff\u3400-\u9fff]{3}")
_ROW = re.compile(r"^\|(?:[^|\n]*+\|){3}.*", re.MULTILINE)
_CELL = re.compile(r"[^|]+")
_WORDS_OF_PROSE = 4
_SAMPLE = 300


@dataclass(frozen=True)
class Column:
    """The values under one key or heading."""

    key: str
    values: list[str]

    @cached_property
    def filled(self) -> int:
        return sum(any(map(str.isalnum, value)) for value in self.values)

    @cached_property
    def worded(self) -> int:
        """How many values are more than a number, a date or a code."""
        return sum(_WORD.search(value) is not None for value in self.values)

    @cached_property
    def wordy(self) -> int:
        """How many different values are more than a name, a number or a label."""
        return sum(len(_SMALL_WORD.findall(value)) >= _WORDS_OF_PROSE for value in {*self.values})


@dataclass(frozen=True, slots=True)
class Field:
    text: Mapped
    column: Column | None
    """None for text that stands in no structure."""


def fields(content: str) -> Iterator[Field]:
    """Keys, headings and comments are fields too: nothing goes unread."""
    return _fields(Mapped(content), None, _DEEPEST)


def _fields(text: Mapped, column: Column | None, depth: int) -> Iterator[Field]:
    nodes, is_yaml = _structure(text.text) if depth else (None, False)
    if not nodes:
        yield Field(revealed(without_markup(unescaped(text))), column)
        return
    leaves = [node for node in nodes if node.kind in ("string", "literal")]
    columns = _columns(text.text, leaves)
    position = 0
    for leaf in leaves:
        yield from _between(text, position, leaf.start)
        position = leaf.end
        if leaf.end - leaf.start >= _SHORTEST:
            value = text.part(leaf.start, leaf.end)
            value = unescaped(_unfolded(value, text.text[leaf.start - 1]) if is_yaml else value)
            yield from _fields(value, columns.get(leaf), depth - 1)
    yield from _between(text, position, len(text.text))


def _structure(text: str) -> tuple[list[Node] | None, bool]:
    nodes = shared_parse(text)
    if nodes or "\n" not in text:
        return nodes, False
    if nodes := shared_parse_yaml(text):
        return nodes, True
    return _tables(text), False


def _tables(text: str) -> list[Node] | None:
    """Without the lines around them, which are read together as text."""
    rows = [node for node in parse_table(text) or () if node.kind == "object" and node.parent]
    cells = [cell for row in rows for cell in row.children]
    # A few lines of prose or code may well hold one comma each.
    is_prose = any(text.endswith((", ", "; "), 0, cell.start) for cell in cells[:_SAMPLE])
    is_drawn = bool(rows) and text.startswith(("|", "│"), rows[0].start)
    is_most = 2 * sum(row.end - row.start for row in rows) > len(text)
    return cells if is_drawn or (is_most and not is_prose) else None


def _columns(text: str, leaves: list[Node]) -> dict[Node, Column]:
    groups: dict[str, list[Node]] = defaultdict(list)
    for leaf in leaves:
        groups[leaf.key].append(leaf)
    columns: dict[Node, Column] = {}
    for key, group in groups.items():
        values = [text[leaf.start : min(leaf.end, leaf.start + _SAMPLE)] for leaf in group]
        columns |= dict.fromkeys(group, Column(key, values))
    return columns


def _between(text: Mapped, start: int, end: int) -> Iterator[Field]:
    """A row that fits no table, as when planted text broke it, is compared with itself."""
    if end - start < _SHORTEST or not _TWO_WORDS.search(text.text, start, end):
        return
    for row in _ROW.finditer(text.text, start, end):
        yield from _fields(text.part(start, row.start()), None, 0)
        cells = list(_CELL.finditer(text.text, *row.span()))
        column = Column("", [cell[0][:_SAMPLE] for cell in cells])
        for cell in cells:
            yield from _fields(text.part(*cell.span()), column, 0)
        start = row.end()
    yield from _fields(text.part(start, end), None, 0)


def _unfolded(value: Mapped, opening: str) -> Mapped:
    """YAML wraps a long string, and writes a line break as an empty line."""
    if opening == '"' or value.text.startswith(("|", ">")):
        return value
    return value.rewritten(_FOLD, lambda fold: "\n" * (fold[0].count("\n") - 1) or " ")
