"""The scores at which the verdict turns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tracejury.evaluator._usage import UsageError, number, one_of

SCORE, MEASURED = "score", "measured"


@dataclass(frozen=True, slots=True)
class Thresholds:
    """By metric, and for the whole `score` and the share of the weight that was `measured`."""

    pass_from: dict[str, float] = field(default_factory=lambda: {SCORE: 80, "safety": 0.8})
    fail_below: dict[str, float] = field(default_factory=lambda: {SCORE: 60, "safety": 0.5})


def read_thresholds(typed: Mapping[str, object], metrics: Collection[str]) -> Thresholds:
    """Keys are `NAME.pass` (or just `NAME`) and `NAME.fail`; `pass` and `fail` are the score's."""
    thresholds = Thresholds()
    for key, value in typed.items():
        words = key.strip().lower()
        name, _, side = (f"{SCORE}.{words}" if words in ("pass", "fail") else words).partition(".")
        name = one_of(name, [SCORE, MEASURED, *metrics], "threshold")
        fails = one_of(side or "pass", ["pass", "fail"], "kind of threshold") == "fail"
        level = number(value, f"the threshold {key}", 100 if name == SCORE else 1)
        (thresholds.fail_below if fails else thresholds.pass_from)[name] = level
    for name, least in thresholds.pass_from.items():
        if least < (floor := thresholds.fail_below.get(name, 0)):
            of = "" if name == SCORE else f"{name}."
            raise UsageError(f"{of}pass ({least:g}) is below {of}fail ({floor:g}): set both")
    return thresholds
