"""How languages other than English write values, and tell of actions."""

from tracejury.scoring._text._languages._calendar import read_foreign_moment
from tracejury.scoring._text._languages._names import (
    CURRENCIES,
    SCALES,
    SIGNS,
    UNITS,
    WEEKDAYS,
    with_plain_digits,
)
from tracejury.scoring._text._languages._phrases import Phrase, phrase
from tracejury.scoring._text._languages._reports import Told, english_verbs, find_told

__all__ = [
    "CURRENCIES",
    "SCALES",
    "SIGNS",
    "UNITS",
    "WEEKDAYS",
    "Phrase",
    "Told",
    "english_verbs",
    "find_told",
    "phrase",
    "read_foreign_moment",
    "with_plain_digits",
]
