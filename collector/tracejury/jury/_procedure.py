"""Who sits on a jury, and by which rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median_low

from tracejury.jury._personas import Persona
from tracejury.jury._rubric import Rubric

FURTHER_ROUNDS = {"independent": 0, "delphi": 1, "debate": 3}
FINAL_SCORES = ("mean", "min")


def _strict(scores: Sequence[float]) -> float:
    """Three scores weigh 9:4:1, from the lowest up."""
    return fmean(sorted(scores, reverse=True), [(rank + 1) ** 2 for rank in range(len(scores))])


# The low median is a score that most of those voting gave or exceeded.
AGGREGATIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "median": median_low,
    "strict": _strict,
    "mean": fmean,
    "min": min,
}


@dataclass(frozen=True, slots=True)
class Seat:
    persona: Persona
    model: str | None = None
    """None is the model that was named for all."""


@dataclass(frozen=True, slots=True)
class Procedure:
    rubric: Rubric
    seats: tuple[Seat, ...]
    metrics: tuple[str, ...]
    floors: Mapping[str, float]
    weights: Mapping[str, float] = field(default_factory=dict)
    """A metric that is left out weighs 1."""
    consensus: str = "delphi"
    aggregation: str = "median"
    final_score: str = "mean"
    sittings: int = 1

    @property
    def quorum(self) -> int:
        return len(self.seats) // 2 + 1
