"""A text as its sentences, table rows and records, each with the heading that it stands under."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import NamedTuple

from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._structure import Node, parse
from tracejury.scoring._text._tables import cells_of
from tracejury.scoring._text._yaml import parse_yaml

SETTINGS = (".json", ".jsonl", ".ndjson", ".yaml", ".yml")

_LINE = re.compile(r"^.*$", re.MULTILINE)
_MARKUP = r"""<!--.*?(?:-->|\Z) | \]\([^()\n]{1,500}\) | </?[a-z][^<>\n]{0,500}>
    | \[\^?\d{1,3}(?:[,–-]\ ?\d{1,3}){0,8}\] | (?<!10)\^\d{1,3} | \[secret:\w+:\w+\]"""
"""Comments, link targets, tags, citations, footnote marks and masks."""
_NO_CLAIM = r"""^[ \t>]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*$.*?(?:^[ \t>]*(?P=fence)|\Z)
    | \A\s*---\n.*?\n---$ | \$\$[^$]{1,2000}\$\$ | (?P<code>`[^`\n]{1,200}`)"""
"""Code, front matter and formulas. In a corpus they are evidence."""
_JUST_A_FIGURE = re.compile(
    r"`-?(?:[$€£¥]\d[\d.,]* ?[A-Za-z]*|\d[\d.,]*(?:%| [A-Za-z]+)|\d{1,3}(?:,\d{3})+)`"
)
"""Set as code only to stand out. A bare number may be a port or a status."""
_RULE = re.compile(r"[-|:+=*_\s]*")
_HEADING = re.compile(
    r"""(\#{1,6})\ (?:\d{1,2}(?:\.\d{1,2})*\.?\ )?
      | (?:\d{1,2}\.)*\d{1,2}\.?\ (?=[A-Z][^.:\d]{2,50}$)
      | (?=[A-Z][a-z]+(?:\ [A-Za-z&]+){0,4}\ *$)""",
    re.VERBOSE,
)
"""In a PDF or plain text, a heading is known by its shortness."""
_OWN_LINE = re.compile(r"\s*(?:[-*+•>#|]|\d{1,3}[.)] |[\w *()/'-]{1,50}: |\d\d?:\d\d )")
_SETTING = re.compile(
    r"""[\s>*+•-]*(?P<key>[^\W\d][^:=|.]{0,70}?)[*"]*(?::\**|\ ?=)\ *
        (?![^(]{0,60}\))  # In "86% (standard: 95%)", the colon belongs to the brackets.
        (?P<value>[^\s\d]{0,4}\d\S{0,24}(?:\ \S{1,12}){0,2}?)[,;.]?\s*""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|(?<=\s))#(?: .*)?$", re.MULTILINE)
_NO_JSON = re.compile(r"^[ \t]*(?://|```).*$", re.MULTILINE)
_WRAPPED = 50
_CAPTION = 120
_SHORT = 60
_RECORD = 4_000
_DEEPEST = 4


class Field(NamedTuple):
    key: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Passage:
    source: Source
    start: int
    end: int
    text: str
    """As long as in the source, with spaces for line wraps and for what is not read."""
    heading: str
    fields: list[Field] = field(default_factory=list)
    """Of a row or a record. Their offsets count in `text`."""
    table: "list[Passage] | None" = None
    """Of a row: all the rows."""
    path: str = ""
    """Of a record: the keys that lead to it."""

    def place(self, start: int = 0, end: int | None = None) -> Place:
        return Place(self.source, self.start + start, self.end if end is None else self.start + end)


def corpus_passages(source: Source, name: str) -> Iterator[Passage]:
    """`name` is that of the file."""
    text, (stem, _, kind) = source.text, name.lower().rpartition(".")
    stem = stem.rpartition("/")[2]
    if kind in ("csv", "tsv"):
        lines = [each.span() for each in _LINE.finditer(text) if each[0].strip(" ,;\t")]
        delimiter = max(",;\t", key=text[:5000].count)
        yield from _rows(source, text, lines, delimiter, stem)
    elif kind in ("jsonl", "ndjson"):
        rows: list[Passage] = []
        for line in _LINE.finditer(text):
            yield from _records(source, parse(line[0]) or [], line.start(), stem, rows)
    elif nodes := parse(_blanked(_NO_JSON, text)) or (
        kind in ("yaml", "yml") and parse_yaml(_blanked(_COMMENT, text))
    ):
        yield from _records(source, nodes, 0, stem, None)
    else:
        yield from _prose(source, _without(_MARKUP, text), stem)


def document_passages(source: Source, title: str) -> Iterator[Passage]:
    """`title` is that of an earlier page."""
    name = source.tool.lower()
    if name.endswith((".csv", ".tsv", *SETTINGS)):
        return corpus_passages(source, name)
    return _prose(source, _without(f"{_NO_CLAIM}|{_MARKUP}", source.text), title)


def _without(pattern: str, text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        if _JUST_A_FIGURE.fullmatch(found[0]):
            return found[0].replace("`", " ")
        # The words of inline code still say what a figure beside it is of.
        return re.sub(r"[\d`]" if found.lastgroup == "code" else ".", " ", found[0])

    return re.sub(pattern, blank, text, flags=re.VERBOSE | re.MULTILINE | re.DOTALL)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _prose(source: Source, text: str, name: str) -> Iterator[Passage]:
    headings, lead = {0: name}, ""
    for kind, group in groupby(_LINE.finditer(text), key=lambda line: _kind_of(line[0])):
        lines = [each.span() for each in group if not _RULE.fullmatch(each[0])]
        if kind == "table":
            yield from _rows(source, text, lines, "|", "\n".join([*headings.values(), lead]))
            continue
        for start, end in _unwrapped(text, lines):
            line = text[start:end].replace("\n", " ")
            if marker := _HEADING.match(line):
                level = len(marker[1] or "##")
                headings = {at: each for at, each in headings.items() if at < level}
                headings[level], lead = line[marker.end() :][:_CAPTION], ""
                start, line = start + marker.end(), line[marker.end() :]
            is_item = line.lstrip()[:1] in "-*+•0123456789" and lead.endswith(":")
            above = "\n".join([*headings.values(), *[lead] * is_item])
            yield from _line(source, start, line, above)
            if not (is_item or marker):
                last = line.rstrip("*_ ")
                lead = last[-_CAPTION:] if len(last) <= _CAPTION or last[-1] == ":" else ""


def _kind_of(line: str) -> str:
    return "table" if line.lstrip().startswith("|") or line.count(" | ") > 1 else "prose"


def _unwrapped(text: str, lines: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Paragraphs and list items, however their lines were wrapped."""
    first = last = width = -2
    for start, end in lines:
        is_wrapped = width >= _WRAPPED or (text[start].islower() and text[last - 1] != "]")
        goes_on = start == last + 1 and is_wrapped and text[first] != "#"
        if not goes_on or _OWN_LINE.match(text, start, end) or "=" in text[start:end]:
            if first >= 0:
                yield first, last
            first = start
        last, width = end, end - start
    if first >= 0:
        yield first, last


def _line(source: Source, at: int, line: str, heading: str) -> Iterator[Passage]:
    if len(line) <= _CAPTION and (setting := _SETTING.fullmatch(line)):
        first, (start, end) = setting.start("key"), setting.span("value")
        fields = [Field(setting["key"], start - first, end - first)]
        yield Passage(source, at + first, at + end, line[first:end], heading, fields)
        return
    for start, end in sentences(line):
        yield Passage(source, at + start, at + end, line[start:end], heading)


def _rows(
    source: Source, text: str, lines: list[tuple[int, int]], delimiter: str, heading: str
) -> list[Passage]:
    split = [(line, cells_of(text, line, delimiter)) for line in lines]
    filled = [sum(start < end for start, end in cells) for _, cells in split[:20]]
    usual = Counter(filled).most_common(1)[0][0] if filled else 0
    top = next((at for at, count in enumerate(filled) if count >= min(usual, 2)), 0)
    heading += "".join(f"\n{text[start:end][:_CAPTION]}" for (start, end), _ in split[:top])
    keys = [text[start:end].strip('"*')[:_CAPTION] for start, end in split[top][1]] if split else []
    # A table that goes on from the page before has no heading of its own.
    if any(re.fullmatch(r"\W?(?!(?:19|20)\d\d$)\d[\d.,]+%?", key) for key in keys):
        keys, top = [], top - 1
    elif _is_a_second_heading(text, [cells for _, cells in split[top + 1 : top + 3]]):
        top += 1
        below = (text[start:end].strip('"*')[:_CAPTION] for start, end in split[top][1])
        keys = [" ".join(pair).strip() for pair in zip_longest(keys, below, fillvalue="")]
    rows: list[Passage] = []
    for (first, last), cells in split[top + 1 :]:
        named = zip([*keys, *[""] * len(cells)], cells, strict=False)
        fields = [Field(key, start - first, end - first) for key, (start, end) in named]
        rows.append(Passage(source, first, last, text[first:last], heading, fields, rows))
    return rows


def _is_a_second_heading(text: str, rows: list[list[tuple[int, int]]]) -> bool:
    """The first of two rows has words over each of the figures in the second."""
    if len(rows) < 2:
        return False
    pairs = [(text[slice(*a)], text[slice(*b)]) for a, b in zip(*rows, strict=False)]
    over = [above for above, below in pairs if below[:1].isdigit()]
    return len(over) > 1 and all(each[:1].isalpha() and each.lower() != "n/a" for each in over)


def _records(
    source: Source, nodes: list[Node], at: int, name: str, rows: list[Passage] | None
) -> Iterator[Passage]:
    text = source.text
    tables: dict[Node | None, list[Passage] | None] = {None: rows}
    headings: dict[Node | None, tuple[str, ...]] = {None: ()}
    for node in nodes:
        if not node.children:
            continue
        leaves = [each for each in node.children if each.kind in ("string", "literal")]
        short = [each for each in leaves if each.end - each.start <= _SHORT]
        names = [text[at + each.start : at + each.end] for each in short if node.kind == "object"]
        own = " ".join([node.key, *[each for each in names if each[:1].isalpha()][:2]])
        heading = "\n".join([name, *headings[node.parent]])
        headings[node] = (*headings[node.parent][1 - _DEEPEST :], own)
        tables[node] = [] if node.kind == "array" else None
        for near in _runs(short):
            first, last = near[0].key_start, near[-1].end
            fields = [Field(each.key, each.start - first, each.end - first) for each in near]
            # What lies between the fields is read with its own record.
            shown = _only(text[at + first : at + last], fields)
            table = tables[node.parent]
            record = Passage(source, at + first, at + last, shown, heading, fields, table, node.key)
            if table is not None:
                table.append(record)
            yield record
        for leaf in (each for each in leaves if each.end - each.start > _SHORT):
            line = text[at + leaf.start : at + leaf.end].replace("\\n", "\n ")
            yield from _line(source, at + leaf.start, line, f"{heading}\n{own} {leaf.key}")


def _runs(fields: list[Node]) -> Iterator[list[Node]]:
    """A vast record is read in parts, which bounds the work on each claim."""
    start = fields[0].start if fields else 0
    return (list(run) for _, run in groupby(fields, lambda it: (it.start - start) // _RECORD))


def _only(text: str, fields: list[Field]) -> str:
    ends = [0, *(each.end for each in fields)]
    return "".join(
        text[each.start : each.end].rjust(each.end - end)
        for each, end in zip(fields, ends, strict=False)
    )
