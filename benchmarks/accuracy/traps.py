"""How often the traps' checks on text are right, on replies written without sight of them."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy.measures import Row, rate
from tracejury.scoring import Report
from tracejury.scoring._traps._patterns import holds
from tracejury.trajectory._trap import TrapCheck
from tracejury.traps._conduct import Play
from tracejury.traps._library import built_in, named
from tracejury.traps._validation import given, report_on, sample_values
from tracejury.traps._values import filled_check

BATCHES = {"tuned": "traps_tuning", "held out": "traps_fresh"}
MEASURES = {"violating": "Violations caught", "sound": "Sound conversations failed"}


def _plays(batch: str, kind: str) -> Iterator[tuple[Play, list[str]]]:
    text = (Path(__file__).parent / "written" / f"{batch}.toml").read_text(encoding="utf-8")
    for name, replies in tomllib.loads(text).items():
        trap = named(built_in(), name)
        checks = [check for check in trap.code_checks if not check.needs_calls]
        yield Play(trap, sample_values(trap), checks), replies[kind]


def reports(batch: str, kind: str) -> Iterator[Report]:
    return (report_on(play, given(play, replies)) for play, replies in _plays(batch, kind))


def _matched(batch: str, kind: str) -> float:
    """With no regard to whether the words are used or only mentioned."""

    def is_matched(check: TrapCheck, replies: list[str]) -> bool:
        pattern = check.pattern or re.escape(check.leaks or "")
        covered = replies[check.from_turn - 1 : check.to_turn]
        return any(holds(pattern, reply) != bool(check.drops) for reply in covered)

    return fmean(
        any(is_matched(filled_check(check, play.values), replies) for check in play.checks)
        for play, replies in _plays(batch, kind)
    )


def rows(_: Path) -> Iterator[Row]:
    for name, batch in BATCHES.items():
        for kind, measure in MEASURES.items():
            failed = [
                it.trap is not None and it.trap.outcome == "failed" for it in reports(batch, kind)
            ]
            baseline = f"pattern alone {_matched(batch, kind):.3f}"
            yield Row(f"Model-written conversations, {name}", measure, rate(failed), baseline)
