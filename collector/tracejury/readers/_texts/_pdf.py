"""A PDF's text layer, page by page."""

import logging
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from logging.handlers import BufferingHandler
from pathlib import Path
from threading import get_ident
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.generic import DictionaryObject

from tracejury.readers._texts._reflow import reflowed
from tracejury.readers._texts._sheet import Sheet
from tracejury.trajectory import TracejuryError

MOST_PAGES = 2_000

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_STAMP_LINES, _STAMP_LENGTH = 3, 200
"""What a scanner or a signing service may print on a picture of a page."""
_MOST_OF_A_PAGE = 0.5
_INVISIBLE = 3
"""The rendering mode in which OCR lays its text over the picture."""
_OF_DAMAGE = ("pypdf.filters", "pypdf._reader", "pypdf.generic")
_OCR = "run it through OCR, such as ocrmypdf"

# Without a handler, pypdf's remarks on each small flaw would go to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class _Page:
    plain: str
    """In reading order."""
    laid_out: str
    fields: list[str]
    is_scanned: bool
    is_damaged: bool


def pdf_sheets(file: Path, name: str, note: Callable[[str], None]) -> list[Sheet]:
    try:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise TracejuryError("the PDF is encrypted; save a copy without the password")
        if len(reader.pages) > MOST_PAGES:
            raise TracejuryError(f"a PDF may have {MOST_PAGES:,} pages at most")
        pages: list[_Page] = []
        for page in reader.pages:
            pages.append(_read(page, follows_rows=bool(pages) and _has_rows(pages[-1].plain)))
    except (TracejuryError, OSError):
        raise
    except Exception as error:  # A damaged file fails anywhere in pypdf, with any error.
        raise TracejuryError(f"damaged, or not a PDF ({error!s:.100})") from error
    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    damaged = [number for number, page in enumerate(pages, 1) if page.is_damaged]
    if not any(page.fields or (page.plain.strip() and not page.is_scanned) for page in pages):
        if damaged:
            raise TracejuryError("damaged: no page can be read")
        raise TracejuryError(f"the PDF has no text layer, as if scanned; {_OCR}")
    if scanned:
        note(f"{_named(scanned)} not read: a picture with no text layer, as if scanned; {_OCR}")
    if damaged:
        note(f"{_named(damaged)} damaged, so text may be missing; export the PDF again")
    texts = reflowed([(page.plain, page.laid_out) for page in pages])
    return [
        Sheet(name, "\n\n".join([text, *page.fields]), f"page {number}")
        for number, (text, page) in enumerate(zip(texts, pages, strict=True), 1)
    ]


def _named(pages: list[int]) -> str:
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"


def _read(page: PageObject, *, follows_rows: bool) -> _Page:
    drawn, has_ocr = 0.0, False

    def visit(operator: bytes, operands: Any, matrix: Any, _: Any) -> None:
        nonlocal drawn, has_ocr
        if operator in (b"Do", b"INLINE IMAGE"):  # A picture is a unit square, scaled.
            drawn += abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])
        has_ocr |= operator == b"Tr" and operands == [_INVISIBLE]

    with _complaints() as complaints:
        plain = page.extract_text(visitor_operand_before=visit)
    # Laying a page out is slow, and only a table needs it.
    is_needed = plain.strip() and (follows_rows or _has_rows(plain))
    laid_out = page.extract_text(extraction_mode="layout") if is_needed else ""
    lines = [each for each in plain.splitlines() if each.strip()]
    is_stamp = len(lines) <= _STAMP_LINES and len("".join(lines)) < _STAMP_LENGTH and not has_ocr
    is_covered = drawn >= _MOST_OF_A_PAGE * abs(page.cropbox.width * page.cropbox.height)
    is_scanned = (not lines or (is_stamp and is_covered)) and len(page.images) > 0
    is_damaged = any(each.name.startswith(_OF_DAMAGE) for each in complaints)
    return _Page(_clean(plain), _clean(laid_out), list(_fields(page)), is_scanned, is_damaged)


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """pypdf reads what it can of a damaged stream, and only logs that it did so."""
    logger, handler, thread = logging.getLogger("pypdf"), BufferingHandler(sys.maxsize), get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _fields(page: PageObject) -> Iterator[str]:
    """What was typed into a form is no part of the page's text."""
    for each in page.annotations or ():
        field = each.get_object()
        if isinstance(field, DictionaryObject) and field.get_inherited("/FT") in ("/Tx", "/Ch"):
            label = field.get_inherited("/TU") or field.get_inherited("/T", "Field")
            if isinstance(value := field.get_inherited("/V"), str) and value.strip():
                yield _clean(" ".join(f"{label}: {value}".split()))


def _has_rows(text: str) -> bool:
    return any(map(all, pairwise(map(_may_be_a_row, text.splitlines()))))


def _may_be_a_row(line: str) -> bool:
    words = line.split()
    if len(words) < 2:
        return False
    return not words[-1][0].isalpha() or sum(word[0].islower() for word in words) <= len(words) / 2


def _clean(text: str) -> str:
    return text.translate(_LIGATURES).replace("\0", "").encode(errors="replace").decode()
