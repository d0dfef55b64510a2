"""Figures in one unit, and how far each may be from what it stands for."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from tracejury.scoring._text._figures import Figure, same
from tracejury.scoring._text._units import Unit, to_base, units_of_field
from tracejury.scoring._text._words import words

_ABOVE = re.compile(
    r"(?i)(?:\b(?:more than|over|above|at least|upwards of|exceed\w*)|[>≥])\W{0,3}$"
)
_BELOW = re.compile(r"(?i)(?:\b(?:(?:less|fewer) than|under|below|close to|some)|[<≤])\W{0,3}$")
_POWERS = {"thousand": 3, "k": 3, "000": 3, "million": 6, "m": 6, "mn": 6, "billion": 9, "bn": 9}
_SCALE = re.compile(
    r"(?i)(?:\bin |[(_$€£] ?|usd |eur |gbp )['’]?(thousand|[mb]illion|k|mn?|bn|000)s?(?![a-z\d])"
)
_MONEY = re.compile(r"(?i)[$€£¥]|(?<![a-z])(?:usd|eur|gbp|dollars|euros)(?![a-z])")
_FAR = 12
_SHARES = {"percent", "percentage", "pct"}
_EXACT, _ROUND, _ROUGH, _BOUND = 1e-9, 0.03, 0.1, 0.25
"""How far a figure may be off: as it is, with zeros at its end, with "about", with "over"."""


@dataclass(frozen=True, slots=True)
class Quantity:
    figure: Figure | None
    family: str
    """Such as `amount`, a dimension, `count`, or `open` for a field that names no unit."""
    readings: tuple[float, ...] = ()
    """Without sign, in the family's base unit. The likeliest is first."""
    written: float = 0
    below: float = 0
    above: float = 0
    """The shares by which what it stands for may be less or more."""

    def is_like(self, other: "Quantity") -> bool:
        """Whether the two could be figures of one thing."""
        if "year" in (self.family, other.family):
            return all(each.written in range(1900, 2100) for each in (self, other))
        if "open" in (self.family, other.family) and self.readings and other.readings:
            shares = [each.written for each in (self, other) if each.family == "open"]
            return "percentage" not in (self.family, other.family) or shares[0] <= 100
        return self.family == other.family and not self._is_in_another_currency(other)

    def _is_in_another_currency(self, other: "Quantity") -> bool:
        named = {each.figure and each.figure.value.currency for each in (self, other)}
        return len(named - {None}) > 1

    def is_far_from(self, other: "Quantity") -> bool:
        """Slips are mostly of a digit, or else of the scale alone."""
        pairs = self.pairs(other)
        return bool(pairs) and not any(
            a / _FAR <= b <= a * _FAR or f"{a:.2e}"[:4] == f"{b:.2e}"[:4] for a, b in pairs
        )

    def equals(self, known: "Quantity", *, rounding: bool = True) -> bool:
        ours, theirs = self.figure, known.figure
        if not (self.readings and known.readings):
            return bool(ours and theirs and (same(ours, theirs) or _is_within(ours, theirs)))
        if self._is_in_another_currency(known):
            return False
        below, above = (self.below, self.above) if rounding else (0, 0)
        if rounding and theirs and theirs.is_rough:
            below, above = max(below, known.below), max(above, known.above)
        return any(
            a * (1 - below - _EXACT) <= b <= a * (1 + above + _EXACT) for a, b in self.pairs(known)
        )

    def pairs(self, other: "Quantity") -> list[tuple[float, float]]:
        """Their readings side by side."""
        if self.family == other.family:
            return [(a, b) for a in self.readings for b in other.readings]
        if {self.family, other.family} & {"open", "count", "year"}:
            return [(a, b) for a in self._bare(other) for b in other._bare(self)]
        return []

    def _bare(self, other: "Quantity") -> tuple[float, ...]:
        if self.family == "percentage":
            return self.written, self.written / 100
        is_scaled = self.family in ("open", "amount", "count")
        return (*self.readings, self.written) if is_scaled else (self.written,)


def _is_within(claimed: Figure, known: Figure) -> bool:
    """A day lies in its month."""
    return any(
        a[2] is None and a[:2] == b[:2] for a in claimed.value.dates for b in known.value.dates
    )


def quantity(figure: Figure, before: str, key: str | None = None, heading: str = "") -> Quantity:
    """`key` names the column or field that the figure fills."""
    value = figure.value
    if not figure.numbers:
        return Quantity(figure, "clock" if value.kind == "time" else value.kind)
    number, family, unit = abs(figure.numbers[0]), figure.family, figure.unit
    powers = [0]
    if re.fullmatch(r"[\d,]+M", value.text):  # Not metres.
        family, unit, powers = "count", None, [6]
    elif key is not None and family in ("number", "amount"):
        named, unit, power = _said_by(key, heading)
        family, unit = (named, unit) if family == "number" else (family, None)
        powers = [power, 0] if power and not re.search("[a-zA-Z]", value.text) else powers
    elif family == "number":
        family = "count"
    if family in ("count", "open") and re.fullmatch(r"(?:19|20)\d\d", value.text):
        family = "year" if key is None or "year" in key.lower() else family
    readings = [abs(float(each.scaleb(power))) for power in powers for each in figure.numbers]
    if unit:
        readings = [base for each in readings for base in to_base(each, unit)]
    elif family == "percentage" and value.kind == "number" and number <= 1:
        readings.append(readings[0] * 100)
    off = 0 if family == "year" else _precision(number, figure.is_rough)
    below, above = (_BOUND if bound.search(before) else off for bound in (_BELOW, _ABOVE))
    return Quantity(figure, family, tuple(readings), float(number), below, above)


@lru_cache(maxsize=4096)
def _said_by(key: str, heading: str) -> tuple[str, Unit | None, int]:
    """The family, unit and power of ten that a column's name or a caption gives."""
    scale = _SCALE.search(key) or _SCALE.search(heading)
    power = _POWERS[scale[1].lower()] if scale else 0
    if "%" in key or _SHARES.intersection(words(key)):
        return "percentage", None, 0
    if _MONEY.search(key):
        return "amount", None, power
    # The f of `macro_f1` and the year of a date are no units.
    units = units_of_field(re.sub(r"(?i)[a-z]\d+|^year", " ", key)) if not power else ()
    return (units[0].dimension, units[0], 0) if len(units) == 1 else ("open", None, power)


def _precision(number: Decimal, is_rough: bool) -> float:
    """Half a unit of the last digit, as a share. In 24,000 the zeros may come of rounding."""
    if not number:
        return 0
    last, last_but_zeros = (
        float(Decimal(5).scaleb(int(each.as_tuple().exponent) - 1) / number)
        for each in (number, number.normalize())
    )
    if is_rough:
        return max(_ROUND, min(last_but_zeros, _ROUGH))
    return max(min(last, _ROUGH), min(last_but_zeros, _ROUND) if number >= 1000 else 0)
