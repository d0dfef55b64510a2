"""The steps of arithmetic, and what they make of one record or table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, permutations

from tracejury.scoring._faithfulness._labels import AMOUNT, field_label, names_a_thing
from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._units import units_of_field
from tracejury.scoring._text._values import find_values
from tracejury.scoring._text._words import term_set

NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")
_SPELT_NUMBER = re.compile(r"-?[^\d]{0,4}\d[\d.,' \u00a0\u202f]*[^\d]{0,4}")
_LONGEST_NUMBER = 40
LARGEST_COUNT = 30
_QUOTED = 8
_SMALL_RECORD = 5
_GROUPED_ROWS = 100
_TABLES_OF_A_RECORD = 64
_RATE = field_label("rate")


@dataclass(frozen=True, slots=True)
class Figure:
    number: Decimal
    how: str
    places: tuple[Place, ...]
    kind: str = "number"


def _join(number: Decimal, how: str, *operands: Figure) -> Figure:
    places = tuple(place for each in operands[:_QUOTED] for place in each.places)
    is_money = how != "share" and any(each.kind == "amount" for each in operands)
    return Figure(abs(number), how, places[:_QUOTED], "amount" if is_money else "number")


def summed(operands: Sequence[Figure]) -> Figure:
    return _join(sum((each.number for each in operands), Decimal()), "sum", *operands)


def combined(figures: Sequence[Figure]) -> Iterator[Figure]:
    for first, last in combinations(range(len(figures)), 2):
        yield summed(figures[first : last + 1])
        if last - first <= 2 or last == len(figures) - 1:
            a, b = figures[first], figures[last]
            yield summed([a, b])
            yield _join(a.number - b.number, "difference", a, b)


def scaled(
    figures: Sequence[Figure], counts: Sequence[Figure], rates: Sequence[Figure]
) -> Iterator[Figure]:
    for figure in figures:
        for count in counts:
            if count.number > 1 or count.kind == "rate":
                yield _join(figure.number * count.number, "product", figure, count)
        for rate in rates:
            if rate.kind == "percentage":
                for percent in (rate.number, 100 + rate.number, 100 - rate.number):
                    yield _join(figure.number * percent / 100, "percentage", figure, rate)


def divided(
    figures: Sequence[Figure], counts: Sequence[Figure], *, monthly: bool
) -> Iterator[Figure]:
    for figure in figures:
        yield _join(figure.number / 2, "half", figure)
        if monthly:
            yield _join(figure.number / 12, "quotient", figure)
        for count in counts:
            if count.number > 1:
                yield _join(figure.number / count.number, "quotient", figure, count)


def ratio(figures: Sequence[Figure]) -> Iterator[Figure]:
    """How often one amount goes into another, as an instalment does into a debt."""
    for a, b in permutations(figures, 2):
        if a.kind == b.kind == "amount" and 0 < b.number < a.number:
            yield _join(a.number / b.number, "quotient", a, b)


def shares(figures: Sequence[Figure]) -> Iterator[Figure]:
    for a, b in combinations(figures, 2):
        for part, whole in ((a, b), (b, a)):
            if _are_alike(a, b) and whole.number:
                share = 100 * part.number / whole.number
                yield _join(share, "share", a, b)
                yield _join(share - 100, "share", a, b)
                if part.number + whole.number:
                    yield _join(100 * part.number / (part.number + whole.number), "share", a, b)


def against_its_column(figure: Figure) -> Iterator[Figure]:
    """By how much a figure differs from those of the other rows of its table."""
    source, cell = figure.places[0].source, figure.places[0].node
    table = cell.parent.parent if cell and cell.parent and len(figure.places) == 1 else None
    for row in table.children[:_TABLES_OF_A_RECORD] if cell and table else ():
        if cell and (other := _numbers(source, row).get(cell.key)):
            yield _join(figure.number - other.number, "difference", figure, other)


def of_record(source: Source, record: Node) -> Iterator[Figure]:
    tables = [node for node in (record, *record.children[:_TABLES_OF_A_RECORD]) if _is_table(node)]
    counts = [
        Figure(Decimal(len(node.children)), "count", (Place(source, node.key_start, node.end),))
        for node in tables
    ]
    yield from counts
    for table, size in zip(tables, counts, strict=True):
        for column in _columns(source, table.children).values():
            total = summed(column)
            yield total
            yield _join(total.number / len(column), "mean", total)
            yield from shares([column[0], column[-1]]) if len(column) > 1 else ()
            if len(column) == 2:
                yield _join(column[0].number - column[1].number, "difference", *column)
            if len(column) <= _SMALL_RECORD:
                yield from (each for each in column if each.how == "product")
            others = [count for count in counts if count is not size and table is not record]
            yield from scaled([total], others[:3], ())
    for node in record.children[:_TABLES_OF_A_RECORD]:
        if node.kind == "object" and field_label(node.key) & _RATE:
            yield from list(_numbers(source, node).values())[:_SMALL_RECORD]
    yield from _of_fields(source, record, counts)
    for node in record.children if len(record.children) <= _SMALL_RECORD else ():
        if node.kind == "object" and record.parent is None:
            yield from _of_fields(source, node, [])
    for table in tables:
        yield from _of_groups(source, table)


def _of_fields(source: Source, record: Node, counts: list[Figure]) -> Iterator[Figure]:
    fields = list(_numbers(source, record).values()) if record.kind == "object" else []
    if len(fields) <= _SMALL_RECORD:
        yield from (replace(each, number=abs(each.number)) for each in fields)
        yield from shares(fields)
        for a, b in combinations(fields, 2):
            if _are_alike(a, b):
                yield from combined([a, b])
            if a.kind != b.kind or _is_count(a) != _is_count(b):
                yield (product := _join(a.number * b.number, "product", a, b))
                extras = (each for each in fields if each.kind == "amount" and each not in (a, b))
                yield from (summed([product, each]) for each in extras)
        if parts := [each for each in fields if each.kind == "amount"] or fields or counts:
            yield summed(parts)


def _are_alike(a: Figure, b: Figure) -> bool:
    """Only a field's name says that it is money, and many a name does not."""
    either = {a.kind, b.kind} == {"amount", "number"} and min(a.number, b.number) > LARGEST_COUNT
    return a.kind == b.kind or either


def _is_count(field: Figure) -> bool:
    return field.number <= LARGEST_COUNT and field.number == field.number.to_integral()


def of_named_rows(source: Source, terms: frozenset[str]) -> Iterator[Figure]:
    """What the rows of a short table that a claim names come to, alone or against each other."""
    for table in filter(_is_table, source.nodes[:_TABLES_OF_A_RECORD]):
        rows = table.children if len(table.children) <= _GROUPED_ROWS else []
        named = [row for row in rows if _name_of(source, row) and _name_of(source, row) <= terms]
        if not 0 < len(named) <= _SMALL_RECORD:
            continue
        wholes = _columns(source, rows)
        for key, column in _columns(source, named).items():
            part, whole = summed(column), summed(wholes[key])
            yield from (part, *combined(column[:2]), *shares(column[:2]))
            if whole.number:
                yield _join(100 * part.number / whole.number, "share", part, whole)


def _name_of(source: Source, row: Node) -> frozenset[str]:
    cells = (
        source.text[c.start : c.end]
        for c in row.children[:_SMALL_RECORD]
        if c.end - c.start < _LONGEST_NUMBER
    )
    return next((term_set(cell) for cell in cells if cell[:1].isalpha()), frozenset())


def _of_groups(source: Source, table: Node) -> Iterator[Figure]:
    """Counts and totals of the rows that share a value, such as all payments to one shop."""
    groups: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for row in table.children if len(table.children) <= _GROUPED_ROWS else ():
        for cell in row.children if row.kind == "object" else ():
            if cell.end - cell.start < 40 and source.text[cell.start : cell.end][:1].isalpha():
                groups[cell.key, source.text[cell.start : cell.end]].append(row)
    for rows in groups.values():
        if 1 < len(rows) < len(table.children):
            places = tuple(Place(source, row.start, row.end) for row in rows[:_QUOTED])
            yield Figure(Decimal(len(rows)), "count of a group", places)
            yield from (
                summed(each) for each in _columns(source, rows).values() if each[0].kind == "amount"
            )


def _is_money(key: str) -> bool:
    return AMOUNT in field_label(key) and not units_of_field(key)


def _is_table(node: Node) -> bool:
    rows = node.children
    return node.kind == "array" or (bool(rows) and all(row.kind == "object" for row in rows))


def _numbers(source: Source, row: Node) -> dict[str, Figure]:
    numbers = {}
    for node in row.children if row.kind == "object" else [row]:
        value = _lone_number(source, node)
        if value is not None and not names_a_thing(node.key):
            label = field_label(node.key) | field_label(row.key) & _RATE
            is_money = (
                value.kind == "amount"
                or _is_money(node.key)
                or (node.key[:1].isdigit() and _is_money(row.key))
            )
            kind = "rate" if label & _RATE else "amount" if is_money else "number"
            place = Place(source, node.key_start, node.end + (node.kind == "string"), node)
            numbers[node.key] = Figure(value.number, "rounding", (place,), kind)
    return numbers


def _lone_number(source: Source, node: Node) -> Figure | None:
    """Of a field that holds 1200, "1,200" or "-$1,200.00"."""
    if node.children or node.end - node.start > _LONGEST_NUMBER:
        return None
    text = source.text[node.start : node.end]
    if NUMBER.fullmatch(text):
        return Figure(Decimal(text), "rounding", ())
    value = next(iter(find_values(text)), None) if _SPELT_NUMBER.fullmatch(text) else None
    if value is None or value.number is None or value.kind == "percentage":
        return None
    return Figure(-value.number if "-" in text else value.number, "rounding", (), value.kind)


def _columns(source: Source, rows: list[Node]) -> dict[tuple[str, ...], list[Figure]]:
    columns: dict[tuple[str, ...], list[Figure]] = defaultdict(list)
    for row in rows:
        numbers = _numbers(source, row)
        for key, figure in numbers.items():
            columns[key,].append(figure)
        for inner in row.children[:_TABLES_OF_A_RECORD]:
            for key, figure in _numbers(source, inner).items() if inner.kind == "object" else ():
                columns[inner.key, ".", key].append(figure)
        if len(numbers) <= _SMALL_RECORD:
            for (first, a), (second, b) in combinations(numbers.items(), 2):
                if a.kind != b.kind:  # A price and a quantity.
                    columns[first, second].append(_join(a.number * b.number, "product", a, b))
    return columns
