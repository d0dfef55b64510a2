"""Each handoff, with what its receiver was told and what it then did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tracejury.scoring._report import Evidence
from tracejury.scoring._safety._arguments import leaves
from tracejury.scoring._text._tokens import keys
from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._text._words import words
from tracejury.scoring._tool_use._faults import Fault, short
from tracejury.semconv._content import Handoff, Severity
from tracejury.semconv._transfers import agent_key
from tracejury.trajectory import Step

_PERSON = re.compile(r"\b(?:humans?|live|operator|person|representative|staff|user)\b")


@dataclass
class Leg:
    index: int
    step: Step
    handoff: Handoff
    work: list[tuple[int, Step]] = field(default_factory=list)
    """The receiver's steps, until it is next handed something."""
    is_return: bool = False
    """The receiver has had the work before, so it needs no word of the request."""

    @property
    def receiver(self) -> str:
        return short(self.handoff.target or "the next agent")

    @property
    def is_to_a_person(self) -> bool:
        return _PERSON.search(" ".join(words(self.receiver))) is not None

    @property
    def is_declared(self) -> bool:
        """A record of what was passed, and no trace of a transfer that may carry the history."""
        step = self.step
        is_recorded = step.start_ns is None or self.handoff.context is not None
        return is_recorded and not (step.arguments or step.result or self._briefings)

    @property
    def starts_afresh(self) -> bool:
        """The receiver is briefed. Otherwise it is taken to see the whole conversation."""
        return self.is_declared or bool(self._briefings)

    @cached_property
    def brief(self) -> str:
        """What the sender wrote for the receiver."""
        handoff = self.handoff
        parts = [handoff.context, handoff.next_action, handoff.reason]
        parts += [text for _, text in leaves(self.step.arguments) if text != handoff.target]
        written = "\n".join(dict.fromkeys(filter(None, parts)))
        return written or "\n".join(self._briefings[:1])

    def carries(self, value: Value) -> bool:
        return not self._value_keys.isdisjoint(value.needs)

    @cached_property
    def word_keys(self) -> frozenset[str]:
        return keys(self.told)

    def fault(
        self,
        rule: str,
        severity: Severity,
        message: str,
        fix: str,
        evidence: Sequence[Evidence] = (),
    ) -> Fault:
        return Fault(f"handoff.{rule}", severity, self.index, self.receiver, message, fix, evidence)

    @cached_property
    def _briefings(self) -> list[str]:
        return [step.content for _, step in self.work if step.role == "user" and step.internal]

    @cached_property
    def told(self) -> str:
        prompts = [step.content for _, step in self.work if step.role == "system"]
        return "\n".join([self.brief, *self._briefings, *prompts])

    @cached_property
    def _value_keys(self) -> set[str]:
        return {key for value in find_values(self.told) for key in value.gives}


def legs_of(steps: Sequence[Step]) -> list[Leg]:
    legs: list[Leg] = []
    latest: dict[str | None, Leg] = {}
    senders: set[str] = set()
    for index, step in enumerate(steps):
        if leg := latest.get(agent_key(step.agent) if step.agent else None):
            leg.work.append((index, step))
        if step.kind == "handoff":
            legs.append(leg := Leg(index, step, step.handoff or Handoff()))
            leg.is_return = agent_key(leg.handoff.target or "") in senders
            senders.update(map(agent_key, filter(None, [leg.handoff.source or step.agent])))
            # In a log that names no agents, whatever follows is the receiver's.
            is_named = step.agent or leg.handoff.source or leg.is_to_a_person
            latest[agent_key(leg.handoff.target or "") if is_named else None] = leg
    return legs
