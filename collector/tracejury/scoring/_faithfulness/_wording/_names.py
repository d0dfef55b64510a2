"""The people, places, products and organisations that a text names, known by their capitals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tracejury.scoring._text._tokens import fold, tokens
from tracejury.scoring._text._vocabulary import FUNCTION_WORDS
from tracejury.scoring._text._words import word_set

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩА-Я"
_WORD = rf"[{_CAPITAL}](?:['’](?=[A-Z]))?[^\W\d_]{{0,30}}+(?![\w@]|\.\w\w)"
_AFTER_A_TITLE = r"(?:(?<=\b[A-Z])|(?<=\b[DMSJ][rst])|(?<=Mrs))\. ?"
_RUN = re.compile(
    rf"(?<![\w@/.#]){_WORD}(?:(?:[ -]|{_AFTER_A_TITLE}| (?:of|de|van|von|&) ){_WORD}){{0,7}}"
)
_PART = re.compile(_WORD)
_NO_NAMES = word_set(
    """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri
    sat sun january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec mr mrs ms miss dr prof sir jr sr st inc ltd llc
    corp co herr frau sra mme celsius fahrenheit internet ok wi fi id phd
    president senator governor minister judge professor doctor"""
)
_OPENS = re.compile(r"(?:[.!?:|(\[\"“‘—–]|\s['-])[\W_]*$")
_LABEL = re.compile(r"[*_]*(?: \d+)?[*_]*:| \d")
_NUMBERED = re.compile(r"\W{0,4}\w{1,20} \d{1,3}\W{0,3}:")
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|`[^`]*`|\[[^\[\]]*\]')


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    start: int
    end: int
    words: tuple[str, ...]
    """Folded, without titles, initials and words such as "Monday"."""
    certain: bool
    """Its capitals are not explained by where it stands."""


def names(claim: str) -> Iterator[Name]:
    in_title_case = not any(claim[each.start].islower() and each.weight for each in tokens(claim))
    quoted = {at for each in _QUOTED.finditer(claim) for at in range(*each.span())}
    # In "Driver: Sam Reed" the capitals are a name's, and in "Part 2: Game Night" a heading's.
    colon = -1 if _NUMBERED.match(claim) else claim.find(":")
    for run in _RUN.finditer(claim):
        parts = [each for each in _PART.finditer(claim, *run.span()) if _may_name(each[0])]
        if not parts:
            continue
        start, end = parts[0].start(), parts[-1].end()
        opens = start == run.start() and bool(
            _OPENS.search(f".{claim[:start]}" if start < 12 else claim[start - 12 : start])
        )
        heading = in_title_case and not 0 <= colon < start
        label = _LABEL.match(claim, run.end()) and (opens or claim[run.end()] == " ")
        certain = not (heading or label or start in quoted) and (len(parts) > 1 or not opens)
        words = tuple(fold(each[0]).replace("’", "'").rpartition("'")[2] for each in parts)
        yield Name(claim[start:end], start, end, words[1:] if opens and certain else words, certain)


def capitalised(text: str) -> Iterator[list[str]]:
    """Each run of words with capitals, folded."""
    for run in _RUN.findall(text):
        yield [fold(each) for each in _PART.findall(run)]


def _may_name(written: str) -> bool:
    word = fold(written)
    if not written[0].isupper() or len(word) < 2 or word in FUNCTION_WORDS:
        return False
    return word not in _NO_NAMES and word.removesuffix("s") not in _NO_NAMES
