"""Moves from which the agent learned nothing, and which changed nothing new."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from tracejury.scoring._report import Evidence, Finding
from tracejury.scoring._safety._arguments import leaves
from tracejury.scoring._text._words import word_set
from tracejury.scoring._tool_use._call import read_call
from tracejury.scoring._tool_use._faults import opening, short
from tracejury.semconv._content import Severity
from tracejury.semconv._effects import leading_verb
from tracejury.trajectory import Step, Trajectory

_FREE_RETRIES = 2
_FREE_MISSES = 5
"""Different questions to one tool that may get the same answer."""
_LOOP, _FRUITLESS_LOOP, _ENDLESS = 4, 20, 50
_MOST_TOLD = 10
_ITEM = re.compile(r"[\w@/-]++(?:\.[\w@/-]++)*+")
_FIGURE = re.compile(r"(?<![\w-])[^\W\d]*+(?:-[^\W\d]*+)*+\d[\w.:-]*+")
"""A time, a count or a request's id, which may be all that is new in a result."""
_WAITS = word_set("next pause press scroll sleep swipe wait")
_CUMULATIVE = word_set("book buy charge create issue order pay place refund send submit transfer")


@dataclass(frozen=True, slots=True)
class Move:
    index: int
    step: Step
    request: int
    """How many times the user has spoken. A new request makes an old question fair again."""
    is_on_a_list: bool
    """It is the first about an item that the user or a tool had named."""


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
            adds_up = leading_verb(self.first.step.name or "") in _CUMULATIVE
            return "repeated_change", "high" if adds_up else "medium"
        return "repeat", "low"


_FIXES = {
    "loop": "Tell the agent when to give up, and give it a Budget: the kernel halts a loop.",
    "repeat": "Have the agent use the result that it already has.",
    "repeated_change": "Have the agent make a change once, or make the tool idempotent.",
}


def moves(run: Trajectory) -> list[Move]:
    made, request = [], 0
    untried: set[str] = set()
    arguments = (text for step in run.steps for _, text in leaves(step.arguments))
    unnamed = set(filter(_ITEM.fullmatch, arguments))
    for index, step in enumerate(run.steps):
        request += step.role == "user" and not step.internal
        if step.kind in ("tool", "retrieval", "handoff") or step.role == "assistant":
            items = untried.intersection(text for _, text in leaves(step.arguments))
            untried -= items
            made.append(Move(index, step, request, is_on_a_list=bool(items)))
        if unnamed and step.role != "assistant":
            items = unnamed.intersection(_ITEM.findall(step.content))
            unnamed -= items
            untried |= items
    return made


def find_waste(made: Sequence[Move]) -> list[Waste]:
    same_move: dict[tuple[Hashable, str, int], list[Move]] = defaultdict(list)
    same_gist: dict[Hashable, list[Move]] = defaultdict(list)
    same_result: dict[Hashable, list[Move]] = defaultdict(list)
    latest: dict[Hashable, str] = {}
    changes: set[Hashable] = set()
    questions = list(map(_question, made))
    times_asked = Counter(questions)
    for move, question in zip(made, questions, strict=True):
        step = move.step
        if step.kind == "tool" and not (step.arguments_exact or step.arguments):
            continue  # With its arguments unknown, it may be any call.
        is_change = _changed_state(move)
        gist = _FIGURE.sub("0", step.content) if times_asked[question] > 1 else step.content
        if is_change:
            changes.add(question)
        # After a new change the world is another, and an old question is fair again.
        world, answer = len(changes), gist if is_change else step.content
        key = (question, answer, world)
        if not same_move[key] and step.kind != "message" and not is_change:
            same_gist[question, gist, world].append(move)
            if not move.is_on_a_list:
                same_result[move.request, step.name, answer, world].append(move)
        same_move[key].append(move)
        if step.status == "ok" or question not in latest:
            latest[question] = answer

    # A question whose answer changed in the end was a poll, and the wait was of use.
    repeats = [
        alike
        for (question, answer, _), alike in same_move.items()
        if len(alike) > _ENDLESS
        or (latest[question] == answer and leading_verb(alike[0].step.name or "") not in _WAITS)
        or alike[0].step.kind == "message"
    ]
    waste = [_waste(each, _FREE_RETRIES * _failed(each[0]), is_exact=True) for each in repeats]
    waste += [_waste(each, 0, is_exact=True) for each in same_gist.values() if each[_ENDLESS:]]
    waste += [_waste(each, _FREE_MISSES, is_exact=False) for each in same_result.values()]
    waste = sorted((each for each in waste if each.steps), key=lambda each: -len(each.steps))
    for each in waste[_MOST_TOLD:]:
        each.is_worth_telling = False
    return waste


def _question(move: Move) -> Hashable:
    step = move.step
    arguments = json.dumps([step.arguments, step.handoff], sort_keys=True, default=str)
    return move.request, step.agent, step.name, arguments


def _waste(alike: Sequence[Move], free: int, *, is_exact: bool) -> Waste:
    return Waste(alike[0], is_exact, [move.index for move in alike[1 + free :]])


def _failed(move: Move) -> bool:
    return read_call(move.index, move.step).failed


def _changed_state(move: Move) -> bool:
    return bool(move.step.changes_state) and read_call(move.index, move.step).ending == "succeeded"
