"""Figures that follow from the evidence by one step of arithmetic.

Among enough numbers, some pair adds up to anything. So operands must belong together: they are
one column or record of a result, or proven figures that the agent itself set side by side.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice

from tracejury.scoring._faithfulness._figures import (
    LARGEST_COUNT,
    NUMBER,
    Figure,
    against_its_column,
    combined,
    divided,
    of_named_rows,
    of_record,
    ratio,
    scaled,
    shares,
    summed,
)
from tracejury.scoring._faithfulness._rough import is_rough
from tracejury.scoring._faithfulness._source import Fact, Place, Source
from tracejury.scoring._text._languages import phrase
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._text._words import holds, term_set

_NEARBY = 8
_FIGURES_OF_A_RECORD = 128
_SHARED_OUT = re.compile(r"\b(?:each|per|half|share|split|average|mean)\b|[/÷]", re.IGNORECASE)
_COMPARED = re.compile(r"\b(?:differen\w+|cheaper|dearer|saves?|more|less)\b", re.IGNORECASE)
_WAYS = re.compile(r"\b(?:into|over|by|among|in) (\d\d?) [a-z]")
_WIDE = Context(prec=200, rounding=ROUND_HALF_UP)


class Arithmetic:
    def __init__(self) -> None:
        self._stated: deque[Figure] = deque(maxlen=_NEARBY)
        self._counts: deque[Figure] = deque(maxlen=3)
        self._records: deque[tuple[Source, Node]] = deque(maxlen=_NEARBY)
        self._derived: dict[tuple[str, Decimal], Figure] = {}
        self._of_record: dict[Node, list[Figure]] = {}

    def note(self, value: Value, fact: Fact) -> None:
        """The agent stated a value that the evidence holds: it and its record are now in play."""
        self.note_figure(value, (fact.place,))
        node = fact.place.node
        for _ in range(3):
            node = node.parent if node else None
            if node and (fact.place.source, node) not in self._records:
                self._records.append((fact.place.source, node))

    def note_request(self, request: Source) -> None:
        """The figures that the user has just given are in play too."""
        for value in islice(find_values(request.text), _NEARBY):
            self.note_figure(value, (Place(request, value.start, value.end),))

    def derive(
        self, value: Value, text: str, latest: Sequence[Source], ahead: Sequence[Figure]
    ) -> Figure | None:
        """`ahead` holds the proven figures that come next, as the parts do after their total."""
        if value.number is None:
            return None
        roughly = is_rough(value, text)
        figure = self._derived.get((value.kind, value.number)) or next(
            (
                each
                for each in self._candidates(value, text, latest, ahead)
                if _rounds_to(each, value.number, roughly)
            ),
            None,
        )
        if figure:
            self._derived[value.kind, value.number] = figure
            self.note_figure(value, figure.places)
        return figure

    def note_figure(self, value: Value, places: tuple[Place, ...]) -> None:
        if value.number is None or (value.text.isdigit() and len(value.text) > 6):
            return
        is_count = value.text.isalnum() and value.number <= LARGEST_COUNT
        figure = Figure(value.number, "rounding", places[:_NEARBY], value.kind)
        kept = self._counts if is_count else self._stated
        if not kept or kept[-1].places != figure.places or kept[-1].number != figure.number:
            kept.append(figure)

    def _candidates(
        self, value: Value, text: str, latest: Sequence[Source], ahead: Sequence[Figure]
    ) -> Iterator[Figure]:
        records = [*self._records, *((each, each.root) for each in latest if each.root)]
        of_records = [figure for record in reversed(records) for figure in self._figures(*record)]
        counts = [figure for figure in of_records if figure.how == "count"]
        is_share = value.kind == "percentage"
        yield from (each for each in of_records if _may_be_meant(each, value, text))
        for source in latest:
            named = of_named_rows(source, term_set(text))
            yield from (each for each in named if _may_be_meant(each, value, text))
            whole = (Place(source, 0, len(source.text)),)
            if len(source.text) < 40 and NUMBER.fullmatch(source.text.strip()):
                yield Figure(abs(Decimal(source.text)), "rounding", whole)
            elif value.kind == "number" and source.rows > 1:  # With and without a heading.
                yield from (Figure(Decimal(source.rows - n), "count", whole) for n in (0, 1))
        if is_share:
            yield from shares([*self._stated, *self._counts, *ahead[:2]])
            yield from combined([each for each in self._stated if each.kind == "percentage"])
            return
        alike = [each for each in self._stated if each.kind != "percentage"]
        factors = [*self._counts, *counts[:4]]
        rates = [each for each in of_records if each.kind == "rate"][:4]
        yield from combined(alike)
        for figure in alike[-1:] if holds(_COMPARED, text) else ():
            yield from against_its_column(figure)
        yield from scaled(alike[-3:], [*factors, *rates], self._stated)
        prices = list(
            {
                each.number: each
                for each in of_records
                if (each.kind, each.how) == ("amount", "rounding")
            }.values()
        )
        if len(prices) == 1:  # With only one price in sight, it need not be repeated.
            yield from scaled(prices, list(self._counts), self._stated)
        yield from (summed(ahead[:size]) for size in range(2, len(ahead) + 1))
        yield from combined(ahead[:2])
        if value.kind == "number":
            yield from combined(list(self._counts))
            yield from ratio(alike[-2:])
            yield from combined(
                [each for each in alike[-1:] if each.kind == "number"] + list(self._counts)[-1:]
            )
            yield from scaled(list(self._counts), factors, ())
        if _is_shared_out(text):
            ways = [Figure(Decimal(each), "count", ()) for each in _WAYS.findall(text)[:2]]
            yield from divided([*alike[-2:], *prices[:3]], ways, monthly=False) if ways else ()
            yield from divided(
                [*alike[-2:], *list(self._counts)[-1:]], factors, monthly="month" in text
            )

    def _figures(self, source: Source, record: Node) -> list[Figure]:
        if record not in self._of_record:
            self._of_record[record] = list(islice(of_record(source, record), _FIGURES_OF_A_RECORD))
        return self._of_record[record]


def _is_shared_out(text: str) -> bool:
    return holds(_SHARED_OUT, text) or holds(phrase("shared"), text)


def _may_be_meant(figure: Figure, value: Value, text: str) -> bool:
    if figure.how.startswith("count"):
        return value.kind == "number"
    if figure.how == "mean":
        return _is_shared_out(text)
    return figure.how == "rounding" or (value.kind == "percentage") == (figure.how == "share")


def _rounds_to(figure: Figure, stated: Decimal, roughly: bool) -> bool:
    if figure.number == stated:
        return True
    if abs(figure.number - stated) > stated / 10:
        return False
    # To the whole unit, too many sums would pass by chance.
    loose = figure.how in ("rounding", "share", "mean") or roughly or stated != stated.to_integral()
    unit = stated.normalize() if roughly else stated
    return loose and figure.number.quantize(unit, context=_WIDE) == stated
