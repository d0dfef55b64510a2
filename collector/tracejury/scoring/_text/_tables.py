"""Tables in text as the same tree as JSON: an array of rows, each keyed by the heading."""

import re
from collections.abc import Iterator
from itertools import groupby

from tracejury.scoring._text._structure import Node

Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n\ufeff]+")
_RULE = re.compile(r"[-|:+=\s─┼├┤┌┐└┘┬┴]*")
_QUOTED = r""" *+"(?:[^"]++|"")*+" *+"""
_CELL = {
    "|": re.compile(r"((?:\\\||[^|│])*+)(?:[|│]|\Z)"),
    "\t": re.compile(rf"({_QUOTED}|[^\t]*+)(?:\t|\Z)"),
    ",": re.compile(rf"({_QUOTED}|[^,]*+)(?:,|\Z)"),
    ";": re.compile(rf"({_QUOTED}|[^;]*+)(?:;|\Z)"),
    "  ": re.compile(r" *+((?:[^ ]++| (?! ))*+)(?: {2,}+|\Z)"),
}
_HEADING = re.compile(r"(?=.*[^\W\d_])[^:={}!?]{1,60}(?<!\w\w\w\w\w\.)|(?:19|20)\d\d|#?")
_NEAR = 200


def parse_table(text: str) -> list[Node] | None:
    """Every node, parents first; None if the text holds no table.

    With other text beside it, the root is an object of the tables and the lines between them.
    """
    lines = [match.span() for match in _LINE.finditer(text) if not _RULE.fullmatch(match[0])]
    for delimiter in _CELL:
        if len(lines) > 1 and text.count(delimiter) + (delimiter == "|") * text.count("│") > 1:
            blocks = list(_blocks(text, lines, delimiter))
            if any(len(rows) > 1 for _, rows in blocks):
                return _tree(text, blocks)
    return None


def _blocks(
    text: str, lines: list[Span], delimiter: str
) -> Iterator[tuple[list[Span], list[list[Span]]]]:
    """Runs of lines, with their cells where they make a table."""
    split = [(line, cells_of(text, line, delimiter)) for line in lines]
    for width, run in groupby(split, key=lambda pair: len(pair[1])):
        spans, rows = map(list, zip(*run, strict=True))
        alone = len(spans) >= len(lines) - 2
        is_table = width > 1 and _is_table(text, rows, delimiter, alone)
        yield spans, rows if is_table else []


def _is_table(text: str, rows: list[list[Span]], delimiter: str, alone: bool) -> bool:
    if delimiter == "|":
        return len(rows) > 1
    headings = [text[start:end].strip('"') for start, end in rows[0]]
    if not all(_HEADING.fullmatch(each[:64]) and each.count(" ") < 4 for each in headings):
        return False
    # Lines of prose or code may hold the same number of commas by chance.
    spaced = delimiter in ",;" and text[rows[0][1][0] - 1] == " "
    return len(rows) > 3 or (len(rows) > 1 and alone and (len(headings) > 2 or not spaced))


def cells_of(text: str, line: Span, delimiter: str) -> list[Span]:
    cells = []
    for match in _CELL[delimiter].finditer(text, *line):
        start = match.start(1) + len(match[1]) - len(match[1].lstrip())
        cells.append((start, start + len(match[1].strip())))
        if match.end(1) == line[1]:
            break
    if delimiter in ("|", "  "):  # Borders and padding are no cells.
        cells = cells[cells[0][0] == cells[0][1] : len(cells) - (cells[-1][0] == cells[-1][1])]
    return cells


def _tree(text: str, blocks: list[tuple[list[Span], list[list[Span]]]]) -> list[Node]:
    nodes = [] if len(blocks) == 1 else [Node("object", "", None, 0, len(text), 0)]
    root = nodes[0] if nodes else None

    def add(node: Node) -> Node:
        nodes.append(node)
        if node.parent:
            node.parent.children.append(node)
        return node

    for lines, rows in blocks:
        if not rows:
            for start, end in lines:
                add(Node("literal", "", root, start, end, start))
            continue
        table = add(Node("array", "", root, lines[0][0], lines[-1][1], lines[0][0]))
        keys = [text[start:end].strip('"*')[:200] for start, end in rows[0]]
        for (first, last), cells in zip(lines[1:], rows[1:], strict=True):
            row = add(Node("object", "", table, first, last, first))
            for key, (start, end) in zip(keys, cells, strict=True):
                # A cell is quoted with the start of its row, which says what it belongs to.
                cell = add(Node("literal", key, row, start, end, max(first, start - _NEAR)))
                if end - start > 1 and text[start] == text[end - 1] == '"':
                    cell.kind, cell.start, cell.end = "string", start + 1, end - 1
    return nodes
