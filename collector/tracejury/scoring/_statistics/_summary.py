"""Many results in a few figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from statistics import fmean
from typing import Literal, get_args

from pydantic import BaseModel

from tracejury.scoring._report import Verdict
from tracejury.scoring._results import Result, ResultLike, as_result, other_rules
from tracejury.scoring._statistics._intervals import (
    Estimate,
    clustered_mean,
    clustered_rate,
    wilson,
)
from tracejury.scoring._statistics._trials import Tries, by_task, tally, tries
from tracejury.trajectory import TracejuryError

Reliability = Literal["RELIABLE", "FLAKY", "UNRELIABLE"]
_CONSISTENT = 0.9


class RepeatedTask(BaseModel):
    task_id: str
    trials: int
    passed: int
    pass_rate: Estimate
    mean_score: float | None
    consistency: float | None
    """1 less the standard deviation of its scores over 100."""
    reliability: Reliability
    failed_run: str | None
    """The first that did not pass."""


class Summary(BaseModel):
    format_version: Literal[1] = 1
    runs: int
    tasks: int
    verdicts: dict[Verdict, int]
    pass_rate: Estimate
    """Of all runs, the incomplete too. Only the verdict `pass` is a pass."""
    interval: Literal["wilson", "clustered by task"]
    mean_score: Estimate | None
    consistency: float | None
    """The mean over the repeated tasks."""
    tries: list[Tries]
    repeated_tasks: list[RepeatedTask]
    flaky_tasks: list[str]
    notes: list[str]


def summarise(results: Iterable[ResultLike]) -> Summary:
    """The figures of reports, or of labels such as `{"task_id": "refund", "passed": True}`."""
    runs = list(map(as_result, results))
    if not runs:
        raise TracejuryError("there are no results to summarise")
    tasks = by_task(runs)
    tallies = list(map(tally, tasks.values()))
    scores = list(filter(None, map(_scores, tasks.values())))
    names = sorted(str(name) for name, trials in tasks.items() if len(trials) > 1)
    repeated = [_repeated(name, tasks[name]) for name in names]
    consistencies = [task.consistency for task in repeated if task.consistency is not None]
    verdicts = Counter(run.verdict for run in runs)
    return Summary(
        runs=len(runs),
        tasks=len(tasks),
        verdicts={verdict: verdicts[verdict] for verdict in get_args(Verdict)},
        pass_rate=clustered_rate([p / n for p, n in tallies], [n for _, n in tallies], len(runs)),
        interval="clustered by task" if 1 < len(tasks) < len(runs) else "wilson",
        mean_score=clustered_mean(scores, 100) if scores else None,
        consistency=fmean(consistencies) if consistencies else None,
        tries=tries(tallies),
        repeated_tasks=repeated,
        flaky_tasks=[task.task_id for task in repeated if task.reliability == "FLAKY"],
        notes=_notes(runs, len(tasks)),
    )


def _scores(trials: Iterable[Result]) -> list[float]:
    return [trial.score for trial in trials if trial.score is not None]


def _repeated(name: str, trials: Sequence[Result]) -> RepeatedTask:
    passed, count = tally(trials)
    scores = _scores(trials)
    mean = fmean(scores) if scores else None
    consistency = None
    if mean is not None and len(scores) > 1:
        consistency = 1 - sqrt(fsum((s - mean) ** 2 for s in scores) / (len(scores) - 1)) / 100
    steady = passed == count and (consistency is None or consistency >= _CONSISTENT)
    return RepeatedTask(
        task_id=name,
        trials=count,
        passed=passed,
        pass_rate=wilson(passed / count, count),
        mean_score=mean,
        consistency=consistency,
        reliability="RELIABLE" if steady else "FLAKY" if passed else "UNRELIABLE",
        failed_run=next((trial.run_id for trial in trials if not trial.passed), None),
    )


def _notes(runs: Sequence[Result], tasks: int) -> list[str]:
    notes = other_rules(runs)
    if 0 < (scored := len(_scores(runs))) < len(runs):
        notes.append(f"The mean score is of the {scored:,} of {len(runs):,} runs that have one.")
    if len(runs) > 1 and (unnamed := sum(run.task_id is None for run in runs)):
        notes.append(f"Runs with no task_id count as a task each: {unnamed:,}.")
    if tasks == 1 < len(runs):
        notes.append("The intervals hold for this one task only.")
    return notes
