"""From the lines of printed pages back to paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from tracejury.readers._texts._sheet import table_text

_Cells = list[re.Match[str]]

_CELL = re.compile(r"\S+(?: {1,2}\S+)*")
_ITEM = re.compile(r"(?:[-*•◦▪–\uf0b7]|\d{1,2}(?:\.\d{1,2})*[.)])\s")
_BULLET = re.compile(r"^[•◦▪\uf0b7]\s*")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*")
_STOP = re.compile(r"[.!?:][\"”')]?(?= |$)")
_FULL = 0.75
"""A line this near to the longest was ended by the margin."""


def reflowed(pages: list[tuple[str, str]]) -> list[str]:
    """Each page comes in reading order, which keeps columns apart, and laid out, for its cells."""
    lines = _without_margins(
        [[" ".join(x.split()) for x in plain.splitlines() if x.strip()] for plain, _ in pages]
    )
    blocks = [list(_blocks(own, page[1])) for own, page in zip(lines, pages, strict=True)]
    for page, following in pairwise(blocks):
        if page and following and _runs_on(page[-1], following[0]):
            stop = _STOP.search(following[0])
            end = stop.end() if stop else len(following[0])
            page[-1], following[0] = _joined(page[-1], following[0][:end]), following[0][end:]
    return ["\n\n".join(filter(None, map(str.strip, page))) for page in blocks]


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drops page numbers, and a running head or foot after its first page."""

    def edges(lines: list[str]) -> set[int]:
        return {0, 1, len(lines) - 2, len(lines) - 1} & set(range(len(lines)))

    def form(line: str, page: int) -> str:
        return re.sub(rf"\b{page}\b", "#", line, count=1)

    counts = Counter(
        each
        for n, lines in enumerate(pages, 1)
        for each in {form(lines[i], n) for i in edges(lines)}
    )
    seen: set[str] = set()
    for number, lines in enumerate(pages, 1):
        for index in sorted(edges(lines), reverse=True):
            key = form(lines[index], number)
            is_running = counts[key] > max(2, len(pages) / 2)
            is_number = "#" in key and _PAGE_NUMBER.fullmatch(lines[index])
            if is_number or (is_running and key in seen):
                del lines[index]
            seen.add(key)
    return pages


def _blocks(lines: list[str], laid_out: str) -> Iterator[str]:
    cells = {"".join(x.split()): list(_CELL.finditer(x)) for x in laid_out.splitlines()}
    rows = [(line, cells.get("".join(line.split()), [])) for line in lines]
    width = max((len(line) for line, row in rows if not _is_row(line, row)), default=0)
    prose: list[str] = []
    for is_table, group in groupby(rows, key=lambda pair: _is_row(*pair)):
        run = list(group)
        if is_table and len(run) > 1:
            yield from _paragraphs(prose, width)
            yield table_text(_aligned([row for _, row in run]))
            prose = []
        else:
            prose += [line for line, _ in run]
    yield from _paragraphs(prose, width)


def _is_row(line: str, cells: _Cells) -> bool:
    """Justified prose has wide gaps too, but between most of its words."""
    is_justified = len(cells) > 5 and sum(cell[0].islower() for cell in cells) > len(cells) / 2
    return len(cells) > 1 + bool(_ITEM.match(line)) and not is_justified


def _aligned(rows: list[_Cells]) -> Iterator[list[str]]:
    """A row with empty cells has the others under the nearest columns of a full row."""
    columns = [sum(cell.span()) for cell in max(rows, key=len)]
    for row in rows:
        texts = [""] * len(columns)
        for index, cell in enumerate(row):
            distances = [abs(column - sum(cell.span())) for column in columns]
            nearest = index if len(row) == len(columns) else distances.index(min(distances))
            texts[nearest] += f" {cell[0]}"
        yield texts


def _paragraphs(lines: list[str], width: int) -> list[str]:
    found: list[str] = []
    for before, line in pairwise(["", *lines]):
        is_full = len(before) >= _FULL * width and not _STOP.search(before[-2:])
        if before and (line[0].islower() or (is_full and not _ITEM.match(line))):
            found[-1] = _joined(found[-1], line)
        elif before and len(before) >= 0.9 * width and len(line) > 40 and not _ITEM.match(line):
            found[-1] += f" {line}"
        else:
            found.append(_BULLET.sub("- ", line))
    return found


def _runs_on(last: str, first: str) -> bool:
    is_cut = len(last) > 60 and last[-1] != "|" and not _STOP.search(last[-2:])
    return is_cut and first[0] != "|" and not first[0].isupper() and not _ITEM.match(first)


def _joined(start: str, rest: str) -> str:
    if re.search(r"[a-z][-\xad]$", start[-2:]) and rest[0].islower():
        return start[:-1] + rest
    is_split = re.search(r"\w[-–/]$|[$€£]$", start[-2:]) or (
        re.search(r"\d,$", start[-2:]) and re.match(r"\d{3}\b", rest)
    )
    return start + rest if is_split else f"{start} {rest}"
