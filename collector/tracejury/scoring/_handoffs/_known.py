"""Which values a run had come by at each step, and which of them a stray one stands in for."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from tracejury.scoring._handoffs._legs import Leg
from tracejury.scoring._report import Evidence
from tracejury.scoring._safety._arguments import leaves
from tracejury.scoring._text._dates import names_a_relative_date
from tracejury.scoring._text._tokens import keys
from tracejury.scoring._text._values import Value, find_values, form_of, is_identifier
from tracejury.trajectory import Case, Step, Trajectory

_OF_MONEY = re.compile(r"(?i)(?:amount|price|total|cost|fee|balance)\W{1,5}$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SHORTEST_ID = 4
_MOST_RECENT = 24
"""How many values of one form are looked at, from the handoff backwards."""


@dataclass(frozen=True, slots=True)
class Fact:
    value: Value
    index: int
    """Of its step. Steps of earlier turns count back from -1."""
    step: Step
    evidence: Evidence


def facts_in(text: str) -> Iterator[Value]:
    """The values that single something out. A small count or a year does not."""
    for value in find_values(text):
        if value.kind == "number" and _OF_MONEY.search(
            text[max(0, value.start - 16) : value.start]
        ):
            yield value._replace(kind="amount")
        elif is_identifier(value):
            if len(value.text) >= _SHORTEST_ID and not _YEAR.fullmatch(value.text):
                yield value._replace(kind="id")
        elif value.kind not in ("number", "secret"):
            yield value


def arguments_as_text(step: Step) -> str:
    return "\n".join(f"{' '.join(path[-1:])}: {text}" for path, text in leaves(step.arguments))


class Known:
    def __init__(self, run: Trajectory, case: Case, legs: Sequence[Leg]) -> None:
        self._texts: list[tuple[str, int]] = []
        """Each with the step from which it was known. They are read only if a brief needs it."""
        self._by_form: dict[Hashable, list[Fact]] = defaultdict(list)
        self._from_user: list[Fact] = []
        self._has_relative_date = False
        # A call that runs an agent stands before that agent's work, and has its result after it.
        ends = {leg.index: leg.work[-1][0] for leg in legs if leg.work}
        for leg in legs:
            before = run.steps[leg.index - 1]
            if leg.index in ends and leg.brief in (text for _, text in leaves(before.arguments)):
                ends[leg.index - 1] = ends[leg.index]
        for text in (case.task or "", *case.references):
            self._texts.append((text, -1))
        for index, step in enumerate([*run.history, *run.steps], -len(run.history)):
            if not (step.role == "user" and step.internal):
                self._texts.append((step.content, ends.get(index, index)))
            self._texts.append((arguments_as_text(step), ends.get(index, index)))
            is_users = step.role == "user" and not step.internal
            if is_users or (step.kind in ("tool", "retrieval") and index not in ends):
                self._file(index, step, len(run.history))
            self._has_relative_date |= is_users and names_a_relative_date(step.content)

    def has(self, value: Value, before: int) -> bool:
        """Whether it had been seen, or may have been worked out."""
        if any(self._values_since.get(key, before) < before for key in value.needs):
            return True
        if value.kind != "amount" or value.number is None:
            return value.kind == "date" and self._has_relative_date
        amounts = [fact.value.number or Decimal() for fact in self.like(value, before)]
        results = [sum(amounts), *(a * times for a in amounts for times in range(2, 10))]
        results += (each for a, b in combinations(amounts, 2) for each in (a + b, abs(a - b)))
        return value.number in results

    def has_word_of(self, name: str, before: int) -> bool:
        return any(self._words_since.get(key, before) < before for key in keys(name))

    def like(self, value: Value, before: int) -> list[Fact]:
        """What the user or a tool had given in the same form, the latest first."""
        return _latest(self._by_form.get(_form(value), []), before)

    def from_user(self, before: int) -> list[Fact]:
        return _latest(self._from_user, before)

    @cached_property
    def _values_since(self) -> dict[str, int]:
        return self._since(lambda text: (key for each in find_values(text) for key in each.gives))

    @cached_property
    def _words_since(self) -> dict[str, int]:
        return self._since(keys)

    def _since(self, keys_in: Callable[[str], Iterable[str]]) -> dict[str, int]:
        latest_first = sorted(self._texts, key=lambda pair: -pair[1])
        return {key: index for text, index in latest_first for key in keys_in(text)}

    def _file(self, index: int, step: Step, earlier: int) -> None:
        for value in facts_in(step.content):
            evidence = Evidence.of(index, step.content, value.start, value.end)
            if index < 0:
                evidence.step, evidence.history_step = None, index + earlier
            fact = Fact(value, index, step, evidence)
            self._by_form[_form(value)].append(fact)
            if step.role == "user":
                self._from_user.append(fact)


def _form(value: Value) -> Hashable:
    return form_of(value) if value.kind == "id" else value.kind


def _latest(facts: list[Fact], before: int) -> list[Fact]:
    end = bisect_left(facts, before, key=lambda fact: fact.index)
    recent = facts[max(0, end - _MOST_RECENT) : end]
    return [*{fact.value.gives[0]: fact for fact in recent}.values()][::-1]
