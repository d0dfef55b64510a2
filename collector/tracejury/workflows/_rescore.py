"""Applying today's scorers to stored runs."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from tracejury.collector import Connection
from tracejury.collector._crew import Crew, Failure
from tracejury.collector._direct import Direct
from tracejury.collector._judge import Brief, report_on
from tracejury.collector._workers import make_crew
from tracejury.evaluator._plan import Plan
from tracejury.store import Selection
from tracejury.trajectory import TracejuryError
from tracejury.workflows._stored import failed_traces

_RUNS_AT_ONCE = 128
_POLL = 0.25
_FAILED_RUNS = """SELECT run_id, reason FROM runs JOIN unscored ON trace_id = trace_ids[1]
                  WHERE state = 'failed'"""

Advance = Callable[[float], None]
"""Called for each run, with its share of the work."""


@dataclass(slots=True)
class Rescored:
    runs: int = 0
    retried_traces: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each run or trace could not be scored. A run keeps its old report."""


def rescore_there(store: Connection, selection: Selection, advance: Advance) -> Rescored:
    """By the collector's own scorers. The work is kept in the store, so it outlasts this wait."""
    ids = set(_require_runs(store, selection))
    queued = store._queue_for_rescoring(selection, runs=True)
    left = queued.runs
    while left:
        time.sleep(_POLL)
        status = store._status()
        if status.collector and (reason := status.collector.held_up):
            raise TracejuryError(f"the collector is held up, and the runs stay queued: {reason}")
        now_left = min(status.store.to_rescore, left)
        for _ in range(left - now_left):
            advance(1 / queued.runs)
        left = now_left
    failed = store.sql(_FAILED_RUNS).to_pylist()
    failures = {row["run_id"]: row["reason"] for row in failed if row["run_id"] in ids}
    return Rescored(queued.runs - len(failures), queued.traces, failures)


def rescore_here(
    store: Connection, selection: Selection, plan: Plan, workers: int, advance: Advance
) -> Rescored:
    """A run that changes meanwhile is left to whoever scored the change."""
    # A budget for this command is counted in one process.
    is_budgeted = plan.llm is not None and plan.llm.allowance is not None
    with closing(make_crew(Brief(plan), 0 if is_budgeted else workers, None)) as crew:
        ids = _require_runs(store, selection)
        rescored = Rescored()
        for start in range(0, len(ids), _RUNS_AT_ONCE):
            some = ids[start : start + _RUNS_AT_ONCE]
            _rescore(store, crew, some, rescored, lambda: advance(1 / len(ids)))
        rescored.retried_traces = store._queue_for_rescoring(selection, runs=False).traces
        if isinstance(store, Direct) and selection == Selection():
            store.score_with(crew, math.inf)
            rescored.failures = failed_traces(store) | rescored.failures
    return rescored


def _rescore(
    store: Connection, crew: Crew, ids: list[str], rescored: Rescored, advance: Callable[[], None]
) -> None:
    runs = [run for run in store.trajectories(Selection(ids)) if run.run_id in ids]
    with closing(crew.do(report_on, [(run,) for run in runs])) as batches:
        for done in batches:
            results = []
            for index, report in done:
                advance()
                if isinstance(report, Failure):
                    rescored.failures[runs[index].run_id] = report.reason
                else:
                    results.append((runs[index], report))
            rescored.runs += store._revise(results) if results else 0


def _require_runs(store: Connection, selection: Selection) -> list[str]:
    ids = store._run_ids(selection)
    if not ids and selection != Selection():
        raise TracejuryError("no stored run matches")
    return ids
