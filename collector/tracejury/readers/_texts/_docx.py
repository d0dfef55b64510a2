"""A Word document, as it reads once its tracked changes are accepted."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from tracejury.readers._texts._sheet import (
    LONGEST_REPEAT,
    WIDEST_SPAN,
    Sheet,
    if_secret,
    table_text,
)
from tracejury.trajectory import TracejuryError

LARGEST_UNPACKED = 200_000_000
LARGEST_XML = 50_000_000

_OLE = b"\xd0\xcf\x11\xe0"
_PARAGRAPH, _TABLE, _RUN, _BOX = map(qn, ("w:p", "w:tbl", "w:r", "w:txbxContent"))
# A fallback repeats a drawing's text for older readers.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = {qn("w:del"), qn("w:moveFrom"), _FALLBACK}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_ASIDES = ("header", "footer", "footnotes", "endnotes")


def docx_sheets(file: Path, name: str) -> list[Sheet]:
    with file.open("rb") as opened:
        if opened.read(len(_OLE)) == _OLE:
            raise TracejuryError("encrypted, or an old .doc; save it as DOCX without a password")
        try:
            _refuse_a_bomb(zipfile.ZipFile(opened).infolist())
            return list(_sheets(docx.Document(opened), name))
        except TracejuryError:
            raise
        except Exception as error:  # The zip, XML and Word layers each raise their own.
            raise TracejuryError("damaged, or not a Word document") from error


def _refuse_a_bomb(members: list[zipfile.ZipInfo]) -> None:
    xml = sum(each.file_size for each in members if each.filename.endswith((".xml", ".rels")))
    if xml > LARGEST_XML or sum(each.file_size for each in members) > LARGEST_UNPACKED:
        limits = f"{LARGEST_UNPACKED // 10**6} MB, or {LARGEST_XML // 10**6} MB of XML"
        raise TracejuryError(f"unpacks to more than {limits}")


def _sheets(document: Any, name: str) -> Iterator[Sheet]:
    styles = {style.style_id: style.name or "" for style in document.styles}
    parts: dict[str | None, list[Any]] = {None: [document.element.body]}
    parts |= {aside: _related(document, aside) for aside in _ASIDES}
    for place, roots in parts.items():
        reader = _Reader(styles)
        texts = dict.fromkeys("\n\n".join(reader.blocks(root)) for root in roots)
        unseen = ["".join(reader.unseen), *(() if place else _remarks(document))]
        yield Sheet(name, "\n\n".join(texts), place, unseen="\n".join(unseen).strip())


def _related(document: Any, kind: str) -> list[Any]:
    related = (each for each in document.part.rels.values() if each.reltype.endswith(f"/{kind}"))
    return [parse_xml(each.target_part.blob) for each in related]


def _remarks(document: Any) -> Iterator[str]:
    """Comments and the targets of links, which go wherever the file goes."""
    for root in _related(document, "comments"):
        yield from _Reader({}).blocks(root, marked=False)
    links = (each.target_ref for each in document.part.rels.values() if each.is_external)
    yield from filter(None, map(if_secret, links))


def _outermost(element: Any, *tags: str) -> Iterator[Any]:
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _outermost(child, *tags)


def _setting(element: Any, *path: str) -> str | None:
    """A property's value; one that is there with no value is on."""
    found = element.find("/".join(qn(f"w:{each}") for each in path))
    return None if found is None else str(found.get(qn("w:val"), "on"))


class _Reader:
    def __init__(self, styles: dict[str, str]) -> None:
        self._styles = styles
        self.unseen: list[str] = []

    def blocks(self, element: Any, *, marked: bool = True) -> Iterator[str]:
        for block in _outermost(element, _PARAGRAPH, _TABLE):
            if block.tag == _TABLE:
                yield table_text(self._rows(block))
                continue
            if text := "".join(map(self._run, _outermost(block, _RUN))).strip():
                yield self._marker(block) + text if marked else text
            for box in _outermost(block, _BOX):
                yield from self.blocks(box)

    def _marker(self, paragraph: Any) -> str:
        style = self._styles.get(_setting(paragraph, "pPr", "pStyle") or "", "").lower()
        if heading := re.fullmatch(r"title|heading ([1-6])", style):
            return "#" * int(heading[1] or 1) + " "
        return "- " if style.startswith("list") or _setting(paragraph, "pPr", "numPr") else ""

    def _run(self, run: Any) -> str:
        text = "".join(
            (each.text or "") if each.tag == qn("w:t") else _SIGNS.get(each.tag, "") for each in run
        )
        if _setting(run, "rPr", "vanish") not in (None, "0", "false", "off"):
            self.unseen.append(text)
            return ""
        is_mark = text.isdigit() and _setting(run, "rPr", "vertAlign") == "superscript"
        return f"^{text}" if is_mark else text

    def _rows(self, table: Any) -> Iterator[list[str]]:
        """A merged cell is repeated downwards, and in a heading also sideways."""
        above: list[str] = []
        for row in _outermost(table, qn("w:tr")):
            cells: list[str] = []
            for cell in _outermost(row, qn("w:tc")):
                text = " ".join(self.blocks(cell, marked=False))
                if _setting(cell, "tcPr", "vMerge") in ("on", "continue") and above[len(cells) :]:
                    text = above[len(cells)][:LONGEST_REPEAT]
                span = min(int(_setting(cell, "tcPr", "gridSpan") or 1), WIDEST_SPAN)
                cells += [text, *["" if above else text[:LONGEST_REPEAT]] * (span - 1)]
            yield cells
            above = cells
