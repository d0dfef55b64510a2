"""Running someone else's SQL, within limits of time and size."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from tracejury.store._guard import check
from tracejury.store._statements import USE, Cursor
from tracejury.trajectory import TracejuryError

Parameters = dict[str, str | int | float | None]

TIME_LIMIT = 30.0
RESULT_LIMIT = 64 * 2**20

_SECONDS_TO_STOP = 3.0
_ROWS_AT_ONCE = 512
# What Arrow spends on each batch and each of its columns, however little they hold.
_BATCH_BYTES, _COLUMN_BYTES = 2560, 512
# In Arrow these come out wrong, or as bytes that only DuckDB can read.
_CAST_TO_TEXT = {"bignum", "bit", "geometry", "time with time zone", "uhugeint", "variant"}
_NESTED = {"array", "list", "map", "struct", "tuple", "union"}
_OUT_OF_MEMORY = ("Out of Memory Error", "std::bad_alloc")
# A cause may quote a value of any size.
_LONGEST_CAUSE = 1000


class QueryStuckError(TracejuryError):
    """A query would not stop, and its thread works on until the process ends."""


def run_query(
    cursor: Cursor,
    query: str,
    time_limit: float = TIME_LIMIT,
    result_limit: int = RESULT_LIMIT,
    parameters: Parameters | None = None,
    most_rows: int | None = None,
    closing: Future[None] | None = None,
) -> pa.Table:
    """It is stopped as soon as `closing` is done."""
    # Closing a cursor closes those made from it, and fails if one is at work. With the one
    # between them gone, a query that will not stop keeps no one from closing theirs.
    own = cursor.cursor().cursor()
    answer: Future[pa.Table] = Future()

    def work() -> None:
        try:
            answer.set_result(_answer(own, query, parameters, result_limit, most_rows))
        except BaseException as error:
            answer.set_exception(error)

    # In a thread, because Python would hear no Ctrl-C while DuckDB works.
    threading.Thread(target=work, name="tracejury-query", daemon=True).start()
    try:
        ends: list[Future[Any]] = [answer, closing or Future()]
        if answer in wait(ends, time_limit, FIRST_COMPLETED).done:
            return answer.result()
    finally:
        give_up = time.monotonic() + _SECONDS_TO_STOP
        # Again and again, since an interrupt that falls between two statements is lost.
        while not answer.done() and time.monotonic() < give_up:
            own.interrupt()
            wait([answer], 0.05)
        if stopped := answer.done():
            own.close()
    too_long = f"the query ran past the limit of {time_limit:g} s"
    if closing and closing.done():
        too_long = "the query was under way when the store was closed"
    if stopped:
        raise TracejuryError(too_long)
    raise QueryStuckError(f"{too_long}, and could not be stopped")


class Queries:
    """Those under way. A thread that is inside DuckDB when Python exits aborts the process."""

    def __init__(self) -> None:
        self._closing: Future[None] = Future()
        self._running: set[Future[None]] = set()

    @contextmanager
    def under_way(self) -> Iterator[None]:
        """Around the cursor's whole life: DuckDB cannot close while one is made or closed."""
        self._running.add(ended := Future[None]())
        try:
            if self._closing.done():
                raise TracejuryError("the store is closed")
            yield
        finally:
            self._running.remove(ended)
            ended.set_result(None)

    def run(self, cursor: Cursor, query: str, **limits: Any) -> pa.Table:
        return run_query(cursor, query, closing=self._closing, **limits)

    def stop(self) -> None:
        if not self._closing.done():
            self._closing.set_result(None)
        wait(list(self._running))


def too_large(limit: int) -> TracejuryError:
    return TracejuryError(
        f"the result is over the limit of {limit / 2**20:g} MiB; select fewer rows or columns"
    )


def _answer(
    cursor: Cursor,
    query: str,
    parameters: Parameters | None,
    result_limit: int,
    most_rows: int | None,
) -> pa.Table:
    try:
        cursor.execute(USE)
        check(cursor, query)
        cursor.execute("BEGIN TRANSACTION READ ONLY")
        return _fetch(cursor.sql(query, params=parameters or None), result_limit, most_rows)
    except (duckdb.Error, pa.ArrowException, OSError, MemoryError) as error:
        # Once rows are flowing, DuckDB's errors reach us through Arrow, as text.
        if isinstance(error, MemoryError) or str(error).startswith(_OUT_OF_MEMORY):
            raise TracejuryError(
                "the query needs more memory than the store may use; "
                "select fewer rows, or smaller values"
            ) from error
        # After the cause and its hints, DuckDB draws the place in the query.
        cause = str(error).partition("\nLINE ")[0][:_LONGEST_CAUSE]
        raise TracejuryError(" ".join(cause.split())) from error


def _fetch(relation: duckdb.DuckDBPyRelation, result_limit: int, most_rows: int | None) -> pa.Table:
    names, types = relation.columns, relation.types
    if any(map(_needs_text, types)):
        casts = ("::VARCHAR" if _needs_text(each) else "" for each in types)
        relation = relation.project(", ".join(f"#{n}{cast}" for n, cast in enumerate(casts, 1)))
    # Arrow alone would not tell JSON from text.
    labels = [{"type": str(each)} for each in relation.types]
    batches, size, rows = [], 0, 0
    with relation.to_arrow_reader(_ROWS_AT_ONCE) as reader:
        for batch in reader:
            size += batch.get_total_buffer_size() + _BATCH_BYTES + _COLUMN_BYTES * len(names)
            if size > result_limit:
                raise too_large(result_limit)
            batches.append(batch.rename_columns(names))
            if most_rows is not None and (rows := rows + batch.num_rows) >= most_rows:
                break
        fields = [
            pa.field(name, field.type, metadata=label)
            for name, field, label in zip(names, reader.schema, labels, strict=True)
        ]
    return pa.Table.from_batches(batches, pa.schema(fields)).slice(0, most_rows)


def _needs_text(kind: Any) -> bool:
    if kind.id in _NESTED:
        return any(_needs_text(inner) for _, inner in kind.children if not isinstance(inner, int))
    return kind.id in _CAST_TO_TEXT
