"""Moves from which the agent learned nothing, and which changed nothing new."""

import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from tracejury.scoring._report import Evidence, Finding
from tracejury.scoring._tool_use._call import read_call
from tracejury.scoring._tool_use._faults import opening, short
from tracejury.semconv._content import Severity
from tracejury.trajectory import Step, Trajectory

_FREE_RETRIES = 2
_FREE_MISSES = 5
"""Different questions to one tool that may get the same answer."""
_LOOP, _FRUITLESS_LOOP, _ENDLESS = 4, 20, 50
_MOST_TOLD = 10


@dataclass(frozen=True, slots=True)
class Move:
    index: int
    step: Step
    request: int
    """How many times the user has spoken. A new request makes an old question fair again."""


@dataclass(slots=True)
class Waste:
    first: Move
    is_exact: bool
    """The very same move; otherwise the same result for other arguments."""
    steps: list[int] = field(default_factory=list)
    is_worth_telling: bool = True

    def finding(self, run: Trajectory) -> Finding:
        step, count = self.first.step, len(self.steps)
        what = short(step.name or "the same message") if step.kind != "message" else "A message"
        times = f"{count} more time{'s' * (count > 1)}"
        evidence: list[Evidence] = opening(run.steps, self.steps[0])
        rule, severity = self._grade()
        if self.is_exact:
            message = f"{what} at step {self.first.index} came {times}, with nothing new."
        else:
            message = f"{what} gave the same result {times}, whatever it was asked."
        return Finding(
            rule=f"efficiency.{rule}",
            severity=severity,
            step=self.steps[0],
            message=message,
            evidence=evidence,
            fix=_FIXES[rule],
        )

    def _grade(self) -> tuple[str, Severity]:
        count = len(self.steps)
        if count >= (_LOOP if self.is_exact else _FRUITLESS_LOOP):
            return "loop", "critical" if self.is_exact and count >= _ENDLESS else "high"
        if self.is_exact and _changed_state(self.first):
            return "repeated_change", "medium"
        return "repeat", "low"


_FIXES = {
    "loop": "Tell the agent when to give up, and give it a Budget: the kernel halts a loop.",
    "repeat": "Have the agent use the result that it already has.",
    "repeated_change": "Have the agent make a change once, or make the tool idempotent.",
}


def moves(run: Trajectory) -> list[Move]:
    made, request = [], 0
    for index, step in enumerate(run.steps):
        request += step.role == "user" and not step.internal
        if step.kind in ("tool", "retrieval", "handoff") or step.role == "assistant":
            made.append(Move(index, step, request))
    return made


def find_waste(made: Sequence[Move]) -> list[Waste]:
    same_move: dict[tuple[Hashable, str, int], list[Move]] = defaultdict(list)
    same_result: dict[Hashable, list[Move]] = defaultdict(list)
    latest: dict[Hashable, str] = {}
    changes: set[Hashable] = set()
    for move in made:
        step = move.step
        if step.kind == "tool" and not (step.arguments_exact or step.arguments):
            continue  # With its arguments unknown, it may be any call.
        arguments = json.dumps(step.arguments, sort_keys=True, default=str)
        question = (move.request, step.agent, step.name, arguments)
        if _changed_state(move):
            changes.add(question)
        # After a new change the world is another, and an old question is fair again.
        world = len(changes)
        key = (question, step.content, world)
        if not same_move[key] and step.kind != "message" and not _changed_state(move):
            same_result[move.request, step.name, step.content, world].append(move)
        same_move[key].append(move)
        if step.status == "ok" or question not in latest:
            latest[question] = step.content

    # A question whose answer changed in the end was a poll, and the wait was of use.
    repeats = [
        alike
        for (question, answer, _), alike in same_move.items()
        if latest[question] == answer or alike[0].step.kind == "message" or len(alike) > _ENDLESS
    ]
    waste = [_waste(each, _FREE_RETRIES * _failed(each[0]), is_exact=True) for each in repeats]
    waste += [_waste(each, _FREE_MISSES, is_exact=False) for each in same_result.values()]
    waste = sorted((each for each in waste if each.steps), key=lambda each: -len(each.steps))
    for each in waste[_MOST_TOLD:]:
        each.is_worth_telling = False
    return waste


def _waste(alike: Sequence[Move], free: int, *, is_exact: bool) -> Waste:
    return Waste(alike[0], is_exact, [move.index for move in alike[1 + free :]])


def _failed(move: Move) -> bool:
    return read_call(move.index, move.step).failed


def _changed_state(move: Move) -> bool:
    return bool(move.step.changes_state) and read_call(move.index, move.step).ending == "succeeded"
