"""Marks and labels, spelt so that those of a message meet those of the evidence."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import stem, terms, word_set, words

_WORD = re.compile(r"[^\W_]+")
_FIELD_NAME = re.compile(r"\b(?:Date|Time|Total|Amount|Price|Cost|Due|Deadline):")
"""Written with a capital, but no name."""
_PART_OF_A_NAME = 0.7
_LONGEST_NAME = 5
_CATEGORY = 0.5
"""A value in lower case, such as a status or a colour, is shared by many things."""
_LABEL_LETTERS = 5
"""As many as "departing" has in common with "departure"."""
_WEIGHTS = {"id": 1.5, "email": 1.5, "url": 1.5, "secret": 1.5, "date": 0.7, "time": 0.8}
_SAY_NOTHING = frozenset({"true", "false", "null", "none", "yes", "no"})
_ENDS = {
    "from": word_set("from origin source src sender payer pickup"),
    "to": word_set("to destination dest dst target recipient recipients receiver payee dropoff"),
}
BIRTH = "birth"
_SAME_LABEL = {
    term[:_LABEL_LETTERS]: terms(group)[0][:_LABEL_LETTERS]
    for group in (
        "created booked made placed opened purchased bought filed",
        "birth born dob birthday birthdate",
        "departure leave leaving",
        "arrival land",
        "start begin began",
        "modified updated edited changed",
        "expiry valid",
        "quantity qty",
        "temperature temp",
        "payment paid charged",
    )
    for term in terms(group)
}


def weight(value: Value, key: str) -> float:
    """How well the value, filed under this key, identifies a thing."""
    kind, _, rest = key.partition(":")
    if kind in ("part", "month", "ending"):
        return 1 if kind != "month" and len(rest) > 3 and value.kind != "date" else 0
    if value.number is None:
        return _WEIGHTS.get(value.kind, 1)
    return 1 if len(rest) > 3 else 0.7 if len(rest) > 2 or value.number > 31 else 0.2


@lru_cache(maxsize=8192)
def field_name(text: str) -> tuple[str, float]:
    """The mark that a short field's words make, and its weight; 0 if they make none."""
    found = _WORD.findall(text)
    if not 0 < len(found) <= _LONGEST_NAME or text.lower() in _SAY_NOTHING or len(text) < 2:
        return "", 0
    if text[0].isdigit() or (len(found) == 1 and not text.isalpha()) or not terms(text):
        return "", 0
    return " ".join(stem(word.lower()) for word in found), _CATEGORY if text.islower() else 1


def marks_of(text: str) -> Iterator[tuple[str, float]]:
    """A field's words as a whole, and singly where they are a name: Mary Jones is also Mary."""
    yield field_name(text)
    if text.istitle() and 0 < text.count(" ") < 3 and text.replace(" ", "").isalpha():
        yield from ((name, _PART_OF_A_NAME) for name in names_in(text))


def names_in(sentence: str) -> Iterator[str]:
    for word in _WORD.findall(_FIELD_NAME.sub("", sentence)):
        if word[0].isupper() and word.isalpha() and len(word) > 1 and terms(word):
            yield stem(word.lower())


def mentions(line: str, known: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """Where the line names a known mark, taking the longest that fits."""
    found = list(_WORD.finditer(line))
    stems = [stem(word[0].lower()) for word in found]
    position = 0
    while position < len(stems):
        for size in range(min(_LONGEST_NAME, len(stems) - position), 0, -1):
            if known(mark := " ".join(stems[position : position + size])):
                yield found[position].start(), mark
                break
        position += size


@lru_cache(maxsize=4096)
def end_named(key: str) -> str | None:
    """Whether the field says where a journey, payment or message comes "from" or goes "to"."""
    return next((end for end, names in _ENDS.items() if not names.isdisjoint(words(key))), None)


def label_of(texts: Iterable[str]) -> frozenset[str]:
    short = (term[:_LABEL_LETTERS] for text in texts for term in terms(text))
    return frozenset(_SAME_LABEL.get(term, term) for term in short)
