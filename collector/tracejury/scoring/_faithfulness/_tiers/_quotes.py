"""Checks a model's quote against the passage that it cites."""

import re

from tracejury.redaction import mask_secrets
from tracejury.scoring._faithfulness._source import Place
from tracejury.scoring._faithfulness._tiers._passages import Passage
from tracejury.scoring._text._words import terms

# "50" is not in "1500", nor "available" in "unavailable".
_NOT_AFTER, _NOT_BEFORE = r"(?<![a-z0-9])(?<!\d[.,])", r"(?![a-z0-9]|[.,]\d)"


def locate(quote: str, passage: Passage) -> Place | None:
    """Where it stands in the source: the whole passage, if that was a record put into words."""
    words = quote.split()
    if len(quote) > 2 * len(passage.text) or not (terms(quote) or any(map(str.isdigit, quote))):
        return None
    spaced = r"\s+".join(map(re.escape, words))
    pattern = re.compile(_NOT_AFTER + spaced + _NOT_BEFORE, re.IGNORECASE)
    # The model was shown the text with its secrets masked.
    if not (pattern.search(passage.text) or pattern.search(mask_secrets(passage.text))):
        return None
    place = passage.place
    exact = pattern.search(place.source.text, place.start, place.end)
    return Place(place.source, *exact.span()) if exact else place
