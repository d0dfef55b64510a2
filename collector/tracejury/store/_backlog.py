"""The work that is still to do, kept in the file so that a restart loses none.

A trace that gains a span is queued, tied to its fellows, and then scored with them. Spans carry
the number of their arrival, so queueing can wait, and a sender's commit writes one table only.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from tracejury.store._database import Database
from tracejury.store._groups import regroup
from tracejury.store._replace import Change, replace_runs
from tracejury.store._run_rows import RunRows
from tracejury.store._statements import AMONG, Cursor, change, column
from tracejury.store._tasks import Outcome, Task, gather, runs_by_trace
from tracejury.store._turns import Place, later_turns
from tracejury.trajectory._ties import Ties


class Backlog:
    """One scorer at a time takes tasks from it."""

    def __init__(self, database: Database, on_results: Callable[[list[Change]], None]) -> None:
        self._database = database
        self._on_results = on_results
        self._taken: set[str] = set()
        """The traces of the tasks that are out, and whose outcomes are still wanted."""
        with database.reading() as cursor:
            [(queued, last)] = cursor.execute(
                """SELECT queued, greatest(queued, (SELECT max(arrival) FROM _store.spans),
                                                   (SELECT max(arrival) FROM _store.logs))
                   FROM _store.progress"""
            ).fetchall()
        self._queued: int = queued
        self.last_arrival: int = last

    def take_up(self) -> None:
        """Queue the traces of new arrivals."""
        if self._queued < self.last_arrival:
            with self._database.writing() as cursor:
                last = self.last_arrival
                self.take_up_within(cursor)
            self._queued = last

    def take_up_within(self, cursor: Cursor) -> None:
        """In order of start: scoring earlier turns first saves scoring the later ones twice."""
        [queued] = column(cursor, "SELECT queued FROM _store.progress")
        if queued == self.last_arrival:
            return
        cursor.execute(
            f"""INSERT INTO _store.pending
                SELECT trace_id, arrival, row_number() OVER (ORDER BY arrival, start_ns, trace_id),
                       received_at, settled, false
                FROM _store.arrivals WHERE arrival > {queued};
                INSERT INTO _store.untied
                SELECT trace_id, arrival, position FROM _store.pending WHERE arrival > {queued};
                UPDATE _store.progress SET queued = {self.last_arrival}"""
        ).fetchall()

    def withdraw(self, trace_ids: Collection[str] | None) -> None:
        """Ignore what becomes of these traces' tasks, or of all that are out. They stay queued."""
        self._taken = set() if trace_ids is None else self._taken.difference(trace_ids)

    def excuse(self, cursor: Cursor, trace_ids: Collection[str]) -> None:
        """Strike off traces that came from a file and have been scored by whoever read it."""
        statement = f"DELETE FROM _store.pending WHERE settled IS NOT false AND trace_id {AMONG}"
        change(cursor, statement, list(trace_ids))

    def count(self, up_to: int) -> int:
        """How many traces have work left from arrivals up to this one."""
        with self._database.reading() as cursor:
            [(count,)] = cursor.execute(
                "SELECT count(DISTINCT trace_id) FROM _store.waiting WHERE arrival <= ?", [up_to]
            ).fetchall()
        return int(count)

    def untied(self, limit: int) -> dict[str, int]:
        """Traces whose ties may have changed, oldest first, each with its last arrival."""
        with self._database.reading() as cursor:
            rows = cursor.execute(
                """SELECT trace_id, max(arrival) FROM _store.untied GROUP BY trace_id
                   ORDER BY min((arrival, position)) LIMIT ?""",
                [limit],
            ).fetchall()
        return dict(rows)

    def tie(self, ties: Mapping[str, Ties], arrivals: Mapping[str, int]) -> None:
        """Group the traces by the ties that they had at those arrivals."""
        with self._database.writing() as cursor:
            # Some may have been deleted meanwhile.
            query = f"SELECT DISTINCT trace_id FROM _store.untied WHERE trace_id {AMONG}"
            left = set(column(cursor, query, list(ties)))
            cut = regroup(self._database, cursor, {t: own for t, own in ties.items() if t in left})
            self.queue_again(cursor, cut, min(arrivals.values()))
            change(
                cursor,
                """DELETE FROM _store.untied
                   USING (SELECT unnest(?::VARCHAR[]) AS trace_id, unnest(?::BIGINT[]) AS arrival) s
                   WHERE untied.trace_id = s.trace_id AND untied.arrival <= s.arrival""",
                list(arrivals),
                list(arrivals.values()),
            )

    def due(self, quiet_before: float, limit: int) -> list[Task]:
        """Tied traces with spans not yet looked at, or none since `quiet_before`; oldest first."""
        # As a writer, so that no deletion falls between reading the tasks and noting them as out.
        with self._database.writing() as cursor:
            [(tied,)] = cursor.execute(
                "SELECT coalesce(min(arrival) - 1, ?) FROM _store.untied", [2**62]
            ).fetchall()
            traces = cursor.execute(
                """SELECT trace_id FROM _store.pending WHERE arrival <= ? GROUP BY trace_id
                   HAVING NOT bool_and(examined) OR max(received_at) < ?
                   ORDER BY min((arrival, position)) FILTER (NOT examined) NULLS FIRST, trace_id
                   LIMIT ?""",
                [tied, quiet_before, limit],
            ).fetchall()
            if not traces:
                return []
            tasks = gather(cursor, [trace for (trace,) in traces])
            task_of = {trace: task for task in tasks for trace in task.trace_ids}
            states = cursor.execute(
                f"""SELECT trace_id, max(arrival), max(received_at), arg_max(settled, arrival)
                    FROM _store.pending WHERE trace_id {AMONG} GROUP BY trace_id""",
                [list(task_of)],
            ).fetchall()
            self._taken = set(task_of)
        for trace, arrival, received_at, settled in states:
            task = task_of[trace]
            task.arrival = max(task.arrival, min(arrival, tied))
            task.received_at = max(task.received_at, received_at)
            task.settled &= settled is not False or received_at < quiet_before
        return tasks

    def finish(self, outcomes: Sequence[Outcome], *, history: bool = True) -> None:
        """Replace the traces' runs and strike off the work, in one transaction.

        With `history`, the later turns that draw on a changed run are queued again.
        """
        with self._database.writing() as cursor:
            outcomes = [each for each in outcomes if self._taken.issuperset(each.task.trace_ids)]
            if not outcomes:
                return
            excuses = {t: each.passed_over.get(t) for each in outcomes for t in each.task.trace_ids}
            # Read again, since a result may have been saved while we were scoring.
            stored = runs_by_trace(cursor, list(excuses))
            stale: set[str] = set()
            fresh: list[RunRows] = []
            for outcome in outcomes:
                old = [run for trace in outcome.task.trace_ids for run in stored[trace]]
                kept = outcome.unchanged | {run.run_id for run in old if run.outranks(outcome.task)}
                stale |= {run.run_id for run in old} - kept
                fresh += [run for run in outcome.runs if run.run_id not in kept]
            replaced = replace_runs(self._database, cursor, fresh, stale, excuses)
            _strike_off(cursor, outcomes)
            if history:
                arrival = min(outcome.task.arrival for outcome in outcomes)
                self.queue_later_turns(cursor, replaced.places, arrival, but=excuses)
            self._on_results(replaced.changes)

    def queue_later_turns(
        self, cursor: Cursor, changed: Collection[Place], arrival: int, but: Collection[str] = ()
    ) -> list[str]:
        """Those that we scored. Gives a trace of each."""
        ours = (turn for turn in later_turns(cursor, changed) if not turn.was_saved)
        traces = [turn.first_trace for turn in ours if turn.first_trace not in but]
        self.queue_again(cursor, traces, arrival)
        return traces

    def queue_again(self, cursor: Cursor, trace_ids: Sequence[str], arrival: int) -> None:
        """It goes under the arrival that caused it, so whoever waits for that waits for this."""
        state = {"arrival": arrival, "position": 0, "received_at": 0.0, "examined": False}
        self._database.insert(cursor, "pending", [{"trace_id": t, **state} for t in trace_ids])


def _strike_off(cursor: Cursor, outcomes: Sequence[Outcome]) -> None:
    """Spans that came while we were scoring have later arrivals, and stay queued."""
    seen = """(SELECT unnest(?::VARCHAR[]) AS trace_id, unnest(?::BIGINT[]) AS arrival,
                      unnest(?::DOUBLE[]) AS received_at) AS seen
              WHERE pending.trace_id = seen.trace_id AND pending.arrival <= seen.arrival"""
    # The traces of a task go quiet together.
    wait = "UPDATE _store.pending SET examined = true, received_at = seen.received_at FROM"
    for growing, statement in ((False, "DELETE FROM _store.pending USING"), (True, wait)):
        tasks = [outcome.task for outcome in outcomes if outcome.growing is growing]
        if rows := [(t, task.arrival, task.received_at) for task in tasks for t in task.trace_ids]:
            change(cursor, f"{statement} {seen}", *map(list, zip(*rows, strict=True)))
