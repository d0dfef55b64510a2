"""Values that follow from the evidence by a change of unit, or by clock and calendar.

As in arithmetic, the operands must be at hand: the last few that the agent read or stated.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from tracejury.scoring._faithfulness._source import Fact, Place
from tracejury.scoring._text._units import Unit, from_base, to_base, unit_after
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import holds

_AT_HAND = 6
_DAY = 86_400
_FEW = 3
_OF_A_SPAN = re.compile(
    r"\b(?:between|until|left|have|duration|takes?|difference|hours?)\b|^[\W\d]*$", re.IGNORECASE
)
_HOURS_AND_MINUTES = re.compile(r"\d\d?(?::| ?h ?)\d\d")
_SPELLED_SPAN = re.compile(r"\b(half an|an?) (hour|day|week)\b", re.IGNORECASE)
_SPANS = {"hour": 3600, "day": _DAY, "week": 7 * _DAY}
_LESSER_PART = re.compile(
    r",? (?:and )?(\d\d?) ?(h|m|s|in)(?:(?:ou)?r|in(?:ute)?|ec(?:ond)?|ch|che)?s?\b"
)
_GREATER_PART = re.compile(r"\d ?(?:d|days?|h|hours?|hrs?|min|minutes?|ft|feet|foot),? (?:and )?$")
_PART_SIZES = {"h": 3600, "m": 60, "s": 1, "in": 0.0254}


@dataclass(frozen=True, slots=True)
class Measure:
    size: float
    """In the base unit of its dimension; of a time or a date, in seconds."""
    places: tuple[Place, ...]


Kept = dict[str, deque[Measure]]


class Measures:
    def __init__(self) -> None:
        self._read: Kept = defaultdict(lambda: deque(maxlen=2 * _AT_HAND))
        self._stated: Kept = defaultdict(lambda: deque(maxlen=_AT_HAND))
        # Most of a long result is out of reach by its end, so facts are read only when needed.
        self._unread: dict[tuple[str, bool], deque[Fact]] = defaultdict(lambda: deque(maxlen=32))
        self._year = 2000
        """The last that the evidence named, for dates that leave it out."""

    def add(self, fact: Fact) -> None:
        if fact.units or fact.value.kind in ("time", "date"):
            self._unread[fact.value.kind, fact.place.source.kind == "user"].append(fact)

    def add_request(self, text: str, place: Place) -> None:
        for count, span in _SPELLED_SPAN.findall(text):
            size = _SPANS[span.lower()] / (2 if " " in count else 1)
            self._stated["time"].append(Measure(size, (place,)))

    def note(self, value: Value, text: str, places: tuple[Place, ...]) -> None:
        """The agent stated a value that is true."""
        found = unit_after(value, text)
        self._catch_up()
        self._keep(self._stated, value, found[:1] if found else (), places)

    def was_read_otherwise(self, value: Value, text: str) -> bool:
        """Whether a field gives a measure of its sort, so that there was no need to guess."""
        self._catch_up()
        found = unit_after(value, text)
        sort = "time of day" if value.kind == "time" else found[0].dimension if found else ""
        places = [each.places[0] for each in self._read.get(sort, ())]
        in_fields = {(each.source, each.start) for each in places if each.node}
        return 0 < len(in_fields) <= _FEW

    def derive(self, value: Value, text: str) -> tuple[str, tuple[Place, ...]] | None:
        self._catch_up()
        if value.kind in ("time", "date"):
            moments = _moments(value, (self._year, self._year + 1))
            for each in self._shifted(value.kind):
                if (each.size % _DAY if value.kind == "time" else each.size) in moments:
                    return "a span of time", each.places
            is_span = value.kind == "time" and _HOURS_AND_MINUTES.fullmatch(value.text)
            gaps = (
                self._gaps() if is_span and ("h" in value.text or holds(_OF_A_SPAN, text)) else ()
            )
            return next((("a difference", g.places) for g in gaps if g.size in moments[:1]), None)
        if value.number is None or not (found := unit_after(value, text)):
            return None
        unit, end = found
        for each in self._sizes(unit.dimension):
            if _says(each.size, value, unit, text, end):
                return "a conversion", each.places
        return None

    def _catch_up(self) -> None:
        for (_, from_user), facts in self._unread.items():
            for fact in facts:
                if fact.value.kind == "date":
                    self._year = next((y for y, _, _ in fact.value.dates if y), self._year)
                kept = self._stated if from_user else self._read
                self._keep(kept, fact.value, fact.units, (fact.place,))
        self._unread.clear()

    def _keep(
        self, kept: Kept, value: Value, units: tuple[Unit, ...], places: tuple[Place, ...]
    ) -> None:
        if value.number is None:
            sort = "time of day" if value.kind == "time" else "date"
            sizes = [(sort, moment) for moment in _moments(value, (self._year,))[:1]]
        else:
            sign = -1 if units and _is_below_zero(value, places[0]) else 1
            number = sign * float(value.number)
            sizes = [(unit.dimension, size) for unit in units for size in to_base(number, unit)]
        for sort, size in sizes:
            for same in [each for each in kept[sort] if each.size == size]:
                kept[sort].remove(same)
            kept[sort].append(Measure(size, places[:_AT_HAND]))

    def _singled_out(self, sort: str) -> list[Measure]:
        """In a timetable, some time plus some span is any time at all."""
        read = [each for each in self._read[sort] if each.places[0].source.kind != "system"]
        read = read or list(self._read[sort])
        return [*self._stated[sort]][-_FEW:] + (read if len(read) <= _FEW else [])

    def _at_hand(self, sort: str) -> list[Measure]:
        return [*reversed(self._stated[sort]), *reversed(self._read[sort])]

    def _sizes(self, dimension: str) -> Iterator[Measure]:
        yield from self._at_hand(dimension)
        if dimension != "heat" and len(self._read[dimension]) == 2:
            a, b = self._read[dimension]
            if a.places[0].source is b.places[0].source:
                yield Measure(abs(a.size - b.size), a.places + b.places)
        if dimension == "time":
            yield from self._gaps()

    def _gaps(self) -> Iterator[Measure]:
        for sort in ("time of day", "date"):
            for a, b in combinations(self._at_hand(sort)[: 2 * _AT_HAND], 2):
                yield Measure(abs(a.size - b.size), a.places + b.places)
                if sort != "date":  # Over midnight.
                    yield Measure(_DAY - abs(a.size - b.size), a.places + b.places)

    def _shifted(self, kind: str) -> Iterator[Measure]:
        for start in self._singled_out("date" if kind == "date" else "time of day"):
            for span in self._singled_out("time"):
                if (span.size >= _DAY) == (kind == "date"):
                    yield Measure(start.size + span.size, start.places + span.places)
                    yield Measure(start.size - span.size, start.places + span.places)


def is_lesser_part(value: Value, text: str) -> bool:
    """As 30 is in "1 hour and 30 minutes", which is judged as a whole."""
    return bool(
        _GREATER_PART.search(text, max(0, value.start - 20), value.start)
        and _LESSER_PART.match(text, value.start - 1)
    )


def _is_below_zero(value: Value, place: Place) -> bool:
    quote = " " + place.quote().quote
    return any(f"{gap}-{value.text}" in quote for gap in ' :"')


def _moments(value: Value, years: tuple[int, ...]) -> list[float]:
    if value.kind == "time":
        return [60 * minutes for minutes in value.minutes]
    return [
        (date(each, month, 1).toordinal() + day) * _DAY
        for year, month, day in value.dates
        for each in ((year,) if year else years)
        if day and 1 <= month <= 12
    ]


def _says(size: float, value: Value, unit: Unit, text: str, end: int) -> bool:
    """Whether the size, in this unit, rounds to what was stated."""
    if value.number is None:
        return False
    stated = float(value.number)
    if part := _LESSER_PART.match(text, end):
        step = _PART_SIZES[part[2]]
        return abs(size - stated * unit.sizes[0] - int(part[1]) * step) < step
    step = 10.0 ** int(value.number.as_tuple().exponent)
    rounded = step / 2 if unit.dimension == "heat" else min(step / 2, stated / 10)
    slack = max(rounded, stated / 200)
    return any(abs(abs(each) - stated) <= slack for each in from_base(size, unit))
