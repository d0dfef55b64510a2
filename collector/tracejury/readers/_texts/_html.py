"""HTML as a browser would show it, and apart from that what it would hide."""

import re
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser

from tracejury.readers._texts._sheet import LONGEST_REPEAT, WIDEST_SPAN, if_secret, table_text
from tracejury.trajectory import TracejuryError

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}
_NOT_TEXT = {"script", "style", "template"}
_INLINE = re.compile(
    "a|abbr|b|bdi|cite|code|data|del|em|font|i|ins|kbd|label|mark|q|s|small|span|strong|su[bp]"
    "|time|u|var|wbr|img"
)
_HIDING = re.compile(
    r"display:\s*none|visibility:\s*hidden|(?:font-size|opacity):\s*0(?![.\d]*[1-9])", re.IGNORECASE
)
_ENDED_BY = {"li": {"li"}, "td": {"td", "th", "tr"}, "th": {"td", "th", "tr"}, "tr": {"tr"}}
_DEEPEST_TABLE = 20


def html_text(html: str) -> tuple[str, str]:
    page = _Page()
    page.feed(html)
    page.close()
    page.close_down_to(0)
    lines = "\n".join(line.rstrip() for line in "".join(page.shown).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip(), " ".join("".join(page.unseen).split())


@dataclass(slots=True)
class _Table:
    rows: list[list[list[str]]] = field(default_factory=list)
    from_above: dict[tuple[int, int], list[str]] = field(default_factory=dict)

    def add_cell(self, columns: int, rows: int) -> list[str]:
        """A merged cell is repeated downwards, and in a heading also sideways."""
        self.rows = self.rows or [[]]
        row, number, cell = self.rows[-1], len(self.rows), list[str]()
        while (number, len(row)) in self.from_above:
            row.append(self.from_above.pop((number, len(row))))
        self.from_above |= {(number + down, len(row)): cell for down in range(1, rows)}
        row += [cell, *[cell if number == 1 else []] * (columns - 1)]
        return cell

    def text(self) -> str:
        repeats: dict[int, str] = {}

        def shown(cell: list[str]) -> str:
            if id(cell) in repeats:
                return repeats[id(cell)]
            repeats[id(cell)] = (text := "".join(cell))[:LONGEST_REPEAT]
            return text

        return table_text(map(shown, row) for row in self.rows)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[str] = []
        self.unseen: list[str] = []
        self._open: list[tuple[str, list[str]]] = []
        self._depths: Counter[str] = Counter()
        self._tables: list[_Table] = []

    @property
    def _target(self) -> list[str]:
        return self._open[-1][1] if self._open else self.shown

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and _is_ended_by(self._open[-1][0], tag):
            self.close_down_to(len(self._open) - 1)
        given, target = dict(attrs), self._target
        self.unseen += (if_secret(f'{name}="{value}"') for name, value in attrs if value)
        if tag in _NOT_TEXT:
            target = []
        elif "hidden" in given or _HIDING.search(given.get("style") or ""):
            target = self.unseen
        if len(self._tables) > _DEEPEST_TABLE:
            raise TracejuryError(f"tables may be nested {_DEEPEST_TABLE} deep at most")
        if tag == "table":
            self._tables.append(_Table())
        elif target is self.unseen or not self._tables or tag not in ("tr", "td", "th"):
            target.append(_opening(tag, in_table=bool(self._tables)))
        elif tag == "tr":
            self._tables[-1].rows.append([])
        else:
            target = self._tables[-1].add_cell(*(_span(given, k) for k in ("colspan", "rowspan")))
        if tag not in _VOID:
            self._open.append((tag, target))
            self._depths[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        depth = self._depths[tag]
        while depth and self._depths[tag] == depth:
            self.close_down_to(len(self._open) - 1)

    def close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            tag, target = self._open.pop()
            self._depths[tag] -= 1
            if tag == "table":
                target.append(f"\n\n{self._tables.pop().text()}\n\n")
            elif tag in _NOT_TEXT:
                self.unseen.append(if_secret("".join(target)))
            elif not _INLINE.fullmatch(tag):
                target.append({"pre": "\n```\n\n", "li": ""}.get(tag, "\n\n"))

    def handle_data(self, data: str) -> None:
        if not self._depths["pre"]:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self._target and self._target[-1][-1:] == "\n" else data
        if data:
            self._target.append(data)

    def handle_comment(self, data: str) -> None:
        self.unseen.append(f" {data} ")

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # The base class raises AssertionError on "<![" before anything but a few keywords.
        return self.parse_bogus_comment(i)


def _is_ended_by(opened: str, tag: str) -> bool:
    if opened == "p":
        return tag != "br" and not _INLINE.fullmatch(tag)
    return tag in _ENDED_BY.get(opened, ())


def _opening(tag: str, *, in_table: bool) -> str:
    if _INLINE.fullmatch(tag):
        return "^" if tag == "sup" else ""  # A footnote's mark is no digit of the figure before it.
    if re.fullmatch("h[1-6]", tag) and not in_table:
        return f"\n\n{'#' * int(tag[1])} "
    return {"li": "\n- ", "br": "\n", "pre": "\n\n```\n"}.get(tag, "\n\n")


def _span(attributes: dict[str, str | None], name: str) -> int:
    given = attributes.get(name) or ""
    return min(int(given), WIDEST_SPAN) if re.fullmatch("[1-9][0-9]{0,3}", given) else 1
