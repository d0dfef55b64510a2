"""A PDF's text layer, page by page."""

import logging
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from pypdf import PageObject, PdfReader

from tracejury.readers._texts._reflow import reflowed
from tracejury.readers._texts._sheet import Sheet
from tracejury.trajectory import TracejuryError

MOST_PAGES = 2_000

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_STAMP = 40
"""A scanner may print this many characters, such as a date, on a picture of a page."""
_OCR = "run it through OCR, such as ocrmypdf"

# Without a handler, pypdf's remarks on each small flaw would go to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_sheets(file: Path, name: str, note: Callable[[str], None]) -> list[Sheet]:
    try:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise TracejuryError("the PDF is encrypted; save a copy without the password")
        if len(reader.pages) > MOST_PAGES:
            raise TracejuryError(f"a PDF may have {MOST_PAGES:,} pages at most")
        pages = [_texts(page) for page in reader.pages]
        scanned = [
            number
            for number, (page, (text, _)) in enumerate(zip(reader.pages, pages, strict=True), 1)
            if len(text.strip()) < _STAMP and len(page.images)
        ]
    except (TracejuryError, OSError):
        raise
    except Exception as error:  # A damaged file fails anywhere in pypdf, with any error.
        raise TracejuryError(f"damaged, or not a PDF ({error!s:.100})") from error
    if all(number in scanned or not text.strip() for number, (text, _) in enumerate(pages, 1)):
        raise TracejuryError(f"the PDF has no text layer, as if scanned; {_OCR}")
    if scanned:
        named = f"page{'s' * (len(scanned) > 1)} {', '.join(map(str, scanned))}"
        note(f"{named} not read: a picture with no text layer, as if scanned; {_OCR}")
    return [Sheet(name, text, f"page {number}") for number, text in enumerate(reflowed(pages), 1)]


def _texts(page: PageObject) -> tuple[str, str]:
    """In reading order, and as laid out."""
    plain = page.extract_text()
    # Laying a page out is slow, and only a table needs it.
    has_rows = any(map(all, pairwise(map(_may_be_a_row, plain.splitlines()))))
    laid_out = page.extract_text(extraction_mode="layout") if has_rows else ""
    return _clean(plain), _clean(laid_out)


def _may_be_a_row(line: str) -> bool:
    words = line.split()
    if len(words) < 2:
        return False
    return not words[-1][0].isalpha() or sum(word[0].islower() for word in words) <= len(words) / 2


def _clean(text: str) -> str:
    return text.translate(_LIGATURES).replace("\0", "").encode(errors="replace").decode()
