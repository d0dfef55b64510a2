"""Choosing what to delete, and deleting it. A trace goes whole, with every run that it holds."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tracejury.store._database import Database
from tracejury.store._labels import delete_labels
from tracejury.store._replace import replace_runs
from tracejury.store._selection import Selection, run_condition, span_condition
from tracejury.store._statements import AMONG, Cursor, change, column
from tracejury.store._tasks import NO_ACTIVITY
from tracejury.store._turns import Place

_TRACES_AT_ONCE = 5_000
_OF_TRACES = ("untied", "pending", "passed_over", "ties", "groups")
_RECEIVED = """(SELECT trace_id, received_at FROM _store.spans
                UNION ALL SELECT trace_id, received_at FROM _store.logs)"""


@dataclass(frozen=True, slots=True)
class Deleted:
    runs: int = 0
    spans: int = 0
    logs: int = 0

    def __bool__(self) -> bool:
        return bool(self.runs or self.spans or self.logs)


@dataclass(slots=True)
class Doomed:
    traces: set[str]
    runs: set[str] = field(default_factory=set)
    """Needed only for those that have no trace."""
    loose_logs_before: float = 0.0
    """Log records of no trace go if they were received before this time."""


def selected(cursor: Cursor, selections: Collection[Selection]) -> Doomed:
    """A conversation's traces are also found where they have not been scored."""
    runs, traces = [], []
    for selection in selections:
        of_runs, parameters = run_condition(selection)
        runs += column(cursor, f"SELECT run_id FROM _store.runs WHERE {of_runs}", *parameters)
        condition, parameters = span_condition(selection)
        query = f"SELECT DISTINCT trace_id FROM {_RECEIVED} WHERE {condition}"
        traces += column(cursor, query, *parameters)
        if selection == Selection(conversation_id=selection.conversation_id):
            query = "SELECT DISTINCT trace_id FROM _store.spans WHERE conversation_id = ?"
            traces += column(cursor, query, selection.conversation_id)
    return Doomed(set(traces), set(runs))


def expired(cursor: Cursor, before: float) -> Doomed:
    """Some of the traces that have gained nothing since, and share no run with one that has."""
    traces = column(
        cursor,
        f"""WITH RECURSIVE old AS (
                SELECT DISTINCT trace_id FROM {_RECEIVED} WHERE received_at < $1
            ), parts AS (
                SELECT run_id, unnest(trace_ids) AS trace_id FROM _store.runs
                WHERE len(trace_ids) > 1
            ), young AS (
                SELECT DISTINCT trace_id FROM {_RECEIVED} WHERE received_at >= $1 AND trace_id IN (
                    FROM old UNION SELECT trace_id FROM parts)
            ), spared AS (
                FROM young UNION SELECT trace_id FROM parts
                WHERE run_id IN (SELECT run_id FROM parts SEMI JOIN spared USING (trace_id))
            )
            FROM old ANTI JOIN spared USING (trace_id)
            WHERE trace_id IS NOT NULL LIMIT {_TRACES_AT_ONCE}""",
        before,
    )
    with_no_spans = column(
        cursor,
        f"""WITH old AS (
                SELECT run_id, trace_ids[1] AS trace_id FROM _store.runs
                WHERE saved_after IS NOT NULL AND scored_at < ?)
            SELECT run_id FROM old ANTI JOIN {_RECEIVED} USING (trace_id)
            LIMIT {_TRACES_AT_ONCE}""",
        datetime.fromtimestamp(max(before, 0), UTC).replace(tzinfo=None),
    )
    return Doomed(set(traces), set(with_no_spans), before)


def without_agents(cursor: Cursor, before: float) -> Doomed:
    """Some of the traces that hold no run, join none, and have gained nothing since."""
    traces = column(
        cursor,
        f"""SELECT trace_id FROM {_RECEIVED} WHERE trace_id IN (
                SELECT trace_id FROM _store.passed_over WHERE reason = ?
                EXCEPT SELECT trace_id FROM _store.pending
                EXCEPT SELECT trace_id FROM _store.groups)
            GROUP BY trace_id HAVING max(received_at) < ? LIMIT {_TRACES_AT_ONCE}""",
        NO_ACTIVITY[1],
        before,
    )
    return Doomed(set(traces), loose_logs_before=before)


def delete(database: Database, cursor: Cursor, doomed: Doomed) -> tuple[Deleted, set[Place]]:
    """Widens `doomed` to whole runs. Also gives the places where a conversation has changed."""
    while _widen(cursor, doomed):
        pass
    traces = list(doomed.traces)
    logs = _remove(cursor, "logs", "trace_id IS NULL AND received_at < ?", doomed.loose_logs_before)
    if not (traces or doomed.runs):
        return Deleted(logs=logs), set()
    logs += _remove(cursor, "logs", f"trace_id {AMONG}", traces)
    spans = _remove(cursor, "spans", f"trace_id {AMONG}", traces)
    for table in _OF_TRACES:
        change(cursor, f"DELETE FROM _store.{table} WHERE trace_id {AMONG}", traces)
    delete_labels(cursor, doomed.runs, traces)
    replaced = replace_runs(database, cursor, (), doomed.runs, {})
    return Deleted(len(doomed.runs), spans, logs), replaced.places


def _widen(cursor: Cursor, doomed: Doomed) -> bool:
    rows = cursor.execute(
        f"""SELECT run_id, trace_ids FROM _store.runs WHERE run_id {AMONG} OR run_id IN (
                SELECT run_id FROM (SELECT run_id, unnest(trace_ids) AS trace_id FROM _store.runs)
                WHERE trace_id {AMONG})""",
        [list(doomed.runs), list(doomed.traces)],
    ).fetchall()
    before = len(doomed.traces)
    doomed.runs.update(run_id for run_id, _ in rows)
    doomed.traces.update(trace for _, traces in rows for trace in traces)
    return len(doomed.traces) > before


def _remove(cursor: Cursor, table: str, condition: str, value: float | Collection[str]) -> int:
    return int(column(cursor, f"DELETE FROM _store.{table} WHERE {condition}", value)[0])
