"""Two sets of results, and one decision: better, worse, or too few runs to tell."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil, exp, fsum, sqrt
from statistics import NormalDist, fmean
from typing import Literal

from pydantic import BaseModel

from tracejury.scoring._results import Result, ResultLike, as_result, other_rules
from tracejury.scoring._statistics._change import Change, Contrast, log_ways
from tracejury.scoring._statistics._design import ENOUGH_TASKS, Design, Measure, design_of
from tracejury.scoring._statistics._intervals import ALPHA
from tracejury.scoring._statistics._trials import Tasks, by_task, tally
from tracejury.trajectory import TracejuryError

Decision = Literal["better", "worse", "too few runs to tell"]
_NORMAL = NormalDist()
_POWER = 0.8
_TASK_ALPHA = ALPHA / 20
_MOST_GROWTH = 50
"""A change that would take more than this many times the runs is not worth an estimate."""


class Side(BaseModel):
    runs: int
    tasks: int
    passed: int
    incomplete: int


class TaskChange(BaseModel):
    task_id: str
    passed_before: int
    trials_before: int
    passed_after: int
    trials_after: int
    failed_run: str | None
    """The first that did not pass, on the side where the task does worse."""


class Comparison(BaseModel):
    format_version: Literal[1] = 1
    decision: Decision
    decided_by: list[str]
    """Of `pass_rate`, `score` and single `tasks`, those that moved by more than chance."""
    paired: bool
    clustered: bool
    shared_tasks: int
    before: Side
    after: Side
    pass_rate: Change
    score: Change | None
    metrics: dict[str, Change]
    """These explain, and never decide."""
    broken_tasks: list[TaskChange]
    """Their pass rate fell by a half or more."""
    mended_tasks: list[TaskChange]
    more_runs: int | None
    """Where it is too few: about how many more on each side would show the change, if real."""
    notes: list[str]


def compare(before: Iterable[ResultLike], after: Iterable[ResultLike]) -> Comparison:
    """Two samples of one agent are called different about one time in twenty."""
    old, new = list(map(as_result, before)), list(map(as_result, after))
    if not (old and new):
        raise TracejuryError(f"there are no results {'after' if old else 'before'} to compare")
    old_tasks, new_tasks = by_task(old), by_task(new, len(old))
    design = design_of(old_tasks, new_tasks)
    passing, scoring = Contrast(design, design.strata(_passed)), _contrast(design, _score)
    deciding = {"pass_rate": passing} | ({"score": scoring} if scoring else {})
    deviations = {name: contrast.deviations() for name, contrast in deciding.items()}
    if design.clustered and not design.paired:
        # A few single trials can agree by chance, so the change must show among the runs too.
        for name, measure in (("pass_rate", _passed), ("score", _score)):
            if among_runs := _contrast(design.unclustered(), measure):
                deviations[name] = min(deviations[name], among_runs.deviations())
    bar = _bar(design, list(deviations.values()))
    moved = [name for name in deciding if deviations[name] > bar and deciding[name].could_be_told()]
    fell = [name for name in moved if deciding[name].difference < 0]
    # Scores also rise when the hard runs crash and get none.
    rose = [*moved] if passing.difference >= 0 else []
    names = dict.fromkeys(name for run in new for name in run.metrics)
    metrics = {name: _contrast(design, _metric(name)) for name in names}
    shared = sorted(map(str, old_tasks.keys() & new_tasks.keys()))
    broken, mended = (list(_flips(shared, old_tasks, new_tasks, way)) for way in (-1, 1))
    if not moved and passing.difference:
        # Few tasks among many do not show across tasks, however sure each one's change is.
        flips, way = (broken, fell) if passing.difference < 0 else (mended, rose)
        way += ["tasks"] * any(_chance(each) * len(shared) < _TASK_ALPHA for each in flips)
    return Comparison(
        decision="worse" if fell else "better" if rose else "too few runs to tell",
        decided_by=fell or rose,
        paired=design.paired,
        clustered=design.clustered,
        shared_tasks=len(shared),
        before=_side(old, old_tasks),
        after=_side(new, new_tasks),
        pass_rate=passing.change_of_rate(),
        score=scoring.change(100) if scoring else None,
        metrics={name: contrast.change(1) for name, contrast in metrics.items() if contrast},
        broken_tasks=broken,
        mended_tasks=mended,
        more_runs=None
        if moved or fell or rose
        else _more_runs(design, max(deviations.values()), bar),
        notes=other_rules(old + new) + list(_notes(design, old_tasks, new_tasks)),
    )


def _passed(run: Result) -> float:
    return float(run.passed)


def _score(run: Result) -> float | None:
    return run.score


def _metric(name: str) -> Measure:
    return lambda run: run.metrics.get(name)


def _contrast(design: Design, measure: Measure) -> Contrast | None:
    strata = design.strata(measure)
    return Contrast(design, strata) if strata else None


def _bar(design: Design, deviations: Sequence[float]) -> float:
    """The deviations that chance passes one time in twenty, in pass rate and score together.

    The more closely the two move together, the nearer they are to being one look at the data.
    """
    looks = 1 + sqrt(1 - _squared_correlation(design)) if len(deviations) > 1 else 1
    return _NORMAL.inv_cdf((1 + (1 - ALPHA) ** (1 / looks)) / 2)


def _squared_correlation(design: Design) -> float:
    """Of passing and score, within strata. It is 1 where only one of them varies."""
    passes = _residuals(design, lambda run: None if run.score is None else _passed(run))
    scores = _residuals(design, _score)
    # Runs with no score move the pass rate alone, which loosens the tie.
    spreads = fsum(p**2 for p in _residuals(design, _passed)) * fsum(s**2 for s in scores)
    together = fsum(p * s for p, s in zip(passes, scores, strict=True))
    return min(1, together**2 / spreads) if spreads else 1


def _residuals(design: Design, measure: Measure) -> list[float]:
    pooled = (stratum.before + stratum.after for stratum in design.strata(measure))
    return [value - mean for values in pooled for mean in [fmean(values)] for value in values]


def _more_runs(design: Design, deviations: float, bar: float) -> int | None:
    wanted = (bar + _NORMAL.inv_cdf(_POWER)) ** 2
    if wanted > _MOST_GROWTH * deviations**2:
        return None
    runs = min(sum(len(unit) for group in design.groups for unit in group[i]) for i in (0, 1))
    return ceil(runs * max(0.5, wanted / deviations**2 - 1))


def _side(runs: Sequence[Result], tasks: Tasks) -> Side:
    incomplete = sum(run.verdict == "incomplete" for run in runs)
    return Side(runs=len(runs), tasks=len(tasks), passed=tally(runs)[0], incomplete=incomplete)


def _flips(shared: Sequence[str], old: Tasks, new: Tasks, way: int) -> Iterator[TaskChange]:
    for task in shared:
        (was, of_before), (now, of_after) = tally(old[task]), tally(new[task])
        if 2 * way * (now * of_before - was * of_after) >= of_before * of_after:
            poorer = new[task] if way < 0 else old[task]
            yield TaskChange(
                task_id=task,
                passed_before=was,
                trials_before=of_before,
                passed_after=now,
                trials_after=of_after,
                failed_run=next(run.run_id for run in poorer if not run.passed),
            )


def _chance(task: TaskChange) -> float:
    """Fisher's exact test, on the side to which the task moved."""
    passes, trials = task.passed_before + task.passed_after, task.trials_before + task.trials_after
    sides = (task.passed_before, task.trials_before), (task.passed_after, task.trials_after)
    seen, size = min(sides, key=lambda side: side[0] / side[1])
    fewest = max(0, passes - trials + size)
    ways = (
        log_ways(n, size - n) + log_ways(passes - n, trials - size - passes + n)
        for n in range(fewest, seen + 1)
    )
    return fsum(exp(each - log_ways(passes, trials - passes)) for each in ways)


def _notes(design: Design, old: Tasks, new: Tasks) -> Iterator[str]:
    if not design.paired:
        if any(isinstance(task, str) for task in (*old, *new)):
            yield "Few tasks or none are on both sides, so a change of tasks can pass for a change."
        return
    for when, side, other in (("before", old, new), ("after", new, old)):
        alone = [run for task, runs in side.items() if task not in other for run in runs]
        if alone:
            yield (
                f"Left out, since their tasks ran only {when}: {len(alone):,} of the runs, "
                f"of which {tally(alone)[0]:,} passed."
            )
    if not design.clustered:
        yield f"With fewer than {ENOUGH_TASKS} tasks, this says nothing of other tasks."
