"""The words of a text in any script, each with a key under which its forms meet."""

import re
import unicodedata
from itertools import chain
from typing import NamedTuple

from tracejury.scoring._text._memo import per_text, per_word
from tracejury.scoring._text._vocabulary import (
    ABSTRACT,
    FRAMING,
    FUNCTION_WORDS,
    IRREGULAR,
)
from tracejury.scoring._text._words import stem

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,80}}|(?:[^\W_{_UNSPACED}]|[{_MARKS}]){{1,80}}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PARTICLES = re.compile("[\u3041-\u309f]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HYPHENATED = re.compile(r"\b([^\W\d_]{1,20})-([^\W\d_]{1,20})\b")
_KEY_LENGTH = 6
"""Words that begin alike are taken for one, which stands in for a stemmer in any language."""
_FRAMING_WEIGHT = 0.2
_PAIR_WEIGHT = 0.4
"""A word of a script without spaces is read as two or three overlapping pairs of characters."""
_FRAMING = frozenset(map(stem, FRAMING))
_ABSTRACT = frozenset(map(stem, ABSTRACT))


class Token(NamedTuple):
    word: str
    """Without case or accents."""
    key: str
    weight: float
    """How much it says. Figures weigh nothing here, since they are checked as values."""
    start: int
    end: int

    @property
    def concreteness(self) -> float:
        """Its weight, which is less for a word that any paraphrase may bring."""
        is_abstract = self.word in ABSTRACT or root(self.word) in _ABSTRACT
        return min(self.weight, _FRAMING_WEIGHT) if is_abstract else self.weight


@per_text
def tokens(text: str) -> list[Token]:
    return [
        Token(word, key, weight, match.start() + start, match.start() + end)
        for match in _WORD.finditer(text)
        for word, key, weight, start, end in _pieces(match[0])
    ]


def keys(text: str) -> frozenset[str]:
    """Of every word that says something, and of "Wi-Fi" and "WiFi" as one word too."""
    return frozenset(chain.from_iterable(map(_keys, text.split())))


def folded_words(text: str) -> list[str]:
    return [piece[0] for word in _WORD.findall(text) for piece in _pieces(word)]


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_LETTERS)


def key_of(word: str) -> str:
    return key_of_root(root(word)) if word.isalpha() else word


def key_of_root(root: str) -> str:
    return root[:_KEY_LENGTH]


@per_word
def root(word: str) -> str:
    return stem(IRREGULAR.get(word) or (word.removesuffix("ly") if len(word) > 6 else word))


@per_word
def _keys(between_spaces: str) -> tuple[str, ...]:
    words = _WORD.findall(between_spaces)
    if "-" in between_spaces:
        words += map("".join, _HYPHENATED.findall(between_spaces))
    found = []
    for written in words:
        pieces = _pieces(written)
        found += [key for word, key, _, _, _ in pieces if word not in FUNCTION_WORDS]
        if len(pieces) > 1:
            found.append(key_of(fold(written)))
    return tuple(found)


@per_word
def _pieces(written: str) -> tuple[tuple[str, str, float, int, int], ...]:
    if _IS_UNSPACED.match(written):
        pairs = enumerate(written[at : at + 2] for at in range(max(1, len(written) - 1)))
        return tuple(
            (pair, pair, 0 if _PARTICLES.fullmatch(pair) else _PAIR_WEIGHT, at, at + len(pair))
            for at, pair in pairs
        )
    pieces, start = [], 0
    for part in _HUMP.split(written) if written.isalpha() and not written.islower() else [written]:
        word = fold(part)
        pieces.append((word, key_of(word), _weight(word), start, start + len(part)))
        start += len(part)
    return tuple(pieces)


def _weight(word: str) -> float:
    if word in FUNCTION_WORDS or len(word) < 2 or any(map(str.isdigit, word)):
        return 0
    return _FRAMING_WEIGHT if len(word) < 3 or word in FRAMING or root(word) in _FRAMING else 1


FUNCTION_KEYS = frozenset(map(key_of, FUNCTION_WORDS))
"""Those of the words that `keys` leaves out."""
