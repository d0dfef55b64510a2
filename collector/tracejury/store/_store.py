"""The store: what the collector and the commands read and write."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from tracejury.scoring._report import Report
from tracejury.store._backlog import Backlog
from tracejury.store._database import WHOLE, Database, DiskFullError, Share
from tracejury.store._deleting import Deleted, Doomed, delete, selected
from tracejury.store._fetching import chunks
from tracejury.store._forgetting import forget
from tracejury.store._inserts import insert_logs, insert_spans
from tracejury.store._log_rows import read_logs
from tracejury.store._query import RESULT_LIMIT, TIME_LIMIT, Parameters, Queries, QueryStuckError
from tracejury.store._recent import Recent
from tracejury.store._replace import Change, replace_runs
from tracejury.store._rescoring import Rescoring
from tracejury.store._run_rows import read_report, run_rows
from tracejury.store._schema import LOG_TIME
from tracejury.store._selection import EVERYTHING, Selection, run_condition, span_condition
from tracejury.store._span_rows import SPAN_COLUMNS, read_spans
from tracejury.store._statements import AMONG, Cursor, Row, column
from tracejury.store._trajectories import RUN_ORDER, stored_trajectories
from tracejury.store._turns import Place, earlier_turns
from tracejury.store._unpublished import held_back
from tracejury.trajectory import LogRecord, Span, TracejuryError, Trajectory
from tracejury.trajectory._span import Telemetry


class Listener:
    """Told of changes inside their transaction, so that a crash cannot keep one from it."""

    def received(self, telemetry: Sequence[Telemetry]) -> None:
        pass

    def scored(self, changes: Sequence[Change]) -> None:
        pass


class Store:
    """One open file, for any number of threads. No other process can open it meanwhile."""

    def __init__(self, path: Path, *, create: bool = False, share: Share = WHOLE) -> None:
        self.listener, self._queries = Listener(), Queries()
        self.database = Database(path, create=create, share=share)
        self.backlog = Backlog(self.database, self._tell)
        self.rescoring = Rescoring(self.database, self.backlog, self._tell)
        with self.database.reading() as cursor:
            [latest] = column(cursor, "SELECT coalesce(max(start_ns), 0) FROM _store.spans")
        self._recent = Recent(latest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._queries.stop()
        self.database.close()

    def add(self, *requests: Sequence[Telemetry], settled: bool = False) -> int:
        """Commit the spans and log records that are new, and count them.

        `settled` says that they come from a file, so that their traces expect no more.
        """
        if not any(requests):
            return 0
        if self.database.lacks_room():
            raise DiskFullError(f"{self.database.path}: the disk is full")
        spans = [item for request in requests for item in request if isinstance(item, Span)]
        logs = [[item for item in request if isinstance(item, LogRecord)] for request in requests]
        with self.database.writing() as cursor:
            self.backlog.last_arrival += 1
            number = self.backlog.last_arrival
            arrival = {"arrival": number, "received_at": time.time(), "settled": settled}
            new: list[Telemetry] = []
            with storable("a span"):
                new += insert_spans(self.database, cursor, spans, arrival, self._recent)
            with storable("a log record"):
                new += insert_logs(self.database, cursor, logs, arrival)
            self.listener.received(new)
        return len(new)

    def save(self, trajectory: Trajectory, report: Report) -> None:
        """Keep a result made elsewhere. It stands until its traces gain a span."""
        if trajectory.run_id != report.run_id:
            raise TracejuryError(
                f"the report is on run {report.run_id}, not on run {trajectory.run_id}"
            )
        with storable(f"run {trajectory.run_id}"):
            run = run_rows(trajectory, report)
            with self.database.writing() as cursor:
                self.backlog.take_up_within(cursor)
                run.run["saved_after"] = self.backlog.last_arrival
                excuses = dict.fromkeys(run.trace_ids)
                replaced = replace_runs(self.database, cursor, [run], (), excuses)
                arrival = self.backlog.last_arrival
                later = self.backlog.queue_later_turns(cursor, replaced.places, arrival)
                self.backlog.withdraw(later)
                self.backlog.excuse(cursor, run.trace_ids)
                self._tell(replaced.changes)

    def delete(self, *selections: Selection) -> Deleted:
        """Later turns lose the deleted runs' text at once, and are then scored without it."""
        if EVERYTHING in selections:
            raise TracejuryError("name the runs or the conversation to delete")
        with self.database.writing() as cursor:
            self.backlog.take_up_within(cursor)
            doomed = selected(cursor, selections)
            deleted, places = delete(self.database, cursor, doomed)
            if deleted:
                forget(self.database, cursor, doomed.traces, places)
                self.backlog.queue_later_turns(cursor, places, self.backlog.last_arrival)
                self.backlog.withdraw(None)
        return deleted

    def sweep(self, choose: Callable[[Cursor, float], Doomed], before: float) -> Deleted:
        """Delete a batch of what has aged. The runs that stay keep their history."""
        with self.database.writing() as cursor:
            self.backlog.take_up_within(cursor)
            doomed = choose(cursor, min(before, held_back(cursor)))
            deleted, _ = delete(self.database, cursor, doomed)
            self.backlog.withdraw(doomed.traces)
        return deleted

    def sql(
        self,
        query: str,
        parameters: Parameters | None = None,
        *,
        most_rows: int | None = None,
        time_limit: float = TIME_LIMIT,
        result_limit: int = RESULT_LIMIT,
    ) -> pa.Table:
        with self._queries.under_way(), self.database.reading() as cursor:
            try:
                return self._queries.run(
                    cursor,
                    query,
                    time_limit=time_limit,
                    result_limit=result_limit,
                    parameters=parameters,
                    most_rows=most_rows,
                )
            except QueryStuckError as error:
                self.database.broken = str(error)
                raise

    def trajectories(self, selection: Selection = EVERYTHING) -> Iterator[Trajectory]:
        with self.database.snapshot() as cursor:
            yield from stored_trajectories(cursor, *run_condition(selection))

    def reports(self, selection: Selection = EVERYTHING) -> Iterator[Report]:
        return map(read_report, self._rows("runs", "report", RUN_ORDER, *run_condition(selection)))

    def run_ids(self, selection: Selection = EVERYTHING) -> list[str]:
        condition, parameters = run_condition(selection)
        with self.database.reading() as cursor:
            query = f"SELECT run_id FROM _store.runs WHERE {condition} {RUN_ORDER}"
            return column(cursor, query, *parameters)

    def spans(self, selection: Selection = EVERYTHING) -> Iterator[Span]:
        order = "ORDER BY start_ns, trace_id, span_id"
        return read_spans(self._rows("spans", SPAN_COLUMNS, order, *span_condition(selection)))

    def logs(self, selection: Selection = EVERYTHING) -> Iterator[LogRecord]:
        order = f"ORDER BY {LOG_TIME}, position"
        return read_logs(self._rows("logs", "*", order, *span_condition(selection)))

    def earlier_turns(
        self, places: Collection[Place], without: Collection[str]
    ) -> list[Trajectory]:
        with self.database.snapshot() as cursor:
            ids = earlier_turns(cursor, places, without)
            turns = stored_trajectories(cursor, f"run_id {AMONG}", [ids], history=False)
            return list(turns) if ids else []

    def _rows(
        self, table: str, columns: str, order: str, condition: str, parameters: list[Any]
    ) -> Iterator[Row]:
        with self.database.snapshot() as cursor:
            choice = f"{condition} {order}"
            yield from chain.from_iterable(chunks(cursor, table, columns, choice, parameters))

    def _tell(self, changes: Sequence[Change]) -> None:
        self.listener.scored(changes)


@contextmanager
def storable(what: str) -> Iterator[None]:
    """Values that OTLP could not carry either: half a surrogate pair, a negative time."""
    try:
        yield
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise TracejuryError(f"{what} holds a value that cannot be stored: {error}") from error
