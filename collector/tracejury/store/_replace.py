"""Putting runs in the place of older ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from tracejury.store._database import Database
from tracejury.store._labels import hand_on_labels
from tracejury.store._run_rows import RunRows
from tracejury.store._schema import RUN_TABLES
from tracejury.store._statements import AMONG, Cursor, Row, change
from tracejury.store._tasks import Excuse
from tracejury.store._turns import Place
from tracejury.store._unpublished import note_changes

_RECALLED = (
    *("run_id", "trace_ids", "stored_at", "turn_of", "turn_start_ns", "turn_digest"),
    *("verdict", "final", "input_tokens", "output_tokens", "cost_usd"),
)


@dataclass(frozen=True, slots=True)
class Change:
    """A result that has just been stored."""

    rows: RunRows
    before: Row | None
    """Some columns of the run that it replaced."""
    rescored: bool = False
    """Only the scorers were new."""


@dataclass(frozen=True, slots=True)
class Replaced:
    changes: list[Change]
    places: set[Place]
    """Where a conversation now reads differently."""


def replace_runs(
    database: Database,
    cursor: Cursor,
    runs: Sequence[RunRows],
    stale: Collection[str],
    excuses: Mapping[str, Excuse | None],
) -> Replaced:
    """Store the runs in place of the stale ones, and of any with the same ids.

    `excuses` says, of each trace that was looked at, why it has no run if it has none.
    """
    latest = {run.run_id: run for run in runs}
    ids = [*stale, *latest]
    deleted = cursor.execute(
        f"DELETE FROM _store.runs WHERE run_id {AMONG} RETURNING {', '.join(_RECALLED)}", [ids]
    ).fetchall()
    old = [dict(zip(_RECALLED, row, strict=True)) for row in deleted]
    new = [run.run for run in latest.values()]
    before = {row["run_id"]: row for row in old}
    now = datetime.now(UTC)
    for row in new:
        row["stored_at"] = before.get(row["run_id"], {}).get("stored_at", now)
    for table in (*RUN_TABLES[1:], "stale") if old else ():
        change(cursor, f"DELETE FROM _store.{table} WHERE run_id {AMONG}", list(before))
    for table in RUN_TABLES:
        database.insert(cursor, table, [r for run in latest.values() for r in run.tables[table]])
    hand_on_labels(database, cursor, latest)

    # Senders choose some run ids, and a run that loses its id must not vanish unremarked.
    excuses = dict(excuses)
    housed = {trace for run in latest.values() for trace in run.trace_ids}
    for row in (*old, *(run.run for run in runs)):
        if (run_id := row["run_id"]) in latest:
            for trace in set(row["trace_ids"]) - housed:
                excuses[trace] = ("skipped", f"a later run has the same id, {run_id}")
    note_excuses(database, cursor, excuses)
    homes = {(row["trace_ids"] or [row["run_id"]])[0] for row in (*old, *new)}
    note_changes(database, cursor, homes - excuses.keys())
    return Replaced(
        [Change(run, before.get(run.run_id)) for run in latest.values()],
        {place for place, _ in _turns(old) ^ _turns(new)},
    )


def note_excuses(database: Database, cursor: Cursor, excuses: Mapping[str, Excuse | None]) -> None:
    change(cursor, f"DELETE FROM _store.passed_over WHERE trace_id {AMONG}", list(excuses))
    rows = [
        {"trace_id": trace, "state": excuse[0], "reason": excuse[1]}
        for trace, excuse in excuses.items()
        if excuse
    ]
    database.insert(cursor, "passed_over", rows)
    note_changes(database, cursor, excuses)


def _turns(rows: list[Row]) -> set[tuple[Place, str]]:
    return {
        (Place(row["turn_of"], row["turn_start_ns"], row["run_id"]), digest)
        for row in rows
        if (digest := row.get("turn_digest"))
    }
