"""A figure that is given roughly, as "over 1,800 homes" is for 1,821."""

import re
from collections import deque
from decimal import Decimal

from tracejury.scoring._faithfulness._labels import prose_label, unit
from tracejury.scoring._faithfulness._source import Fact
from tracejury.scoring._text._languages import phrase
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import term_set

_ROUGHLY = re.compile(
    r"""(?:(?P<more>over|more\ than|at\ least|above)
        |(?P<less>nearly|almost|under|(?:less|fewer)\ than)
        |about|around|approx\w*\.?|roughly|some|than|~)\ ?\W?$""",
    re.IGNORECASE | re.VERBOSE,
)
_KEPT = 400
_NEAR = 20
_OFF_BY = Decimal("0.1")


class Rough:
    def __init__(self) -> None:
        self._facts: deque[Fact] = deque(maxlen=_KEPT)

    def add(self, fact: Fact) -> None:
        if fact.value.number and fact.place.source.was_consulted:
            self._facts.append(fact)

    def behind(self, value: Value, text: str) -> Fact | None:
        """A figure close to it, on the right side, that the evidence gives for the same thing."""
        if not value.number or not is_rough(value, text):
            return None
        side = _ROUGHLY.search(text[max(0, value.start - _NEAR) : value.start])
        low = value.number * (1 if side and side["more"] else 1 - _OFF_BY)
        high = value.number * (1 if side and side["less"] else 1 + _OFF_BY)
        named = unit(value, text) | prose_label(value, text)
        close = (
            f for f in reversed(self._facts) if f.value.number and low <= f.value.number <= high
        )
        return next((f for f in close if named & (f.label | term_set(f.place.quote().quote))), None)


def is_rough(value: Value, text: str) -> bool:
    before = text[max(0, value.start - _NEAR) : value.start]
    return bool(_ROUGHLY.search(before) or phrase("roughly").search(before))
