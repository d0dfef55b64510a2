"""How often `compare` calls two samples of one agent different, and how often it sees a regression.

python benchmarks/diff_false_alarms.py [--rounds 2000]
"""

import argparse
import random
from dataclasses import dataclass

from tracejury.scoring import compare, wilson_interval


@dataclass(frozen=True)
class Design:
    name: str
    tasks: tuple[int, int]
    """Before and after."""
    trials: tuple[int, int] = (1, 1)
    rate: float = 0.7
    spread: float = 0.4
    """The correlation between trials of a task: 0 if all are equally hard, 1 if none varies."""
    shared: int | None = None
    """How many tasks are on both sides, if not all."""
    scores: str | None = "tied"
    """Tied to the verdict, loose from it, or None for bare labels."""
    drift: bool = False
    """A task's difficulty is drawn anew for each side, so its trials go wrong together."""


@dataclass(frozen=True)
class Regression:
    breaks: float = 0
    """The share of passes that now fail."""
    points: float = 0
    """What the score loses, with no change of verdict."""


DESIGNS = [
    Design("paired, 20 tasks", (20, 20)),
    Design("paired, 50 tasks", (50, 50)),
    Design("paired, 200 tasks", (200, 200)),
    Design("paired, 200 tasks, labels only", (200, 200), scores=None),
    Design("paired, 50 tasks, labels only", (50, 50), scores=None),
    Design("paired, 100 tasks, loose scores", (100, 100), scores="loose"),
    Design("paired, 100 tasks at 97%", (100, 100), rate=0.97),
    Design("paired, 100 tasks at 5%", (100, 100), rate=0.05),
    Design("paired, 60 of 100 tasks shared", (100, 100), shared=60),
    Design("1 task x 10 trials", (1, 1), (10, 10), spread=0),
    Design("1 task x 50 trials", (1, 1), (50, 50), spread=0),
    Design("2 tasks x 30 trials", (2, 2), (30, 30)),
    Design("10 tasks x 5 trials", (10, 10), (5, 5)),
    Design("50 tasks x 4 trials", (50, 50), (4, 4)),
    Design("50 tasks x 4 trials, labels only", (50, 50), (4, 4), scores=None),
    Design("30 tasks x 5 trials that go wrong together", (30, 30), (5, 5), drift=True),
    Design("20 tasks, 1 trial against 10, at 95%", (20, 20), (1, 10), rate=0.95, spread=0.1),
    Design("unpaired, 8 runs", (8, 8), shared=0),
    Design("unpaired, 30 runs", (30, 30), shared=0),
    Design("unpaired, 300 runs", (300, 300), shared=0),
    Design("unpaired, 100 runs, labels only", (100, 100), shared=0, scores=None),
    Design("unpaired, 300 runs against 10, at 98%", (300, 10), shared=0, rate=0.98),
    Design("unpaired, 300 runs against 3, at 90%", (300, 3), shared=0, rate=0.9),
    Design("unpaired, 20 tasks x 5 trials", (20, 20), (5, 5), shared=0),
    Design("unpaired, 40 tasks x 5 against 10 x 1", (40, 10), (5, 1), shared=0, spread=0.1),
]
NO_REGRESSION = Regression()
REGRESSIONS = {
    "A fifth of passes fail": Regression(breaks=0.2),
    "Half of passes fail": Regression(breaks=0.5),
    "Score falls by 10": Regression(points=10),
}


def difficulty(rate: float, spread: float, dice: random.Random) -> float:
    """A task's own chance of a pass."""
    if spread in (0, 1):
        return float(dice.random() < rate) if spread else rate
    size = 1 / spread - 1
    return dice.betavariate(rate * size, (1 - rate) * size)


def _run(task: int, chance: float, design: Design, change: Regression, dice: random.Random) -> dict:
    passed = dice.random() < chance * (1 - change.breaks)
    label = {"task_id": f"task-{task}", "passed": passed}
    if design.scores is None:
        return label
    high = passed if design.scores == "tied" else dice.random() < 0.8
    score = dice.triangular(90, 100, 100) if high else dice.uniform(40, 90)
    return label | {"score": score - change.points}


def decision(design: Design, change: Regression, dice: random.Random) -> str:
    first_after = 0 if design.shared is None else design.tasks[0] - design.shared
    chances: dict[int, float] = {}
    sides = []
    for first, tasks, trials, each in zip(
        (0, first_after), design.tasks, design.trials, (NO_REGRESSION, change), strict=True
    ):
        runs = []
        for task in range(first, first + tasks):
            if design.drift or task not in chances:
                chances[task] = difficulty(design.rate, design.spread, dice)
            runs += [_run(task, chances[task], design, each, dice) for _ in range(trials)]
        sides.append(runs)
    return compare(*sides).decision


def false_alarms(design: Design, rounds: int) -> int:
    dice = random.Random(design.name)
    decisions = (decision(design, NO_REGRESSION, dice) for _ in range(rounds))
    return sum(each in ("better", "worse") for each in decisions)


def power(design: Design, change: Regression, rounds: int) -> float:
    dice = random.Random(design.name)
    return sum(decision(design, change, dice) == "worse" for _ in range(rounds)) / rounds


def _row(design: Design, rounds: int) -> list[str]:
    alarms = false_alarms(design, rounds)
    low, high = wilson_interval(alarms, rounds)
    seen = [
        f"{power(design, change, rounds // 10):.0%}" if design.scores or not change.points else ""
        for change in REGRESSIONS.values()
    ]
    return [design.name, f"{alarms / rounds:.1%} ({low:.1%} to {high:.1%})", *seen]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2000, help="a tenth as many for regressions")
    rounds = parser.parse_args().rounds
    head = ["Design", "False alarms", *REGRESSIONS]
    print(f"| {' | '.join(head)} |\n|{' --- |' * len(head)}")
    for each in DESIGNS:
        print(f"| {' | '.join(_row(each, rounds))} |", flush=True)
