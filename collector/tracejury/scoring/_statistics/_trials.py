"""What repeated trials of a task say about trying it k times."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import comb

from pydantic import BaseModel

from tracejury.scoring._results import Result
from tracejury.scoring._statistics._intervals import Estimate, clustered_rate, wilson_interval

Tasks = dict[str | int, list[Result]]
Tally = tuple[int, int]
"""A task's passes, and its trials."""

_USUAL_K = (*range(1, 11), 20, 50, 100)


def by_task(results: Iterable[Result], first_number: int = 0) -> Tasks:
    """A run that names no task counts as a task of its own, under a number."""
    tasks: Tasks = {}
    for number, result in enumerate(results, first_number):
        tasks.setdefault(number if result.task_id is None else result.task_id, []).append(result)
    return tasks


def tally(trials: Sequence[Result]) -> Tally:
    return sum(trial.passed for trial in trials), len(trials)


def pass_at_k(passed: int, trials: int, k: int) -> float:
    """The unbiased estimate of the chance that at least one of k trials of a task passes."""
    return 1 - pass_hat_k(trials - passed, trials, k)


@lru_cache(maxsize=4096)
def pass_hat_k(passed: int, trials: int, k: int) -> float:
    """The unbiased estimate of pass^k, the chance that all of k trials of a task pass."""
    if not 0 <= passed <= trials:
        raise ValueError(f"the passes must be from 0 to the number of trials, {trials}")
    if not 1 <= k <= trials:
        raise ValueError(f"k must be from 1 to the number of trials, {trials}")
    return comb(passed, k) / comb(trials, k)


class Tries(BaseModel):
    k: int
    tasks: int
    """Those with at least k trials. The others say nothing about k."""
    pass_at_k: Estimate
    pass_hat_k: Estimate


def tries(tallies: Sequence[Tally]) -> list[Tries]:
    """Up to the number of trials that half of the tasks reach. Each task counts once."""
    most = sorted(trials for _, trials in tallies)[len(tallies) // 2]
    rows = []
    for k in [*(k for k in _USUAL_K if k < most), most]:
        able = [each for each in tallies if each[1] >= k]
        any_passes = _over_tasks(pass_at_k, able, k, lambda rate, k: 1 - (1 - rate) ** k)
        all_pass = _over_tasks(pass_hat_k, able, k, pow)
        rows.append(Tries(k=k, tasks=len(able), pass_at_k=any_passes, pass_hat_k=all_pass))
    return rows


def _over_tasks(
    estimator: Callable[[int, int, int], float],
    tallies: Sequence[Tally],
    k: int,
    of_rate: Callable[[float, int], float],
) -> Estimate:
    shares = [estimator(passed, trials, k) for passed, trials in tallies]
    if len(shares) > 1:
        return clustered_rate(shares, [1] * len(shares), sum(trials for _, trials in tallies))
    low, high = (of_rate(rate, k) for rate in wilson_interval(*tallies[0]))
    return Estimate(value=shares[0], low=min(low, shares[0]), high=max(high, shares[0]))
