"""Reading a lake as one would a store. DuckDB touches no file: Arrow brings it the rows."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import chain, islice
from typing import Any, Self, TypeVar

import duckdb
import pyarrow as pa

from tracejury.lake._files import LakeError
from tracejury.lake._layout import Lake
from tracejury.lake._parquet import among, data_set, despite_compaction, files_as_one
from tracejury.lake._tables import HISTORY, RESULTS, TELEMETRY, schema_of, to_store
from tracejury.lake._views import files_view, once, views
from tracejury.scoring._report import Report
from tracejury.store._database import CONFINE, SETTINGS, WHOLE, first_line
from tracejury.store._log_rows import read_logs
from tracejury.store._query import Parameters, Queries
from tracejury.store._run_rows import STEP_TEXT, read_report, read_trajectory
from tracejury.store._schema import LOG_TIME, RUN_TIME
from tracejury.store._selection import EVERYTHING, Selection, run_condition
from tracejury.store._span_rows import read_spans
from tracejury.store._statements import USE, Cursor, Row
from tracejury.trajectory import LogRecord, Span, Trajectory

_Answer = TypeVar("_Answer")
_ORDER = f"{RUN_TIME}, run_id, _batch, _trace"
_ROWS_AT_ONCE = 256


class Reader:
    """Of the files that were there when it was made, from `since` on."""

    def __init__(self, lake: Lake, since: datetime | None = None) -> None:
        self.lake, self._since = lake, since and since.astimezone()
        self._queries, self._listing = Queries(), threading.Lock()
        with ExitStack() as opened:
            spill = opened.enter_context(tempfile.TemporaryDirectory(prefix="tracejury-"))
            config = SETTINGS | {"memory_limit": f"{WHOLE.memory}B", "temp_directory": spill}
            self._connection = opened.enter_context(duckdb.connect(config=config))
            self._connection.execute(
                f"""ATTACH ':memory:' AS tracejury; {USE};
                    CREATE SCHEMA _lake; CREATE SCHEMA _store; {CONFINE}"""
            )
            self.refresh()
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._queries.stop()
        self._opened.close()

    def refresh(self) -> None:
        lake = self.lake
        first = lake.layout.period_of(self._since) if self._since else ""
        with self._listing, self._cursor() as cursor:
            results = lake.batches("traces", first)
            self._batches = {table: lake.batches(table, first) for table in TELEMETRY}
            self._batches |= dict.fromkeys(RESULTS, results)
            found = {
                table: data_set(lake, table, it, numbered=table in TELEMETRY)
                for table, it in self._batches.items()
            }
            for table in HISTORY:
                paths = [each.path for each in lake.files.files_under(table)]
                found[table] = files_as_one(
                    lake, schema_of(table), [p for p in paths if p.endswith(".parquet")]
                )
            cursor.begin()
            for table, rows in found.items():
                cursor.from_arrow(rows).create_view(files_view(table))
            cursor.execute(views(lake.layout.period, self._since))
            cursor.commit()

    def answer(self, work: Callable[[Cursor], _Answer]) -> _Answer:
        def attempt() -> _Answer:
            with self._cursor() as cursor:
                return work(cursor)

        return self._steadily(attempt)

    def sql(self, query: str, parameters: Parameters | None, most_rows: int | None) -> pa.Table:
        with self._queries.under_way():
            return self.answer(
                lambda it: self._queries.run(it, query, parameters=parameters, most_rows=most_rows)
            )

    def run_ids(self, selection: Selection) -> list[str]:
        return [row["run_id"] for row in self._runs("run_id", selection)]

    def reports(self, selection: Selection) -> Iterator[Report]:
        return map(read_report, self._runs("report", selection))

    def trajectories(self, selection: Selection) -> Iterator[Trajectory]:
        def begin() -> tuple[Iterator[Row], Iterator[Row]]:
            condition, parameters = run_condition(selection)
            chosen = f"FROM _store.runs WHERE {condition}"
            names = {
                row["_batch"] for row in self._rows(f"SELECT DISTINCT _batch {chosen}", parameters)
            }
            batches = [each for each in self._batches["steps"] if each.name in names]
            steps = f"""SELECT {", ".join(f"own.{name}" for name in STEP_TEXT)}
                        FROM own JOIN ({chosen}) AS run USING (_batch, _trace, run_id)
                        ORDER BY coalesce(run.started_at, run.stored_at), run_id, _batch,
                            _trace, step"""
            runs = f"SELECT trajectory, history, steps {chosen} ORDER BY {_ORDER}"
            own = data_set(self.lake, "steps", batches)
            return self._rows(runs, parameters), self._rows(steps, parameters, own)

        runs, steps = self._steadily(begin)
        return (read_trajectory(run, list(islice(steps, run["steps"]))) for run in runs)

    def spans(self, selection: Selection) -> Iterator[Span]:
        return read_spans(self._telemetry("spans", selection, "start_ns, trace_id, span_id"))

    def logs(self, selection: Selection) -> Iterator[LogRecord]:
        return read_logs(self._telemetry("logs", selection, f"{LOG_TIME}, position"))

    def _runs(self, columns: str, selection: Selection) -> Iterator[Row]:
        condition, parameters = run_condition(selection)
        query = f"SELECT {columns} FROM _store.runs WHERE {condition} ORDER BY {_ORDER}"
        return self._steadily(lambda: self._rows(query, parameters))

    def _telemetry(self, table: str, selection: Selection, order: str) -> Iterator[Row]:
        traces: list[str] = []
        if selection != EVERYTHING:
            traces = [it for row in self._runs("trace_ids", selection) for it in row["trace_ids"]]
            traces += map(str.lower, selection.ids if selection == Selection(selection.ids) else ())
            if not traces:
                return iter(())

        def begin() -> Iterator[Row]:
            buckets = set(map(self.lake.layout.bucket_of, traces))
            batches = [
                b for b in self._batches[table] if not traces or b.partition.bucket in buckets
            ]
            own = data_set(self.lake, table, batches, numbered=True)
            own = own.filter(among("trace_id", traces)) if traces else own
            query = f"SELECT {to_store(table)} FROM ({once(table, 'own')}) ORDER BY {order}"
            return self._rows(query, [], own)

        return self._steadily(begin)

    def _rows(self, query: str, parameters: list[Any], own: Any = None) -> Iterator[Row]:
        """The query has read its files by the time that this returns, since it sorts."""

        def fetch() -> Iterator[list[Row]]:
            with self._cursor() as cursor:
                if own is not None:
                    cursor.register("own", own)
                names = [each[0] for each in cursor.execute(query, parameters).description]
                while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                    yield [dict(zip(names, row, strict=True)) for row in rows]

        chunks = fetch()
        return chain(next(chunks, []), chain.from_iterable(chunks))

    def _steadily(self, work: Callable[[], _Answer]) -> _Answer:
        tries = 0

        def attempt() -> _Answer:
            nonlocal tries
            if (tries := tries + 1) > 1:
                self.refresh()
            return work()

        return despite_compaction(attempt)

    @contextmanager
    def _cursor(self) -> Iterator[Cursor]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(USE)
                yield cursor
        except duckdb.Error as error:
            raise LakeError(f"{self.lake.files.url}: {first_line(error):.600}") from error
