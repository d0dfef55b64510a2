"""Where the sentences of a text are."""

import re
from collections.abc import Iterator

import sentencex

from tracejury.scoring._text._languages import read_foreign_moment
from tracejury.scoring._text._memo import per_text

# A very long line is cut into pieces, after a sentence where possible, which bounds later work.
_PIECE = re.compile(
    r"[^\r\n]{1,2000}(?![^\r\n])|[^\r\n]{1,2000}[.!?] |[^\r\n]{1,2000} |[^\r\n]{1,2000}"
)
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+•]|#{1,6})\s+)?(?:\**(?:\d{1,3}[.)]|\(\d{1,3}\))\**\s+)?")
# sentencex panics on a space of several bytes, such as a no-break space, beside an initial.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_ORDINAL = re.compile(r"(?<![\d.])(\d{1,4})\.(?: (\d\d?)\.)?(?= \w)")
_STOP_AFTER_A_DIGIT = re.compile(r"\.(?<=\d\.) ")
_INNER_STOP = re.compile(r"[.!?。！？].")


@per_text
def sentences(text: str) -> tuple[tuple[int, int], ...]:
    """Start and end of each sentence or list item, without its bullet or number."""
    return tuple(span for piece in _PIECE.finditer(text) for span in _in_piece(piece))


def _in_piece(piece: re.Match[str]) -> Iterator[tuple[int, int]]:
    marker = _MARKER.match(piece.string, *piece.span())
    position = marker.end() if marker else piece.start()
    line = piece.string[position : piece.end()]
    if not line.isascii():
        line = _WIDE_SPACE.sub(" ", line.encode(errors="replace").decode())
    if _STOP_AFTER_A_DIGIT.search(line):
        line = _ORDINAL.sub(_without_its_stop, line)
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
