"""Takes a source apart into sentences and records, wherever in it they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._faithfulness._wording._fields import Field, holders_of
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._structure import Node, parse, unescape

_SHORT = 80
_OPENING = re.compile(r"""(?:\[\s*)?\{\s*["']""")
_LABELLED = re.compile(
    r"^[ \t*•-]{0,8}+([^\W\d][\w /-]{0,40}+)\**+: ++\**+([^\r\n:]{1,60}?)[.* ]{0,3}\r?$",
    re.MULTILINE,
)


class Sentence(NamedTuple):
    text: str
    place: Place


@dataclass(frozen=True, slots=True)
class Record:
    node: Node
    fields: list[Field]
    place: Place


def read(source: Source) -> Iterator[Sentence | Record]:
    if source.nodes:
        yield from _tree(source, source.nodes)
    else:
        yield from _text(source, 0, len(source.text), None)


def _text(source: Source, start: int, end: int, node: Node | None) -> Iterator[Sentence | Record]:
    """Prose, which may have JSON pasted into it or lines such as "Pets: no"."""
    raw = source.text[start:end]
    text, in_raw = unescape(raw) if node and node.kind == "string" else (raw, int)
    if node and node.kind == "literal" and "\n" in raw:
        text, in_raw = unescape(raw)
    first, last, nodes = _pasted(text)
    for each in nodes:
        each.start, each.end, each.key_start = (
            start + in_raw(first + offset) for offset in (each.start, each.end, each.key_start)
        )
    if nodes:
        yield from _tree(source, nodes, pasted=True)
    for offset, part in ((0, text[:first]), (last, text[last:])):
        for begins, ends in sentences(part):
            span = start + in_raw(offset + begins), start + in_raw(offset + ends)
            yield Sentence(part[begins:ends], Place(source, *span, node))
    if not nodes and node is None:
        yield from _labelled_lines(source)


def _pasted(text: str) -> tuple[int, int, list[Node]]:
    if "{" in text and (opening := _OPENING.search(text)):
        end = text.rfind("]" if opening[0][0] == "[" else "}") + 1
        if nodes := parse(text[opening.start() : end]):
            return opening.start(), end, nodes
    return len(text), len(text), []


def _tree(source: Source, nodes: list[Node], pasted: bool = False) -> Iterator[Sentence | Record]:
    for record in nodes:
        if not record.children:
            continue
        fields, holders = [], holders_of(record)
        for node in record.children:
            if node.children:
                continue
            raw = source.text[node.start : node.end]
            if len(raw) <= _SHORT:
                quoted = node.kind == "string"
                start = node.key_start - (quoted and node.key_start == node.start)
                place = Place(source, start, node.end + quoted, node)
                fields.append(Field(node.key, unescape(raw)[0], place, holders))
            if len(raw) > _SHORT or raw.count(" ") > 3:
                yield from _string(source, node, pasted)
        yield Record(record, fields, Place(source, record.start, record.end, record))


def _string(source: Source, node: Node, pasted: bool) -> Iterator[Sentence | Record]:
    if not pasted:
        yield from _text(source, node.start, node.end, node)
        return
    text, in_raw = unescape(source.text[node.start : node.end])
    for start, end in sentences(text):
        span = node.start + in_raw(start), node.start + in_raw(end)
        yield Sentence(text[start:end], Place(source, *span, node))


def _labelled_lines(source: Source) -> Iterator[Record]:
    """Lines that follow one another make one record, until a label comes again."""
    blocks: list[dict[str, re.Match[str]]] = []
    reached = -3
    for line in _LABELLED.finditer(source.text):
        if line.start() > reached + 1 or line[1] in blocks[-1]:
            blocks.append({})
        blocks[-1][line[1]], reached = line, line.end()
    for lines in (list(block.values()) for block in blocks if len(block) > 1):
        start, end = lines[0].start(1), lines[-1].end(2)
        record = Node("object", "", None, start, end, start)
        fields = [
            Field(line[1], line[2], Place(source, line.start(1), line.end(2)), (record,))
            for line in lines
        ]
        yield Record(record, fields, Place(source, start, end))
