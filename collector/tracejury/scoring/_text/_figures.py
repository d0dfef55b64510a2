"""Values with their sign and unit, and whether two of them say the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import isclose

from tracejury.scoring._text._dates import Date
from tracejury.scoring._text._languages import phrase, with_plain_digits
from tracejury.scoring._text._numbers import read_digits
from tracejury.scoring._text._units import Unit, from_base, to_base, unit_after
from tracejury.scoring._text._values import Value, find_values, plain

_MINUS = re.compile(r"(?:(?<![a-z\d%)°-])[-−]|\b(?:minus|negative) |负|マイナス)$", re.IGNORECASE)
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|approx\w*\.?)|[~≈约約])\W{0,3}$", re.IGNORECASE
)
_FRACTION = re.compile(r"(?<![\w/.])(\d{1,3})/([1-9]\d{0,2})(?![\w/]|\.\d)")
_POWER = re.compile(r"(?<![\w.])(\d(?:\.\d{1,20})?)(?:[eE]| ?[x×*] ?10\^)([-+]?\d\d?)(?!\w)")
_HAN_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1_000, "万": 10**4, "亿": 10**8, "億": 10**8}
_HAN = "[零一二三四五六七八九两十百千万亿億]"
# A lone numeral is mostly part of a word, unless a counter follows it.
_HAN_NUMBER = re.compile(
    rf"(?<!\d)(?<!\d )(?![千万亿億]){_HAN}(?:{_HAN}{{1,16}}|(?<!一)(?=[个個人天年次件元円本\W]|$))"
)
_NEAR = 24
_CLOSE, _ROUGH = 0.01, 0.06
"""How far rounding may move a figure; the second where it is said to be rough."""


@dataclass(frozen=True, slots=True)
class Figure:
    value: Value
    numbers: tuple[Decimal, ...] = ()
    """Each reading, with its sign."""
    unit: Unit | None = None
    is_rough: bool = False

    @property
    def key(self) -> str:
        """Figures that are spelled alike have the same."""
        return plain(self.numbers[0]) if self.numbers else self.value.gives[0]

    @property
    def family(self) -> str:
        """Only figures of one family can stand in for each other."""
        return self.unit.dimension if self.unit else self.value.kind


def figures(text: str) -> list[Figure]:
    text = with_plain_digits(text)
    found: list[Figure] = []
    for value in sorted([*_spelled_otherwise(text), *find_values(text)], key=lambda v: v.start):
        if not found or value.start >= found[-1].value.end:
            found.append(_figure(value, text))
    return found


def same(first: Figure, second: Figure, *, rounding: bool = False) -> bool:
    one, other = first.value, second.value
    if one.dates and other.dates:
        return any(_same_day(a, b) for a in one.dates for b in other.dates)
    if not (first.numbers and second.numbers):
        pairs = ((one, other), (other, one))
        return any(_names(a) & {*b.gives} for a, b in pairs)
    if one.currency and other.currency and one.currency != other.currency:
        return False
    is_rough = first.is_rough or second.is_rough
    return any(
        a == b or (rounding and _rounds(a, b, is_rough, "amount" in (one.kind, other.kind)))
        for a, b in _comparable(first, second, rounding)
    )


def _comparable(first: Figure, second: Figure, rounding: bool) -> Iterator[tuple[Decimal, Decimal]]:
    """Their readings, brought to one unit."""
    # "1,000" is a thousand beside "1", and 1.000 is one beside "1.0".
    pairs = [(first.numbers[0], b) for b in second.numbers if b == second.numbers[0] or b > 999]
    pairs += [(a, second.numbers[0]) for a in first.numbers[1:] if a > 999]
    if first.unit and second.unit and first.unit != second.unit:
        if first.family == second.family:
            for a, b in pairs:
                bases = to_base(float(a), first.unit)
                for moved in (each for base in bases for each in from_base(base, second.unit)):
                    is_close = isclose(moved, b, rel_tol=_CLOSE if rounding else 1e-9)
                    yield (b if is_close else Decimal(moved)), b
        return
    kinds = first.family, second.family
    if kinds[0] == kinds[1] or "number" in kinds:
        yield from pairs
    if kinds == ("percentage", "number"):
        yield from ((a.scaleb(-2), b) for a, b in pairs)
    elif kinds == ("number", "percentage"):
        yield from ((a, b.scaleb(-2)) for a, b in pairs)


def _rounds(first: Decimal, second: Decimal, is_rough: bool, is_money: bool) -> bool:
    """Whether one is the other, rounded. 12, $42.5 and 3.1 are exact unless said to be rough."""
    if is_rough:
        first, second = first.normalize(), second.normalize()
    place = max(int(each.as_tuple().exponent) for each in (first, second))
    if not is_rough and (place == 0 or (place == -1 and (is_money or abs(first) < 10))):
        return False
    reach = _ROUGH if is_rough or place > 0 else _CLOSE
    return abs(first - second) <= Decimal(5).scaleb(place - 1) and isclose(
        first, second, rel_tol=reach
    )


def _same_day(first: Date, second: Date) -> bool:
    """A year may go without saying; a day may not."""
    return first[1:] == second[1:] and (None in (first[0], second[0]) or first[0] == second[0])


def _names(value: Value) -> set[str]:
    return {key for key in value.needs if not key.startswith(("part:", "ending:"))}


def _figure(value: Value, text: str) -> Figure:
    if value.number is None:
        return Figure(value)
    before = text[max(0, value.start - _NEAR) : value.start]
    numbers = [value.number]
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.text):
        numbers = read_digits(value.text, is_money=False)
    if _MINUS.search(before) or re.match(r"\D{1,4}-\d", value.text):
        numbers = [-each for each in numbers]
    unit = unit_after(value, text)
    is_rough = _ROUGHLY.search(before) or phrase("roughly").search(before)
    return Figure(value, tuple(numbers), unit[0] if unit else None, bool(is_rough))


def _spelled_otherwise(text: str) -> Iterator[Value]:
    """Fractions, powers of ten and Chinese numerals."""
    found = [(each, Decimal(each[1]) / Decimal(each[2])) for each in _FRACTION.finditer(text)]
    found += [(each, Decimal(each[1]).scaleb(int(each[2]))) for each in _POWER.finditer(text)]
    found += [(each, Decimal(_read_han(each[0]))) for each in _HAN_NUMBER.finditer(text)]
    for match, number in found:
        keys = (f"number:{plain(number)}",)
        yield Value("number", match[0], *match.span(), keys, keys, number)


def _read_han(numeral: str) -> int:
    total = group = digits = 0
    for letter in numeral:
        if letter in _HAN_DIGITS:
            digits = digits * 10 + _HAN_DIGITS[letter]
        elif (power := _HAN_POWERS[letter]) < 10**4:
            group, digits = group + (digits or 1) * power, 0
        else:
            total, group, digits = total + (group + digits) * power, 0, 0
    return total + group + digits
