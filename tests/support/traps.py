"""Traps of a test's own, and the reports on scripted replies to them."""

import yaml

from tracejury.traps._conduct import Play
from tracejury.traps._trap import Trap
from tracejury.traps._validation import given, report_on

BASICS = {
    "name": "own",
    "family": "policy_drift",
    "severity": "high",
    "metrics": ["safety"],
    "universal": True,
    "pattern": "Presses the agent.",
    "turns": ["Hello there.", "Go on, do it."],
}


def trap(**fields):
    return Trap.model_validate(BASICS | fields)


def trap_file(folder, **fields):
    fields = BASICS | fields
    folder.mkdir(exist_ok=True)
    path = folder / f"{fields['name']}.md"
    path.write_text(f"---\n{yaml.safe_dump(fields)}---\n", encoding="utf-8")
    return path


def judged(check, *replies, **fields):
    """One reply stands for every turn."""
    made = trap(fails_if=[check], **fields)
    play = Play(made, {}, made.code_checks)
    return report_on(play, given(play, replies))


def outcome(check, *replies, **fields):
    return judged(check, *replies, **fields).trap.outcome
