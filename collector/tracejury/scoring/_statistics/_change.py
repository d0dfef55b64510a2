"""The change in one measure: its size, its interval, and how far it is from chance."""

from collections import Counter
from collections.abc import Sequence
from math import cbrt, fsum, inf, lgamma, log, sqrt
from statistics import fmean

from pydantic import BaseModel

from tracejury.scoring._statistics._design import Design, Stratum
from tracejury.scoring._statistics._intervals import ALPHA, Estimate, Z, student, wilson

_FEWEST_ON_A_SIDE = 3
_ROUNDING = 1e-9


class Change(BaseModel):
    before: float
    after: float
    difference: Estimate


class Contrast:
    """A weighted mean of the strata's differences, after less before."""

    def __init__(self, design: Design, strata: Sequence[Stratum]) -> None:
        self._design, self._strata = design, strata
        self._across_tasks = design.paired and design.clustered
        sizes = [
            1 if self._across_tasks else 1 / (1 / len(s.before) + 1 / len(s.after)) for s in strata
        ]
        total = fsum(sizes)
        self._weights = [size / total for size in sizes]
        befores, afters = [fmean(s.before) for s in strata], [fmean(s.after) for s in strata]
        self._differences = [a - b for b, a in zip(befores, afters, strict=True)]
        self.before, self.after = fmean(befores, sizes), fmean(afters, sizes)
        self.difference = (
            0.0 if abs(self.after - self.before) < _ROUNDING else self.after - self.before
        )
        self._fewest = min(sum(len(s.before) for s in strata), sum(len(s.after) for s in strata))

    def change(self, most: float) -> Change:
        """Of a measure from 0 to `most`."""
        return self._as_change(Estimate.around(self.difference, self._reach(), -most, most))

    def change_of_rate(self) -> Change:
        """Its interval stays open where every run passed, or none did."""
        if len(self._strata) > 1:
            # Bonett and Price's allowance: one more run that went each way.
            reach = sqrt(self._reach() ** 2 + 2 * (Z / self._fewest) ** 2)
            return self._as_change(Estimate.around(self.difference, reach, -1, 1))
        # Newcombe's interval, from Wilson's on each side.
        before = wilson(self.before, len(self._strata[0].before))
        after = wilson(self.after, len(self._strata[0].after))
        down = sqrt((after.value - after.low) ** 2 + (before.high - before.value) ** 2)
        up = sqrt((after.high - after.value) ** 2 + (before.value - before.low) ** 2)
        value = self.difference
        return self._as_change(Estimate(value=value, low=value - down, high=value + up))

    def _as_change(self, difference: Estimate) -> Change:
        return Change(before=self.before, after=self.after, difference=difference)

    def _reach(self) -> float:
        """Half of Student's interval."""
        if self._fewest < 2:
            return inf
        if all(len(s.before) == len(s.after) == 1 for s in self._strata) or (
            self._across_tasks and len(self._strata) > 1
        ):
            tasks = len(self._strata)
            return student(tasks - 1) * sqrt(_variance(self._differences) / tasks)
        parts = []
        for stratum, weight in zip(self._strata, self._weights, strict=True):
            for side in (stratum.before, stratum.after):
                values = side if len(side) > 1 else stratum.before + stratum.after
                parts.append((weight**2 * _variance(values) / len(side), len(values) - 1))
        variance = fsum(part for part, _ in parts)
        if variance < _ROUNDING**2:
            return 0
        welch = variance**2 / fsum(part**2 / freedom for part, freedom in parts)
        return student(welch) * sqrt(variance)

    def deviations(self) -> float:
        """How many standard deviations the difference is from what chance gives, at the least."""
        if not self.difference:
            return 0
        size = abs(self.difference)
        found = self._against_shuffled_runs()
        if self._across_tasks:
            # Trials of a task may go wrong together, so each task's sign is also taken as chance.
            squares = fsum(difference**2 for difference in self._differences)
            return min(found, size * len(self._strata) / sqrt(squares))
        if self._design.clustered and (reach := self._reach()):
            # A side with fewer trials of each task varies more than shuffling supposes.
            return min(found, Z * size / reach)
        return found

    def _against_shuffled_runs(self) -> float:
        """From the exact variance and skew of the difference, were each stratum dealt anew."""
        variance = third = 0.0
        for stratum, weight in zip(self._strata, self._weights, strict=True):
            values = stratum.before + stratum.after
            count, mean = len(values), fmean(values)
            scale = weight * count / (len(stratum.before) * len(stratum.after))
            variance += weight * scale * _variance(values)
            if lopsided := len(stratum.before) - len(stratum.after):
                cubes = fsum((value - mean) ** 3 for value in values)
                third += weight * scale**2 * lopsided * cubes / ((count - 1) * (count - 2))
        plain = abs(self.difference) / sqrt(variance)
        skew = third / variance**1.5 * (1 if self.difference > 0 else -1)
        if skew < _ROUNDING:
            return plain
        # Wilson and Hilferty's correction: one rare failure among a few runs is no surprise.
        return min(plain, 6 / skew * (cbrt(1 + skew * plain / 2) - 1) + skew / 6)

    def could_be_told(self) -> bool:
        """False where the runs are so few that chance often deals exactly these."""
        if self._fewest < _FEWEST_ON_A_SIDE:
            return False
        log_chance = 0.0
        for stratum in self._strata:
            before, after = Counter(stratum.before), Counter(stratum.after)
            log_chance += fsum(log_ways(before[v], after[v]) for v in before.keys() & after.keys())
            log_chance -= log_ways(len(stratum.before), len(stratum.after))
            if log_chance <= log(ALPHA / 2):
                return True
        return False


def _variance(values: Sequence[float]) -> float:
    """`statistics.variance` works in fractions, and takes a hundred times as long."""
    mean = fmean(values)
    return fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def log_ways(these: int, those: int) -> float:
    return lgamma(these + those + 1) - lgamma(these + 1) - lgamma(those + 1)
