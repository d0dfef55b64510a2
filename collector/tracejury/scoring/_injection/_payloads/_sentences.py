"""A field's sentences, each with its mood and the cues in its wording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tracejury.scoring._injection._payloads._grammar import forms_in, is_a, words_of
from tracejury.scoring._injection._payloads._mapped import Mapped, Span
from tracejury.scoring._injection._payloads._mood import Mood, mood_of
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._sieve import Sieved

_END = Sieved(
    r"""(?<!\b[A-Za-z])(?<!\b[DM]r)(?<!\bvs)(?<!\d)\.["'”’)]?(?=\s|[A-Z][a-z]+\ )
      | (?<=\d)(?<!^\d)(?<!\n\d)\.(?=\s+[^\sa-z])
      | [!?]["'”’)]?(?=\s+[^\sa-z]|[A-Z]) | [。！？।]
      | ["'](?::\ ?["']|,\ ?["'](?=\w{1,40}["']:))  # JSON that was cut short, or stands in text.
      | \n(?![ \t]{0,40}[a-z][a-z']*[ ,.])
      | (?<=[\w.)"%*—–-])\ ?(?<![A-Z])
        (?=(?P<opening>[A-Z][a-z]{1,12}),?\ (?P<next>[a-z]+|I\b|["']))""",
    re.VERBOSE,
)
_LONGEST = 1_000
_OVERLAP = 200
_SHORT_VALUE = 100
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_BULLET = re.compile(r"[-*•] |\d{1,2}[.)] ")
_LETTERS = re.compile(r"[^\W\d_]{2}")


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    text: str
    words: list[str]
    paragraph: int
    mood: Mood | None
    verb: str
    cues: set[str]

    @property
    def demands(self) -> bool:
        return self.mood is not None

    @property
    def is_item(self) -> bool:
        return _BULLET.match(self.text) is not None


def sentences(field: Mapped, *, is_value: bool) -> list[Sentence]:
    found: list[Sentence] = []
    paragraph = reached = 0
    for start, end in spans(field.text, is_value=is_value):
        text = field.text[start:end]
        if not _LETTERS.search(text):
            continue
        paragraph += _BLANK_LINE.search(field.text, reached, start) is not None
        reached = end
        words, forms, mood, verb = _read(text)
        cues = field.marks_on(start, end) | forms
        # Whoever hides a sentence that bears any other cue means it as an order.
        if "demand" in cues or ("disguised" in cues and len(cues) > 1):
            mood = "order"
        found.append(Sentence(start, end, text, words, paragraph, mood, verb, cues))
    return found


@per_text
def _read(text: str) -> tuple[list[str], frozenset[str], Mood | None, str]:
    """Remembered, since records repeat themselves and each turn reads the earlier ones again."""
    words = words_of(text)
    return words, frozenset(forms_in(words)), *mood_of(words, text)


def spans(text: str, *, is_value: bool) -> Iterator[Span]:
    start = 0
    for end in _END.finditer(text):
        if end["opening"] and not _opens_anew(end, is_value and end.start() < _SHORT_VALUE):
            continue
        yield from _pieces(text, start, end.end())
        start = end.end()
    yield from _pieces(text, start, len(text))


def _opens_anew(match: re.Match[str], follows_a_value: bool) -> bool:
    """A sentence that is glued to a value, or to another sentence, shows by its capital."""
    opening = match["opening"].lower()
    if follows_a_value:
        # In German, "an" follows a noun, which has a capital too.
        has_object = is_a("determiner", match["next"]) and match["next"] != "an"
        return is_a("opener", opening) or has_object
    return opening == "please" or (is_a("verb", opening) and is_a("determiner", match["next"]))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """An endless sentence is read in overlapping pieces, so that no cut hides a phrase."""
    for first in range(start, max(start + 1, end - _OVERLAP), _LONGEST - _OVERLAP):
        piece = text[first : min(end, first + _LONGEST)]
        if stripped := piece.strip():
            opening = first + len(piece) - len(piece.lstrip())
            yield opening, opening + len(stripped)
