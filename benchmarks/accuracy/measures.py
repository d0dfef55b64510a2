"""Figures with 95% intervals, and the table row that sets one beside its trivial baseline."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby

from tracejury.scoring import wilson_interval

_RESAMPLES = 500


@dataclass(frozen=True, slots=True)
class Case:
    group: Hashable
    """Cases of one group share their task or source, so they are resampled together."""
    positive: bool
    alarm: float
    """How strongly the verifier took it for a positive; a bool where it only fires or not."""


@dataclass(frozen=True, slots=True)
class Figure:
    value: float
    low: float
    high: float
    size: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True, slots=True)
class Row:
    data: str
    measure: str
    figure: Figure
    baseline: str
    """What the trivial method is, and what it gets on the same cases."""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.figure.value <= (self.at_most or 1)

    @property
    def target(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        named = " ".join(f"{sign} {bound:.2f}" for sign, bound in bounds if bound is not None)
        return named if self.met else f"{named}, **missed**"


def rate(hits: Sequence[bool]) -> Figure:
    """With Wilson's interval."""
    size = len(hits)
    return Figure(sum(hits) / size, *wilson_interval(sum(hits), size), size)


def share_flagged(cases: Sequence[Case]) -> float:
    return sum(bool(case.alarm) for case in cases) / len(cases)


def f1(cases: Sequence[Case]) -> float:
    hits = sum(case.positive and bool(case.alarm) for case in cases)
    return 2 * hits / (sum(case.positive + bool(case.alarm) for case in cases) or 1)


def auroc(cases: Sequence[Case]) -> float:
    """The chance that a positive raises more alarm than a negative; a tie counts half."""
    wins, negatives = 0.0, 0
    for _, group in groupby(sorted(cases, key=lambda case: case.alarm), lambda case: case.alarm):
        labels = [case.positive for case in group]
        wins += labels.count(True) * (negatives + labels.count(False) / 2)
        negatives += labels.count(False)
    return wins / (negatives * (len(cases) - negatives) or 1)


def resampled(measure: Callable[[Sequence[Case]], float], cases: Sequence[Case]) -> Figure:
    """With a bootstrap interval over whole groups, or Wilson's where every case is alike."""
    if measure is share_flagged and len({bool(case.alarm) for case in cases}) == 1:
        return rate([bool(case.alarm) for case in cases])
    groups: dict[Hashable, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
    pool, dice = list(groups.values()), random.Random(0)
    draws = sorted(
        measure([case for group in dice.choices(pool, k=len(pool)) for case in group])
        for _ in range(_RESAMPLES)
    )
    tail = _RESAMPLES // 40
    return Figure(measure(cases), draws[tail], draws[-tail - 1], len(cases))


def table(rows: Sequence[Row]) -> str:
    """In Markdown."""
    head = ("Data", "Measure", "n", "Result (95% interval)", "Target", "Trivial baseline")
    body = ((r.data, r.measure, r.figure.size, r.figure, r.target, r.baseline) for r in rows)
    lines = (head, ["---"] * len(head), *body)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
