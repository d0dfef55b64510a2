"""What a value is the value of: its field's name, or the words that lead up to it."""

import re
from functools import lru_cache

from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import term_set, terms, words

AMOUNT = "amount"
_ANY_AMOUNT = term_set("amount total price cost sum")
_MONEY = _ANY_AMOUNT | term_set(
    """balance fee refund charge payment paid subtotal tax usd eur gbp cents revenue income profit
    salary wage budget rent fare debt spent"""
)
_NAMES = {"id", "ids", "zip", "code", "phone", "number", "reference"}
_BREAK = re.compile(r"[,;(\n\d]|[.!?] |\b(?:and|but|with)\b")
_NEAR = 48


@lru_cache(maxsize=4096)
def field_label(key: str) -> frozenset[str]:
    label = term_set(key)
    counts = words(key)[:1] == ["total"] and len(label & _MONEY) == 1 and key.endswith("s")
    return label | {AMOUNT} if label & _MONEY and not names_a_thing(key) and not counts else label


@lru_cache(maxsize=4096)
def names_a_thing(key: str) -> bool:
    """Whether the digits in this field are a name, with which nobody calculates."""
    return not _NAMES.isdisjoint(words(key)[-1:])


def prose_label(value: Value, text: str) -> frozenset[str]:
    before = _BREAK.split(text[max(0, value.start - _NEAR) : value.start])[-1]
    if value.kind != "amount":
        return frozenset(terms(before)[-1:])
    return frozenset(terms(before)[-3:]) - _ANY_AMOUNT | {AMOUNT}


def unit(value: Value, text: str) -> frozenset[str]:
    """The word that follows a number, as in "3 bags" and "64°F"."""
    following = re.match(r"[\d.,]*[ °-]{0,2}([^\W\d]+)", text[value.start : value.end + _NEAR])
    return term_set(following[1]) if following else frozenset()
