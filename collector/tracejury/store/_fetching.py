"""Reading wide rows by their row ids, which hold within one transaction.

DuckDB decompresses the text of every row that a filter on a list of ids passes over. So rows are
first located by their narrow columns, and only the stretches that hold them are then read.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from tracejury.store._statements import Cursor, Row

_BYTES_AT_ONCE = 16 * 2**20
_ROWS_AT_ONCE = 8192
# As many rows as DuckDB compresses together.
_LONGEST_GAP = 2048


def chunks(
    cursor: Cursor, table: str, columns: str, choice: str, parameters: Sequence[Any]
) -> Iterator[list[Row]]:
    """The rows, a bounded number of bytes at a time. `choice` is a condition and an ORDER BY."""
    query = f"SELECT rowid, size FROM _store.{table} WHERE {choice}"
    located = cursor.sql(query, params=parameters).to_arrow_table()
    ids: list[int] = []
    weight = 0
    for batch in located.to_batches(_ROWS_AT_ONCE):
        for row_id, size in zip(*batch.to_pydict().values(), strict=True):
            ids.append(row_id)
            weight += size
            if weight >= _BYTES_AT_ONCE or len(ids) >= _ROWS_AT_ONCE:
                yield rows_at(cursor, table, columns, ids)
                ids, weight = [], 0
    if ids:
        yield rows_at(cursor, table, columns, ids)


def rows_at(cursor: Cursor, table: str, columns: str, ids: Sequence[int]) -> list[Row]:
    """In the order of the ids."""
    found: dict[int, Row] = {}
    for condition in map(_condition, _stretches(ids)):
        cursor.execute(f"SELECT rowid, {columns} FROM _store.{table} WHERE {condition}")
        names = [each[0] for each in cursor.description[1:]]
        for row_id, *values in cursor.fetchall():
            found[row_id] = dict(zip(names, values, strict=True))
    return [found[row_id] for row_id in ids]


def table_at(cursor: Cursor, table: str, columns: str, ids: Sequence[int]) -> pa.Table:
    conditions = list(map(_condition, _stretches(ids))) or ["false"]
    queries = (f"SELECT {columns} FROM _store.{table} WHERE {each}" for each in conditions)
    return pa.concat_tables([cursor.sql(query).to_arrow_table() for query in queries])


def _condition(stretch: list[int]) -> str:
    condition = f"rowid BETWEEN {stretch[0]} AND {stretch[-1]}"
    if stretch[-1] - stretch[0] >= len(stretch):
        condition += f" AND rowid IN (SELECT unnest('{stretch}'::BIGINT[]))"
    return condition


def _stretches(ids: Sequence[int]) -> list[list[int]]:
    stretches: list[list[int]] = []
    for row_id in sorted(ids):
        if not stretches or row_id - stretches[-1][-1] > _LONGEST_GAP:
            stretches.append([])
        stretches[-1].append(row_id)
    return stretches
