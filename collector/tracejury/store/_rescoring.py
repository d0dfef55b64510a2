"""Giving stored runs new reports, while the runs themselves stay as they are."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from tracejury.store._backlog import Backlog
from tracejury.store._database import Database
from tracejury.store._replace import Change, note_excuses, replace_runs
from tracejury.store._run_rows import digest
from tracejury.store._selection import Selection, run_condition, span_condition
from tracejury.store._statements import AMONG, change, column
from tracejury.store._tasks import Excuse, Revision
from tracejury.store._trajectories import stored_trajectories
from tracejury.trajectory import Trajectory


@dataclass(frozen=True, slots=True)
class Queued:
    runs: int
    traces: int
    """Those that failed before any run was made of them."""


@dataclass(frozen=True, slots=True)
class Rescoring:
    _database: Database
    _backlog: Backlog
    _on_results: Callable[[list[Change]], None]

    def queue(self, selection: Selection, *, runs: bool) -> Queued:
        """For the collector's scorer: the traces that failed, and with `runs` the runs too."""
        with self._database.writing() as cursor:
            self._backlog.take_up_within(cursor)
            condition, parameters = span_condition(selection)
            traces = column(
                cursor,
                f"""SELECT trace_id FROM _store.passed_over WHERE state = 'failed' AND {condition}
                    EXCEPT SELECT unnest(trace_ids) FROM _store.runs""",
                *parameters,
            )
            self._backlog.queue_again(cursor, traces, self._backlog.last_arrival)
            if not runs:
                return Queued(0, len(traces))
            condition, parameters = run_condition(selection)
            chosen = f"SELECT run_id FROM _store.runs WHERE {condition}"
            change(cursor, f"DELETE FROM _store.stale WHERE run_id IN ({chosen})", *parameters)
            [count] = column(cursor, f"INSERT INTO _store.stale {chosen}", *parameters)
        return Queued(count, len(traces))

    def queued(self, limit: int) -> list[str]:
        with self._database.reading() as cursor:
            return column(cursor, "SELECT run_id FROM _store.stale LIMIT ?", limit)

    def strike_off(self, run_ids: Collection[str]) -> None:
        with self._database.writing() as cursor:
            change(cursor, f"DELETE FROM _store.stale WHERE run_id {AMONG}", list(run_ids))

    def note_failures(self, reasons: Mapping[str, str]) -> None:
        """By run id. The runs keep their reports."""
        with self._database.writing() as cursor:
            query = f"SELECT run_id, unnest(trace_ids) FROM _store.runs WHERE run_id {AMONG}"
            traces = cursor.execute(query, [list(reasons)]).fetchall()
            excuses: dict[str, Excuse] = {t: ("failed", reasons[run_id]) for run_id, t in traces}
            note_excuses(self._database, cursor, excuses)

    def revise(
        self,
        revisions: Sequence[Revision],
        as_read: Callable[[Trajectory], Trajectory] = lambda run: run,
    ) -> int:
        """A run that has changed or gone since it was read is left alone. Counts the others."""
        with self._database.writing() as cursor:
            stored = cursor.execute(
                f"SELECT run_id, digest, saved_after, final FROM _store.runs WHERE run_id {AMONG}",
                [[each.rows.run_id for each in revisions]],
            ).fetchall()
            digests = {run_id: own for run_id, own, *_ in stored}
            states = {run_id: rest for run_id, _, *rest in stored}
            # A run stored by an earlier version reads back with new fields, or masked.
            if others := [
                e.rows.run_id for e in revisions if digests.get(e.rows.run_id) != e.digest
            ]:
                found = stored_trajectories(cursor, f"run_id {AMONG}", [others])
                digests |= {run.run_id: digest(as_read(run)) for run in found}
            runs = [e.rows for e in revisions if digests.get(e.rows.run_id) == e.digest]
            for rows in runs:
                rows.run["saved_after"], rows.run["final"] = states[rows.run_id]
            excuses = {trace: None for run in runs for trace in run.trace_ids}
            replaced = replace_runs(self._database, cursor, runs, (), excuses)
            self._on_results([replace(each, rescored=True) for each in replaced.changes])
        return len(runs)
