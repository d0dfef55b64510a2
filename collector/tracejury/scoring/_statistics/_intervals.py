"""95% intervals for rates and means, over runs that may share their tasks."""

from collections.abc import Sequence
from math import expm1, fsum, sqrt
from statistics import NormalDist, fmean
from typing import Self

from pydantic import BaseModel

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


class Estimate(BaseModel):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, reach: float, least: float, most: float) -> Self:
        return cls(value=value, low=max(least, value - reach), high=min(most, value + reach))


def wilson_interval(passed: int, runs: int) -> tuple[float, float]:
    """The 95% interval of a rate over independent runs."""
    if runs < 1:
        raise ValueError("a rate needs at least one run")
    if not 0 <= passed <= runs:
        raise ValueError(f"the passes must be from 0 to the number of runs, {runs}")
    estimate = wilson(passed / runs, runs)
    return estimate.low, estimate.high


def wilson(share: float, size: float) -> Estimate:
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        value=share,
        low=max(0, centre - reach) if share > 0 else 0,
        high=min(1, centre + reach) if share < 1 else 1,
    )


def student(freedom: float) -> float:
    """Student's t at 97.5%, by Wallace's formula. Its error widens: 1% at 3 degrees of freedom."""
    return sqrt(freedom * expm1((Z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))


def clustered_rate(shares: Sequence[float], weights: Sequence[float], runs: int) -> Estimate:
    """The weighted mean of tasks' shares, with Wilson's interval on an effective sample size.

    That size lies between the number of tasks, where a task's trials always agree, and the number
    of runs, where the task makes no difference.
    """
    tasks, share = len(shares), fmean(shares, weights)
    if tasks in (1, runs):
        return wilson(share, runs)
    squares = fsum(weight**2 for weight in weights)
    spread = fsum((w * (s - share)) ** 2 for s, w in zip(shares, weights, strict=True))
    # As if one more task had gone wholly the rarer way: few tasks, or few failures, prove little.
    doubt = max(share, 1 - share) ** 2 * squares / tasks
    gain = (squares * share * (1 - share) + doubt) / (spread * tasks / (tasks - 1) + doubt)
    return wilson(share, min(runs, max(1, gain) * fsum(weights) ** 2 / squares))


def clustered_mean(tasks: Sequence[Sequence[float]], most: float) -> Estimate:
    """The mean of values from 0 to `most`. The interval of a single task is about that task."""
    values = [value for task in tasks for value in task]
    groups = tasks if len(tasks) > 1 else [[value] for value in values]
    mean, count = fmean(values), len(groups)
    if count == 1:
        return Estimate(value=mean, low=0, high=most)
    spread = fsum((fsum(group) - mean * len(group)) ** 2 for group in groups)
    error = sqrt(spread * count / (count - 1)) / len(values)
    return Estimate.around(mean, student(count - 1) * error, 0, most)
