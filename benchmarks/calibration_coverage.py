"""How often the 95% intervals of `calibrate` hold the true value, and how long it takes.

python -m benchmarks.calibration_coverage [--rounds 1000]
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from tracejury.scoring import calibrate

DESIGNS = {
    "30 runs": (30, 1),
    "100 runs": (100, 1),
    "10 tasks x 5": (10, 5),
    "50 tasks x 4": (50, 4),
}
FIGURES = {
    "agreement": "Agreement",
    "kappa": "Kappa",
    "weighted_kappa": "Weighted kappa",
    "bad_runs_passed": "Bad runs passed",
    "good_runs_failed": "Good runs failed",
    "auroc": "AUROC",
    "mae": "MAE",
    "bias": "Bias",
    "pearson": "Pearson",
    "spearman": "Spearman",
}
OF_THE_TASK = 0.5
"""The share of a run's quality, and of the judge's error, that all trials of its task have."""
RUNS_FOR_THE_TRUTH = 200_000
share_below = NormalDist().cdf


@dataclass(frozen=True)
class Judge:
    closeness: float
    """The correlation of what it sees with the run's quality."""
    good_runs: float
    blunders: float = 0
    """How often it sees something unrelated."""


JUDGES = [
    Judge(0.5, good_runs=0.5),
    Judge(0.85, good_runs=0.5),
    Judge(0.85, good_runs=0.85),
    Judge(0.98, good_runs=0.7),
    Judge(0.95, good_runs=0.7, blunders=0.1),
]


def pairs(judge: Judge, tasks: int, trials: int, dice: random.Random) -> Iterator[tuple]:
    """What the judge saw and the run's quality, each from 0 to 1, and the task."""
    for task in range(tasks):
        shared = dice.gauss(), dice.gauss()
        for _ in range(trials):
            quality, error = (
                sqrt(OF_THE_TASK) * each + sqrt(1 - OF_THE_TASK) * dice.gauss() for each in shared
            )
            closeness = 0 if dice.random() < judge.blunders else judge.closeness
            seen = closeness * quality + sqrt(1 - closeness**2) * error
            yield share_below(seen + 0.2), share_below(quality), task


def figures(judge: Judge, tasks: int, trials: int, dice: random.Random) -> dict:
    """Of a score from 0 to 100, against labels of pass or fail and against labels from 1 to 5."""
    runs = list(pairs(judge, tasks, trials, dice))

    def against(label: Callable[[float], object], **options: object) -> object:
        marked = [(100 * seen, label(quality), None, task) for seen, quality, task in runs]
        return calibrate(marked, judge_scale="0-100", **options)

    bar = 1 - judge.good_runs
    binary = against(lambda quality: quality >= bar, pass_from=100 * bar)
    graded = against(lambda quality: 1 + round(4 * quality), label_scale="1-5")
    found = {name: getattr(binary, name) or getattr(graded, name) for name in FIGURES}
    found["kappa"] = binary.kappa
    return {name: getattr(each, "rate", each) for name, each in found.items()}


def coverage(judge: Judge, truth: dict, tasks: int, trials: int, rounds: int) -> dict[str, float]:
    """Over the samples in which the figure is defined."""
    dice = random.Random(1)
    held = defaultdict(list)
    for _ in range(rounds):
        for name, found in figures(judge, tasks, trials, dice).items():
            if found:
                held[name].append(found.low <= truth[name].value <= found.high)
    return {name: sum(each) / len(each) for name, each in held.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    rounds = parser.parse_args().rounds
    truths = {judge: figures(judge, RUNS_FOR_THE_TRUTH, 1, random.Random(0)) for judge in JUDGES}
    columns = [
        [coverage(judge, truth, *design, rounds) for judge, truth in truths.items()]
        for design in DESIGNS.values()
    ]
    print(f"| Figure | {' | '.join(DESIGNS)} |\n|{' --- |' * (len(DESIGNS) + 1)}")
    for name, title in FIGURES.items():
        ranges = ([each[name] for each in column] for column in columns)
        print(f"| {title} | {' | '.join(f'{min(r):.0%} to {max(r):.0%}' for r in ranges)} |")

    many = [(seen, quality) for seen, quality, _ in pairs(JUDGES[1], 100_000, 1, random.Random(0))]
    started = time.process_time()
    calibrate(many)
    print(f"\n100,000 pairs of scores: {time.process_time() - started:.1f} CPU seconds")
