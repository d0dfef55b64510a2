"""How closely two series agree, with 95% intervals over runs that may share their tasks.

A standard error comes from each run's influence on the statistic, summed within its task. So
nothing is drawn at random, and the cost is that of a sort.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import atanh, fsum, sqrt, tanh
from statistics import correlation, fmean

from tracejury.scoring._statistics._intervals import (
    Estimate,
    Z,
    clustered_mean,
    clustered_rate,
    student,
    wilson,
)

Tasks = Sequence[int]
"""The task of each run."""

_ROUNDING = 1e-12


class UndefinedError(Exception):
    """Says why these runs give a statistic no value."""


def _by_task(values: Iterable[float], tasks: Tasks) -> list[list[float]]:
    groups: dict[int, list[float]] = {}
    for task, value in zip(tasks, values, strict=True):
        groups.setdefault(task, []).append(value)
    return list(groups.values())


def rate(hits: Sequence[bool], tasks: Tasks) -> Estimate:
    groups = _by_task(hits, tasks)
    found = clustered_rate([sum(g) / len(g) for g in groups], list(map(len, groups)), len(hits))
    return found.model_copy(update={"value": sum(hits) / len(hits)})


def mean(values: Sequence[float], tasks: Tasks, least: float, most: float) -> Estimate:
    groups = _by_task((value - least for value in values), tasks)
    found, value = clustered_mean(groups, most - least), fmean(values)
    reach = max(found.high - found.value, found.value - found.low)
    if reach < _ROUNDING:
        # That no run differed does not show that none can.
        reach = wilson(0, len(groups)).high * most
    return Estimate.around(value, reach, least, most)


def _variance(influences: Iterable[float], tasks: Tasks) -> tuple[float, int]:
    """Of a statistic, widened as Student's t is; and the number of tasks."""
    sums = list(map(fsum, _by_task(influences, tasks)))
    count = len(sums)
    widening = (student(count - 1) / Z) ** 2 * count / (count - 1)
    return widening * fsum(each * each for each in sums) / len(tasks) ** 2, count


def _as_a_rate(share: float, variance: float, size: float) -> Estimate:
    """Wilson's interval on the sample size that gives this variance.

    As if one of `size` observations had gone the other way, so that perfect agreement on a few
    runs, whose variance is nil, keeps an open interval.
    """
    return wilson(share, (share * (1 - share) + 1 / size) / (variance + 1 / size**2))


def _from_minus_one(value: float, share: Estimate) -> Estimate:
    low, high = 2 * share.low - 1, 2 * share.high - 1
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def kappa(judged: Sequence[int], labels: Sequence[int], tasks: Tasks) -> Estimate:
    return _kappa(judged, labels, tasks, lambda one, other: one != other)


def weighted_kappa(
    judged: Sequence[int], labels: Sequence[int], tasks: Tasks, levels: int
) -> Estimate:
    return _kappa(judged, labels, tasks, lambda one, other: ((one - other) / (levels - 1)) ** 2)


def _kappa(
    judged: Sequence[int], labels: Sequence[int], tasks: Tasks, cost: Callable[[int, int], float]
) -> Estimate:
    runs, said, given = len(tasks), Counter(judged), Counter(labels)
    if len(given) == 1:
        raise UndefinedError("the labels are all of one class")
    cells = Counter(zip(judged, labels, strict=True))
    of_said = {j: fsum(cost(j, g) * count for g, count in given.items()) / runs for j in said}
    of_given = {g: fsum(cost(j, g) * count for j, count in said.items()) / runs for g in given}
    by_chance = fsum(of_said[j] * count for j, count in said.items()) / runs
    ratio = fsum(cost(*cell) * count for cell, count in cells.items()) / runs / by_chance
    influence = {
        (j, g): (ratio * (of_said[j] + of_given[g] - by_chance) - cost(j, g)) / by_chance
        for j, g in cells
    }
    variance, count = _variance(map(influence.__getitem__, zip(judged, labels, strict=True)), tasks)
    value = max(-1, round(1 - ratio, 12)) + 0.0
    # A rare class makes for few chances to disagree, and so for a small sample.
    chances = 2 * count * (1 - fsum(said[each] * given[each] for each in given) / runs**2)
    return _from_minus_one(value, _as_a_rate((1 + value) / 2, variance / 4, chances))


def _ranks(values: Sequence[float]) -> dict[float, float]:
    """For each value, how many are below it. An equal one counts as half."""
    counts = sorted(Counter(values).items())
    totals = accumulate(count for _, count in counts)
    return {value: total - count / 2 for (value, count), total in zip(counts, totals, strict=True)}


def _ranked(values: Sequence[float]) -> list[float]:
    return list(map(_ranks(values).__getitem__, values))


def pearson(judged: Sequence[float], labels: Sequence[float], tasks: Tasks) -> Estimate:
    return _correlation(judged, labels, tasks, of_ranks=False)


def spearman(judged: Sequence[float], labels: Sequence[float], tasks: Tasks) -> Estimate:
    return _correlation(_ranked(judged), _ranked(labels), tasks, of_ranks=True)


def _correlation(
    judged: Sequence[float], labels: Sequence[float], tasks: Tasks, *, of_ranks: bool
) -> Estimate:
    xs, ys = _standardised(judged, "the judge's scores"), _standardised(labels, "the labels")
    value = round(correlation(xs, ys), 12) + 0.0
    if len(tasks) < 4:
        return Estimate(value=value, low=-1, high=1)
    influences = (x * y - value * (x * x + y * y) / 2 for x, y in zip(xs, ys, strict=True))
    variance, count = _variance(influences, tasks)
    if abs(value) == 1:
        return _from_minus_one(value, wilson((1 + value) / 2, count))
    # On Fisher's z, and never narrower than his interval, or Bonett and Wright's for ranks.
    classical = (1 + of_ranks * value**2 / 2) / (len(tasks) - 3)
    reach = Z * sqrt(max(classical, variance / (1 - value**2) ** 2))
    return Estimate(value=value, low=tanh(atanh(value) - reach), high=tanh(atanh(value) + reach))


def _standardised(values: Sequence[float], whose: str) -> list[float]:
    if max(values) - min(values) < _ROUNDING:
        raise UndefinedError(f"{whose} do not vary")
    centre = fmean(values)
    deviation = sqrt(fsum((value - centre) ** 2 for value in values) / len(values))
    return [(value - centre) / deviation for value in values]


def auroc(scores: Sequence[float], good: Sequence[bool], tasks: Tasks) -> Estimate:
    """The chance that a good run outscores a bad one, with DeLong's variance."""
    sizes, pairs = Counter(good), list(zip(scores, good, strict=True))
    if len(sizes) == 1:
        raise UndefinedError("the labels are all of one class")
    among_all = _ranks(scores)
    among_own = {side: _ranks([s for s, g in pairs if g == side]) for side in sizes}
    beaten = [(among_all[s] - among_own[g][s]) / sizes[not g] for s, g in pairs]
    value = fmean(share for share, g in zip(beaten, good, strict=True) if g)
    influences = (
        ((share if g else 1 - share) - value) * len(pairs) / sizes[g]
        for share, g in zip(beaten, good, strict=True)
    )
    variance, _ = _variance(influences, tasks)
    of_each = Counter(g for _, g in set(zip(tasks, good, strict=True)))
    return _as_a_rate(value, variance, 2 / (1 / of_each[True] + 1 / of_each[False]))


def best_pass_mark(scores: Sequence[float], good: Sequence[bool]) -> float | None:
    """The score from which passing errs least on good and bad runs together (Youden's J)."""
    sizes = Counter(good)
    gains: Counter[float] = Counter()
    for score, is_good in zip(scores, good, strict=True):
        gains[score] += sizes[False] if is_good else -sizes[True]
    falling = sorted(gains, reverse=True)
    gain, mark = max(zip(accumulate(gains[score] for score in falling), falling, strict=True))
    return mark if gain > 0 else None
