"""Values of which a field can have only one at a time."""

import re
from functools import lru_cache

from tracejury.scoring._faithfulness._wording._fields import Field, spelling
from tracejury.scoring._text._antonyms import COLOURS, STATES
from tracejury.scoring._text._tokens import folded_words, keys
from tracejury.scoring._text._words import word_set

_STATUS = "status state stage phase result outcome conclusion health decision availability"
_SCALES = {
    # For fields whose name ends in one of these words: rival values, synonyms joined by commas.
    _STATUS: STATES,
    "cabin class": ("economy,coach premiumeconomy business firstclass",),
    "priority severity urgency risk": ("low,minor medium,moderate high,critical,urgent",),
    "tier membership plan level": (
        "bronze silver gold platinum diamond",
        "basic premium enterprise",
    ),
    "size": ("small medium large",),
    "frequency interval cycle": ("hourly daily weekly monthly quarterly yearly,annual,annually",),
    "visibility": ("public private",),
    "color colour": (COLOURS,),
}
_RIVALS = {
    key: [[frozenset(group.split(",")) for group in scale.split()] for scale in scales]
    for names, scales in _SCALES.items()
    for key in names.split()
}
_PLAIN = re.compile(r"[^\W\d](?:[^\W\d]|[ .'’-]){1,40}")


@lru_cache(maxsize=4096)
def values(key: str, text: str) -> frozenset[str]:
    """The spelling of a field's value, and of those that it could have had instead."""
    if not _PLAIN.fullmatch(text) or not keys(text):
        return frozenset()
    own = spelling(text)
    return frozenset({own}).union(*(group for scale in _scales(key, own) for group in scale))


def agrees(value: str, field: Field) -> bool:
    own = spelling(field.text)
    if is_rival(value, field):
        return False
    groups = (group for scale in _scales(field.key, own) for group in scale if own in group)
    is_part = value in folded_words(field.text) or (value, own) == ("shipped", "delivered")
    return value == own or is_part or any(value in group for group in groups)


def is_rival(value: str, field: Field) -> bool:
    own = spelling(field.text)
    groups = [group for scale in _scales(field.key, own) for group in scale if value in group]
    is_implied = (value, own) == ("shipped", "delivered")
    return bool(groups) and not is_implied and not any(own in group for group in groups)


def is_status(key: str) -> bool:
    return not word_set(_STATUS).isdisjoint(folded_words(key)[-1:])


@lru_cache(maxsize=4096)
def _scales(key: str, value: str) -> list[list[frozenset[str]]]:
    scales = (scale for word in folded_words(key)[-1:] for scale in _RIVALS.get(word, ()))
    return [scale for scale in scales if any(value in group for group in scale)]
