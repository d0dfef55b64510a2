"""Which runs before are set against which runs after."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import fsum

from tracejury.scoring._results import Result
from tracejury.scoring._statistics._trials import Tasks

ENOUGH_TASKS = 10
"""Fewer are no sample of tasks, so a comparison can speak only of those very tasks."""

Measure = Callable[[Result], float | None]
Unit = Sequence[Result]
"""Runs that count as one observation: a single run, or all the trials of a task."""


@dataclass(frozen=True, slots=True)
class Stratum:
    """Values that could as well have fallen on either side, had nothing changed."""

    before: list[float]
    after: list[float]


@dataclass(frozen=True, slots=True)
class Design:
    paired: bool
    clustered: bool
    """Tasks, not runs, are the sample, so a change must show across tasks."""
    groups: list[tuple[list[Unit], list[Unit]]]
    """One for each task where they are paired, or else just one."""

    def strata(self, measure: Measure) -> list[Stratum]:
        """Those in which both sides have the measure."""
        every = (Stratum(_values(b, measure), _values(a, measure)) for b, a in self.groups)
        return [stratum for stratum in every if stratum.before and stratum.after]

    def unclustered(self) -> "Design":
        groups = [(_each_run(before), _each_run(after)) for before, after in self.groups]
        return Design(paired=self.paired, clustered=False, groups=groups)


def _values(units: Iterable[Unit], measure: Measure) -> list[float]:
    known = ([value for run in unit if (value := measure(run)) is not None] for unit in units)
    return [fsum(values) / len(values) for values in known if values]


def design_of(before: Tasks, after: Tasks) -> Design:
    """Paired if at least half of either side's tasks are on both. The others are then left out."""
    shared = sorted(before.keys() & after.keys(), key=str)
    if 2 * len(shared) >= min(len(before), len(after)):
        groups = [(_each_run([before[task]]), _each_run([after[task]])) for task in shared]
        return Design(paired=True, clustered=len(shared) >= ENOUGH_TASKS, groups=groups)
    units = _units(before, after), _units(after, before)
    clustered = any(len(unit) > 1 for side in units for unit in side)
    return Design(paired=False, clustered=clustered, groups=[units])


def _units(side: Tasks, other: Tasks) -> list[Unit]:
    # Against runs that name no task, a few repeated tasks are taken to be the same ones.
    if len(side) < ENOUGH_TASKS and not any(isinstance(task, str) for task in other):
        return _each_run(side.values())
    return list(side.values())


def _each_run(tasks: Iterable[Unit]) -> list[Unit]:
    return [(run,) for trials in tasks for run in trials]
