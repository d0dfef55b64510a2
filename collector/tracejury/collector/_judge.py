"""The jobs of scoring. They touch no database, so they can run in any process."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._plan import DEFAULT_PLAN, Plan
from tracejury.scoring import Report
from tracejury.scoring._masker import Masker
from tracejury.store._groups import MOST_TRACES
from tracejury.store._run_rows import RunRows, digest, run_rows
from tracejury.store._tasks import NO_ACTIVITY, Outcome, Revision, Stored, Task
from tracejury.store._turns import place_of
from tracejury.trajectory import TracejuryError, Trajectory, rebuild
from tracejury.trajectory._ties import Ties, ties_of


@dataclass(frozen=True, slots=True)
class Brief:
    """What every job is told."""

    plan: Plan = DEFAULT_PLAN
    history: bool = True
    masker: Masker | None = None

    def masked(self, run: Trajectory) -> Trajectory:
        """What was stored before masking was turned on must reach no prompt either."""
        return self.masker.run(run) if self.masker else run


def tie(_: Brief, stored: Stored) -> Ties:
    return ties_of(stored.telemetry())


def score(brief: Brief, task: Task, stored: Stored) -> Outcome | list[Trajectory]:
    """Runs that are turns of a conversation come back unjudged, to be given its earlier turns."""
    runs = _runs_of(task, stored)
    return runs if brief.history and any(map(place_of, runs)) else judge(brief, task, runs)


def judge(brief: Brief, task: Task, runs: Sequence[Trajectory]) -> Outcome:
    housed = {trace for run in runs for trace in run.trace_ids}
    outcome = Outcome(task, passed_over=dict.fromkeys(set(task.trace_ids) - housed, NO_ACTIVITY))
    stored = {run.run_id: run for run in task.stored}
    for run in map(brief.masked, runs):
        final = run.complete or task.settled
        outcome.growing |= not final
        before = stored.get(run.run_id)
        if before and (
            before.outranks(task) or (before.final >= final and before.digest == digest(run))
        ):
            outcome.unchanged.add(run.run_id)
        else:
            report = carry_out(brief.plan, run)
            rows = run_rows(run, report, final=final)
            outcome.runs.append(rows)
            if fault := _fault(report):
                _mark_failed(outcome, rows, fault)
    return outcome


def give_up(brief: Brief, task: Task, stored: Stored, reason: str) -> Outcome:
    """Its runs are kept as incomplete: one that is missing from a list can pass for none at all."""
    outcome = failed(task, reason)
    runs = map(brief.masked, _runs_of(task, stored))
    outcome.runs = [run_rows(run, _blank(run, reason)) for run in runs]
    for rows in outcome.runs:
        _mark_failed(outcome, rows, reason)
    return outcome


def failed(task: Task, reason: str) -> Outcome:
    return Outcome(task, passed_over=dict.fromkeys(task.trace_ids, ("failed", reason)))


def without_runs(task: Task) -> Outcome:
    return Outcome(task, passed_over=dict.fromkeys(task.trace_ids, NO_ACTIVITY))


def report_on(brief: Brief, run: Trajectory) -> Report:
    """Only a whole one may take the place of a stored report."""
    report = carry_out(brief.plan, run)
    if fault := _fault(report):
        raise TracejuryError(fault)
    return report


def judge_again(brief: Brief, run: Trajectory) -> Revision:
    masked = brief.masked(run)
    return Revision(digest(run), run_rows(masked, report_on(brief, masked)))


def _fault(report: Report) -> str | None:
    failed = ((name, each) for name, each in report.metrics.items() if each.status == "error")
    return next((f"{name}: {each.reason}" for name, each in failed), None)


def _mark_failed(outcome: Outcome, rows: RunRows, reason: str) -> None:
    outcome.passed_over |= dict.fromkeys(rows.trace_ids, ("failed", reason))
    rows.run["digest"] = ""  # So that it never passes for unchanged, and is tried again.


def _blank(run: Trajectory, reason: str) -> Report:
    return Report(run_id=run.run_id, verdict="incomplete", reasons=[f"Not scored: {reason}."])


def _runs_of(task: Task, stored: Stored) -> list[Trajectory]:
    """Without the earlier turns of their conversations, which lie in other traces."""
    runs = rebuild(stored.telemetry(), settled=task.settled, history=False)
    for run in runs if task.cut else ():
        run.complete = False
        run.gaps.append(f"it is tied to over {MOST_TRACES:,} traces, which is too many to join")
    return runs
