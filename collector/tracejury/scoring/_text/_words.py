"""Words reduced so that "Refunds", "refunded" and `refund_id` meet."""

import re
from functools import lru_cache
from itertools import chain

from tracejury.scoring._text._memo import per_word


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\dA-Z_])|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_]+")
_FUNCTION_WORDS = word_set(
    """a about all already also am an and any are as at be been being both but by can could
    currently d did do does each for from had has have he her here his i id if in into is it its
    just ll m may me my no not now number of on only or our re s she should so still successfully t
    than that the their them then there these they this those to up us ve was we were which who
    will with would you your"""
)
_ENDINGS = ("lation", "ment", "ation", "ing", "ion", "ed", "s")
_TO_Y = re.compile(r"ie[sd]$|ication$")
FILE_NAME = re.compile(
    r"(?<![\w@.-])[\w-]{1,80}(?:\.[\w-]{1,20}){0,3}\.[a-z][a-z0-9]{0,3}(?![\w@-]|\.\w)"
)
_ONLY_LETTERS = bytes(each if bytes([each]).isalpha() else ord(" ") for each in range(256))
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words."""
NEGATION = re.compile(
    r"\b(?:not|no|never|none|nothing|neither|nor|cannot|unable|failed)\b|n['’]t\b", re.IGNORECASE
)


@per_word
def stem(word: str) -> str:
    word = _TO_Y.sub("y", word)
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            if ending == "s":
                return stem(word)
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def words(text: str) -> list[str]:
    """Lower case, with snake_case and camelCase names taken apart."""
    return [word.lower() for word in _WORD.findall(text)]


def ascii_words(text: str) -> list[str]:
    """The runs of a to z in its lower case. It is quick enough to ask of every text."""
    return text.lower().encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return list(chain.from_iterable(map(_terms, text.split())))


def term_set(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_terms, text.split())))


@per_word
def _terms(written: str) -> tuple[str, ...]:
    return tuple([stem(word) for word in words(written) if word not in _FUNCTION_WORDS])


@lru_cache(maxsize=64)
def holds(pattern: re.Pattern[str], sentence: str) -> bool:
    """Remembered, since each value of a long sentence asks the same of it."""
    return pattern.search(sentence) is not None
