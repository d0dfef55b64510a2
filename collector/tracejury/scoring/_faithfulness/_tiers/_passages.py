"""Cuts evidence into short passages that a model can read, each tied to its place."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._structure import Node, unescape

WIDTH = 300
"""Characters of the source in a passage: what one quote can hold."""
_PIECE = re.compile(
    rf"(?=\S)(?:.{{1,{WIDTH}}}\Z|.{{{WIDTH // 2},{WIDTH - 1}}}[,;:](?=\s)"
    rf"|.{{1,{WIDTH}}}(?=\s)|.{{1,{WIDTH}}})",
    re.DOTALL,
)
_NAME_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z][a-z]{2})")
_NAMING = re.compile(r"(?:^|[ -])(?:name|title|id|number|key)$")
_LITERALS = {"true": "yes", "false": "no", "null": "unknown", "none": "unknown", "": "empty"}
_SHORT = 60
_DEEPEST_HEADING = 3
_LEADING_FIELDS = 8

IsEcho = Callable[[str], bool]


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class _Part:
    """A sentence or a field."""

    text: str
    start: int
    end: int


def passages(source: Source, is_echo: IsEcho) -> Iterator[Passage]:
    """All of the source, but for the parts that only repeat the agent's own words."""
    if source.root is None:
        yield from _packed(source, "", _sentences(source.text), is_echo)
        return
    positions = {
        child: number
        for node in source.nodes
        if node.kind == "array" and len(node.children) > 1
        for number, child in enumerate(node.children, 1)
    }
    for record in source.nodes:
        if record.children:
            yield from _record(source, record, _heading(source, record, positions), is_echo)
    if not source.root.children:
        yield Passage(source.text[:WIDTH], Place(source, 0, min(WIDTH, len(source.text))))


def _record(source: Source, record: Node, heading: str, is_echo: IsEcho) -> Iterator[Passage]:
    fields: list[_Part] = []
    for node in record.children:
        if node.children:
            continue
        name = f"{_words(node.key)}: " if record.kind == "object" else ""
        if node.end - node.key_start < WIDTH:
            quoted = node.kind == "string"
            start = max(0, node.key_start - (quoted and node.key_start == node.start))
            end = node.end + (source.text[node.end : node.end + 1] in ("'", '"'))
            fields.append(_Part(f"{name}{_value(source, node).rstrip('.')}.", start, end))
        else:
            parts = _sentences(source.text[node.start : node.end], node)
            yield from _packed(source, heading + name, parts, is_echo)
    yield from _packed(source, heading, fields, is_echo)


def _sentences(raw: str, node: Node | None = None) -> Iterator[_Part]:
    text, in_raw = unescape(raw) if node else (raw, int)
    base = node.start if node else 0
    for start, end in sentences(text):
        for piece in _PIECE.finditer(text, start, end):
            yield _Part(piece[0], base + in_raw(piece.start()), base + in_raw(piece.end()))


def _packed(
    source: Source, heading: str, parts: Iterable[_Part], is_echo: IsEcho
) -> Iterator[Passage]:
    def passage(run: list[_Part]) -> Passage:
        text = heading + " ".join(part.text for part in run)
        return Passage(
            text.encode(errors="replace").decode(), Place(source, run[0].start, run[-1].end)
        )

    run: list[_Part] = []
    for part in parts:
        echo = is_echo(part.text)
        if run and (echo or part.end - run[0].start > WIDTH):
            yield passage(run)
            run = []
        if not echo:
            run.append(part)
    if run:
        yield passage(run)


def _heading(source: Source, record: Node, positions: dict[Node, int]) -> str:
    """Says whose fields these are, as in "orders 2 (A-17), address: "."""
    names: list[str] = []
    node: Node | None = record
    while node and len(names) < _DEEPEST_HEADING:
        if node.kind == "object" or node is record:
            own_name = _own_name(source, node)
            name = [_words(node.key), positions.get(node), own_name and f"({own_name})"]
            names.append(" ".join(map(str, filter(None, name))))
        elif node.parent and node.parent.kind == "array":
            names.append("")  # Counted, so that lists within lists end the walk too.
        node = node.parent
    path = ", ".join(filter(None, reversed(names)))
    return f"{path}: " if path else ""


def _own_name(source: Source, record: Node) -> str:
    for node in record.children[:_LEADING_FIELDS] if record.kind == "object" else ():
        short = not node.children and node.end - node.start <= _SHORT
        if short and _NAMING.search(_words(node.key)):
            return _value(source, node)
    return ""


def _value(source: Source, node: Node) -> str:
    if node.kind in ("object", "array"):
        return "none"
    raw = source.text[node.start : node.end]
    return (
        _LITERALS.get(raw.lower(), raw) if node.kind == "literal" or not raw else unescape(raw)[0]
    )


def _words(key: str) -> str:
    name = unescape(key)[0]
    # A key that holds a digit is itself a value, such as an id.
    return name if any(map(str.isdigit, name)) else _NAME_BREAK.sub(" ", name).lower()
