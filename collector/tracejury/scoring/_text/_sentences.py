"""Where the sentences of a text are."""

import re
from collections.abc import Iterator

import sentencex

from tracejury.scoring._text._languages import read_foreign_moment

# A very long line is cut into pieces, after a sentence where possible, which bounds later work.
_PIECE = re.compile(
    r"[^\r\n]{1,2000}(?![^\r\n])|[^\r\n]{1,2000}[.!?] |[^\r\n]{1,2000} |[^\r\n]{1,2000}"
)
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+•]|#{1,6})\s+)?(?:\**(?:\d{1,3}[.)]|\(\d{1,3}\))\**\s+)?")
# sentencex panics on a space of several bytes, such as a no-break space, beside an initial.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_ORDINAL = re.compile(r"(?<![\d.])(\d{1,4})\.(?: (\d\d?)\.)?(?= \w)")
_INNER_STOP = re.compile(r"[.!?。！？].")


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each sentence or list item, without its bullet or number."""
    for piece in _PIECE.finditer(text):
        marker = _MARKER.match(text, *piece.span())
        position = marker.end() if marker else piece.start()
        line = text[position : piece.end()].encode(errors="replace").decode()
        line = _ORDINAL.sub(_without_its_stop, _WIDE_SPACE.sub(" ", line))
        searched = 0
        for sentence in sentencex.segment("en", line) if _INNER_STOP.search(line) else [line]:
            sentence = sentence.strip()
            start = line.find(sentence, searched)
            if sentence and start >= 0:
                searched = start + len(sentence)
                yield position + start, position + searched


def _without_its_stop(number: re.Match[str]) -> str:
    """No sentence ends inside "3. Januar"."""
    is_date = read_foreign_moment(number.string, number.start())
    return number[0].replace(".", ",") if is_date else number[0]
