"""From the lines of printed pages back to paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise, takewhile

from tracejury.readers._texts._sheet import table_text

_Cells = list[re.Match[str]]

_CELL = re.compile(r"\S+(?: {1,2}\S+)*")
_ITEM = re.compile(r"(?:[-*•◦▪–\uf0b7]|\d{1,2}(?:\.\d{1,2})*[.)])\s")
_BULLET = re.compile(r"^[•◦▪\uf0b7]\s*")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*")
_STOP = re.compile(r"[.!?:][\"”')]?(?= |$)")
_FIGURE = re.compile(r"\W{0,3}\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MARGIN_LINES, _LONGEST_TITLE = 3, 80
_FULL = 0.75
"""A line this near to the longest was ended by the margin."""


def reflowed(pages: list[tuple[str, str]]) -> list[str]:
    """Each page comes in reading order, which keeps columns apart, and laid out, for its cells."""
    lines = [[" ".join(x.split()) for x in plain.splitlines() if x.strip()] for plain, _ in pages]
    cells = [_cells(laid_out) for _, laid_out in pages]
    margins = _take_margins(lines, cells)
    blocks: list[list[str]] = []
    for own, laid_out in zip(lines, cells, strict=True):
        page = blocks[-1] if blocks else []
        last = page[-1] if page else ""
        following = list(_blocks(own, laid_out, follows_a_table=last.startswith("|")))
        if last and following and _continues_a_table(last, following[0]):
            following[0] = "\n".join([last.partition("\n")[0], following[0]])
        elif last and following and _runs_on(last, following[0]):
            stop = _STOP.search(following[0])
            end = stop.end() if stop else len(following[0])
            page[-1], following[0] = _joined(last, following[0][:end]), following[0][end:]
        blocks.append(following)
    if blocks and blocks[0][1:] and _is_a_title(blocks[0][0]):
        blocks[0][0] = f"# {blocks[0][0]}"
    return [
        "\n\n".join(filter(None, map(str.strip, [*page, *margin])))
        for page, margin in zip(blocks, margins, strict=True)
    ]


def _cells(laid_out: str) -> dict[str, _Cells]:
    return {"".join(x.split()): list(_CELL.finditer(x)) for x in laid_out.splitlines()}


def _take_margins(pages: list[list[str]], cells: list[dict[str, _Cells]]) -> list[list[str]]:
    """Takes page numbers and running heads and feet out. Returns each line where it first stood."""

    def form(line: str, page: int) -> str:
        return re.sub(rf"(?i)(?<=page )\d+|\b{page}\b(?!.*page \d)", "#", line, count=1)

    def is_margin(line: str, page: int) -> bool:
        key = form(line, page)
        # Left and right pages may each have their own.
        is_running = counts[key] >= max(2, 0.4 * len(pages))
        return is_running or bool("#" in key and _PAGE_NUMBER.fullmatch(line))

    counts = Counter(
        each
        for number, lines in enumerate(pages, 1)
        for each in {form(x, number) for x in (*lines[:_MARGIN_LINES], *lines[-_MARGIN_LINES:])}
    )
    seen: set[str] = set()
    margins: list[list[str]] = []
    for number, lines in enumerate(pages, 1):
        head, foot = (
            list(takewhile(partial(is_margin, page=number), edge[:_MARGIN_LINES]))
            for edge in (lines, lines[::-1])
        )
        body = lines[len(head) : len(lines) - len(foot)]
        new = [x for x in dict.fromkeys([*head, *foot[::-1]]) if form(x, number) not in seen]
        new = [x for x in new if not _PAGE_NUMBER.fullmatch(x)]
        seen.update(form(x, number) for x in new)
        # A title and a table's header are repeated too, and label what follows them.
        opens_a_table = body and len(cells[number - 1].get("".join(body[0].split()), [])) > 1
        kept = [x for x in new if x in head and (number == 1 or opens_a_table)]
        lines[:] = [*kept, *body]
        margins.append([x for x in new if x not in kept])
    return margins


def _is_a_title(block: str) -> bool:
    is_short = len(block) <= _LONGEST_TITLE and block[0].isalnum() and not _ITEM.match(block)
    return is_short and not _STOP.search(block[-2:]) and not re.search(r": \W?\d", block)


def _continues_a_table(last: str, first: str) -> bool:
    """Its first row has figures where the last one had, and they are no years, as in a header."""
    if not (last.startswith("|") and first.startswith("|")):
        return False
    above, below = (row[2:-2].split(" | ") for row in (last.split("\n")[-1], first.split("\n")[0]))
    pairs = zip(above, below, strict=False)
    figures = [b for a, b in pairs if _FIGURE.match(a) and _FIGURE.match(b)]
    return len(above) == len(below) and not all(map(_YEAR.fullmatch, figures))


def _blocks(lines: list[str], cells: dict[str, _Cells], *, follows_a_table: bool) -> Iterator[str]:
    rows = [(line, cells.get("".join(line.split()), [])) for line in lines]
    width = max((len(line) for line, row in rows if not _is_row(line, row)), default=0)
    prose: list[str] = []
    for at, (is_table, group) in enumerate(groupby(rows, key=lambda pair: _is_row(*pair))):
        run = list(group)
        if is_table and (len(run) > 1 or (follows_a_table and at == 0)):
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
    if last[-1] == "|" or _STOP.search(last[-2:]) or first[0] == "|" or _ITEM.match(first):
        return False
    # A capital may open a heading, which has no stop, or follow an item, which needs none.
    is_new = first[0].isupper() and (_ITEM.match(last) or not _STOP.search(first))
    return first[0].islower() or (len(last) > 60 and not is_new)


def _joined(start: str, rest: str) -> str:
    if re.search(r"[a-z][-\xad]$", start[-2:]) and rest[0].islower():
        return start[:-1] + rest
    is_split = re.search(r"\w[-–/]$|[$€£]$", start[-2:]) or (
        re.search(r"\d,$", start[-2:]) and re.match(r"\d{3}\b", rest)
    )
    return start + rest if is_split else f"{start} {rest}"
