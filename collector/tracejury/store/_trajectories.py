"""Reading runs back, from their rows in two tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tracejury.store._fetching import chunks, rows_at
from tracejury.store._run_rows import STEP_TEXT, read_trajectory
from tracejury.store._schema import RUN_TIME
from tracejury.store._statements import AMONG, Cursor, column
from tracejury.trajectory import Trajectory

RUN_ORDER = f"ORDER BY {RUN_TIME}, run_id"


def stored_trajectories(
    cursor: Cursor, condition: str, parameters: list[Any], *, history: bool = True
) -> Iterator[Trajectory]:
    documents = "trajectory, history" if history else "trajectory"
    choice = f"{condition} {RUN_ORDER}"
    for runs in chunks(cursor, "runs", f"run_id, {documents}", choice, parameters):
        located = f"SELECT rowid FROM _store.steps WHERE run_id {AMONG} ORDER BY step"
        ids = column(cursor, located, [run["run_id"] for run in runs])
        steps = defaultdict(list)
        for step in rows_at(cursor, "steps", ", ".join(("run_id", *STEP_TEXT)), ids):
            steps[step["run_id"]].append(step)
        yield from (read_trajectory(run, steps[run["run_id"]]) for run in runs)
