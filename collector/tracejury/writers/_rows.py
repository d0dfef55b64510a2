"""The rows of a query's result, in JSON's types."""

import base64
import json
import math
from collections import Counter
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

import pyarrow as pa

from tracejury.semconv._values import structure
from tracejury.trajectory import TracejuryError

JSON_COLUMN = {b"type": b"JSON"}
"""The metadata of an Arrow field whose text is JSON."""

# Roughly what a value takes as a Python object, though Arrow may keep it in one bit.
_OBJECT_BYTES = 100
_PIECE_BYTES = 4 * 2**20
# DuckDB's infinite dates and times are the ends of their integer's range.
_INFINITE = {32: 2**31 - 1, 64: 2**63 - 1}


def plain_rows(table: pa.Table, *, parse_json: bool = False) -> Iterator[tuple[Any, ...]]:
    for piece, _ in pieces(table):
        columns = []
        for field, column in zip(table.schema, piece.columns, strict=True):
            values = _values(field, column)
            is_json = parse_json and field.metadata == JSON_COLUMN
            columns.append(map(_plain, map(structure, values) if is_json else values))
        yield from zip(*columns, strict=True)


def pieces(table: pa.Table) -> Iterator[tuple[pa.RecordBatch, int]]:
    """A few megabytes of rows, or else one row, with the bytes that they would take in Python."""
    waiting = table.to_batches()[::-1]
    while waiting:
        batch = waiting.pop()
        weight = sum(map(_weight, batch.columns))
        if weight > _PIECE_BYTES and (half := batch.num_rows // 2):
            waiting += (batch.slice(half), batch.slice(0, half))
        else:
            yield batch, weight


def _weight(column: pa.Array) -> int:
    kind = column.type
    if pa.types.is_map(kind):
        column = column.view(pa.list_(kind.field(0)))
    if pa.types.is_struct(kind):
        inner = sum(map(_weight, column.flatten()))
    elif pa.types.is_union(kind):
        inner = sum(_weight(column.field(n)) for n in range(kind.num_fields))
    else:
        inner = _weight(column.flatten()) if pa.types.is_nested(kind) else column.nbytes
    return int(inner + _OBJECT_BYTES * len(column))


def _values(field: pa.Field, column: pa.Array) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError) as error:
        if pa.types.is_temporal(field.type):
            return list(map(_time, column))
        raise TracejuryError(f"cannot print column {field.name}; cast it to VARCHAR") from error


def _time(scalar: pa.Scalar) -> Any:
    """Python's own times hold neither nanoseconds, nor infinity, nor a year past 9999."""
    try:
        return scalar.as_py()
    except (ValueError, OverflowError):
        if abs(scalar.value) == _INFINITE[scalar.type.bit_width]:
            return "infinity" if scalar.value > 0 else "-infinity"
        return scalar.cast(pa.string()).as_py()


def _plain(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            return repr(value)
        case None | str() | int() | float():
            return value
        case Decimal():
            return _decimal(value)
        case date() | time():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
        case pa.MonthDayNano():
            return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds) / 10**9:f}S"
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return str(value)


def _decimal(value: Decimal) -> int | float | str:
    """Text where a double would lose digits."""
    if value.as_tuple().exponent == 0:
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def distinct(names: list[str]) -> list[str]:
    """A join repeats column names, and an object would keep only one of each."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            repeats[name] += 1
            candidate = f"{name}_{repeats[name]}"
        taken[candidate] = None
    return list(taken)
