"""What was left of each budget, step by step."""

import sys
from dataclasses import dataclass
from typing import Any

from tracejury.trajectory import Trajectory
from tracejury.writers._html._figures import number, usd

_LIMITS = ("steps", "tool_calls", "model_calls", "tokens", "usd", "seconds")
_DRAINING, _RISING = ("effort", "persistence"), ("risk", "exploration")
_MOST_POINTS = 240
_WORTH_SHOWING = 0.1


@dataclass(frozen=True, slots=True)
class Drain:
    name: str
    left: dict[int, float]
    """By step, in order."""
    most: float
    steps: int

    @property
    def title(self) -> str:
        return "dollars" if self.name == "usd" else self.name.replace("_", " ")

    @property
    def rises(self) -> bool:
        return self.name in _RISING

    @property
    def first(self) -> float:
        return next(iter(self.left.values()))

    @property
    def last(self) -> float:
        return next(reversed(self.left.values()))

    def written(self, value: float) -> str:
        return usd(value) if self.name == "usd" else number(value, 2)

    def across(self, step: int) -> float:
        return (step + 0.5) / self.steps

    @property
    def outline(self) -> str:
        """An SVG path of stairs, in a box of 100 by 100."""
        points = list(self.left.items())
        points = [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]
        stairs = (f"H{self.across(n) * 100:.2f}V{self._down(value)}" for n, value in points)
        return f"M0 {self._down(self.first)}{''.join(stairs)}H100"

    def _down(self, value: float) -> str:
        return f"{100 - 100 * (value / self.most):.1f}"


def drains(run: Trajectory) -> list[Drain]:
    """Each limit, and each soft budget that moved. The one that came nearest its end is first."""
    balances = {index: step.budget for index, step in enumerate(run.steps) if step.budget}
    last = len(run.steps) - 1
    for decision in run.decisions if run.steps else ():
        balances[last if decision.step is None else decision.step] = decision.budget
    in_order = sorted(balances.items())
    found = []
    for name in (*_LIMITS, *_DRAINING, *_RISING):
        left = {n: float(each[name]) for n, each in in_order if _is_an_amount(each.get(name))}
        if left and name in _LIMITS:
            found.append(Drain(name, left, max(left.values()) or 1, len(run.steps)))
        elif left and max(left.values()) - min(left.values()) >= _WORTH_SHOWING:
            found.append(Drain(name, left, max(1, *left.values()), len(run.steps)))
    return sorted(found, key=lambda each: (each.rises, each.last / each.most))


def _is_an_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= sys.maxsize
