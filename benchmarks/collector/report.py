"""Figures, their targets, and the table."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_COMPARISONS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Target:
    comparison: Literal[">=", "<=", "<"]
    limit: float
    of_ratio: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    ours: float
    peer: float | None = None
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.peer if self.peer else None

    @property
    def result(self) -> Literal["", "met", "MISSED", "no peer"]:
        if self.target is None:
            return ""
        value = self.ratio if self.target.of_ratio else self.ours
        if value is None:
            return "no peer"
        return "met" if _COMPARISONS[self.target.comparison](value, self.target.limit) else "MISSED"


def table(figures: Sequence[Figure]) -> str:
    rows = [("Figure", "tracejury", "MLflow", "Ratio", "Target", "Result"), *map(_row, figures)]
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ([name.ljust(name_width), *map(str.rjust, cells, widths)] for name, *cells in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def _row(figure: Figure) -> tuple[str, ...]:
    target = ""
    if wanted := figure.target:
        target = f"{wanted.comparison} {wanted.limit:,g}{'x' if wanted.of_ratio else ''}"
    ratio = "" if figure.ratio is None else f"{_number(figure.ratio)}x"
    return figure.name, _number(figure.ours), _number(figure.peer), ratio, target, figure.result


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
