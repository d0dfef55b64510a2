"""How often the summary's 95% intervals hold the true value, where trials repeat.

python -m benchmarks.interval_coverage [--rounds 1000]
"""

import argparse
import random
from collections.abc import Sequence

from benchmarks.diff_false_alarms import difficulty
from tracejury.scoring import summarise, wilson_interval

TRIALS = {
    "2 tasks x 20": [20] * 2,
    "5 tasks x 10": [10] * 5,
    "15 tasks x 5": [5] * 15,
    "50 tasks x 4": [4] * 50,
    "20 tasks x 2 to 30": [2, 2, 3, 5] * 4 + [10, 10, 30, 30],
}
RATES = (0.5, 0.8, 0.97)
SPREADS = (0, 0.3, 0.7, 1)
MEASURES = ("Pass rate", "pass@2", "pass^2", "Pass rate, not clustered")


def _all_of_two(rate: float, spread: float) -> float:
    return rate * (rate + (1 - rate) * spread)


def coverage(trials: Sequence[int], rate: float, spread: float, rounds: int) -> dict[str, float]:
    dice = random.Random(0)
    truths = (rate, 1 - _all_of_two(1 - rate, spread), _all_of_two(rate, spread), rate)
    held = dict.fromkeys(MEASURES, 0)
    for _ in range(rounds):
        chances = [difficulty(rate, spread, dice) for _ in trials]
        summary = summarise(
            {"task_id": task, "passed": dice.random() < chances[task]}
            for task, count in enumerate(trials)
            for _ in range(count)
        )
        estimates = (summary.pass_rate, summary.tries[1].pass_at_k, summary.tries[1].pass_hat_k)
        intervals = [(each.low, each.high) for each in estimates]
        intervals.append(wilson_interval(summary.verdicts["pass"], summary.runs))
        for name, truth, (low, high) in zip(MEASURES, truths, intervals, strict=True):
            held[name] += low <= truth <= high
    return {name: count / rounds for name, count in held.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    rounds = parser.parse_args().rounds
    print(f"| Design | {' | '.join(MEASURES)} |\n|{' --- |' * (len(MEASURES) + 1)}")
    for name, trials in TRIALS.items():
        found = [coverage(trials, rate, spread, rounds) for rate in RATES for spread in SPREADS]
        ranges = ([each[measure] for each in found] for measure in MEASURES)
        print(f"| {name} | {' | '.join(f'{min(r):.0%} to {max(r):.0%}' for r in ranges)} |")
