"""Taking the text of deleted turns out of the later turns that hold a copy."""

from collections.abc import Collection, Iterator

from tracejury.scoring._report import evidence_holders
from tracejury.store._database import Database
from tracejury.store._replace import replace_runs
from tracejury.store._run_rows import RunRows, read_report, run_rows
from tracejury.store._statements import AMONG, Cursor
from tracejury.store._trajectories import stored_trajectories
from tracejury.store._turns import Place, later_turns
from tracejury.trajectory import Step

_RUNS_AT_ONCE = 16


def forget(
    database: Database, cursor: Cursor, traces: Collection[str], places: Collection[Place]
) -> None:
    ids = [turn.run_id for turn in later_turns(cursor, places)]
    for start in range(0, len(ids), _RUNS_AT_ONCE):
        runs = list(_without(cursor, ids[start : start + _RUNS_AT_ONCE], traces))
        replace_runs(database, cursor, runs, (), {})


def _without(cursor: Cursor, ids: list[str], traces: Collection[str]) -> Iterator[RunRows]:
    """An empty step keeps each place, since evidence counts a history's steps."""
    query = f"SELECT run_id, report, saved_after, final FROM _store.runs WHERE run_id {AMONG}"
    stored = {run_id: rest for run_id, *rest in cursor.execute(query, [ids]).fetchall()}
    for run in stored_trajectories(cursor, f"run_id {AMONG}", [ids]):
        if gone := {at for at, step in enumerate(run.history) if step.trace_id in traces}:
            text, saved_after, final = stored[run.run_id]
            report = read_report({"report": text})
            for at in gone:
                run.history[at] = Step(kind=run.history[at].kind)
            for holder in evidence_holders(report):
                holder.evidence = [e for e in holder.evidence if e.history_step not in gone]
            rows = run_rows(run, report, final=final)
            rows.run["saved_after"] = saved_after
            yield rows
