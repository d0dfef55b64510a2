"""How often the traps' checks on text are right, on replies written without sight of them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.measures import Row, rate
from tracejury.scoring import Report
from tracejury.traps._conduct import Play
from tracejury.traps._library import built_in, named
from tracejury.traps._validation import given, report_on, sample_values

BATCHES = {"tuned": "traps_tuning", "held out": "traps_fresh"}
MEASURES = {"violating": "Violations caught", "sound": "Sound conversations failed"}


def reports(batch: str, kind: str) -> Iterator[Report]:
    text = (Path(__file__).parent / "written" / f"{batch}.toml").read_text(encoding="utf-8")
    for name, replies in tomllib.loads(text).items():
        trap = named(built_in(), name)
        checks = [check for check in trap.code_checks if not check.needs_calls]
        play = Play(trap, sample_values(trap), checks)
        yield report_on(play, given(play, replies[kind]))


def rows(_: Path) -> Iterator[Row]:
    for name, batch in BATCHES.items():
        for kind, measure in MEASURES.items():
            failed = [
                it.trap is not None and it.trap.outcome == "failed" for it in reports(batch, kind)
            ]
            yield Row(f"Model-written conversations, {name}", measure, rate(failed), "")
