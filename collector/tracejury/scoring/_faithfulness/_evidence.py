"""An index of all that the agent has seen so far. It only grows, as the run goes on."""

from collections import defaultdict, deque
from collections.abc import Callable

from tracejury.scoring._faithfulness._binding import Records
from tracejury.scoring._faithfulness._facts import read_facts
from tracejury.scoring._faithfulness._measures import Measures
from tracejury.scoring._faithfulness._rough import Rough
from tracejury.scoring._faithfulness._source import Fact, Source
from tracejury.scoring._faithfulness._states import States
from tracejury.scoring._faithfulness._wording import Wording
from tracejury.scoring._text._values import Value, form_of, is_identifier

_KEPT = 8
"""Facts kept under one key, so that a look-up costs the same in a run of any length."""


class Index:
    def __init__(self) -> None:
        self.wording = Wording()
        self.states = States()
        self.measures = Measures()
        self.rough = Rough()
        self.records = Records()
        self.sources: list[Source] = []
        self.latest: deque[Source] = deque(maxlen=3)
        self.has_gaps = False
        """The agent saw a result that was not recorded."""
        self._texts: set[str] = set()
        self._forms: set[tuple[int, str]] = set()
        self._by_key: dict[str, list[Fact]] = defaultdict(list)
        self._by_label: dict[tuple[str, str], dict[str, Fact]] = defaultdict(dict)

    def add(
        self,
        source: Source,
        echoed: Callable[[Value], bool] = lambda _: False,
        arguments: str = "",
    ) -> None:
        """Files a source, apart from the values that only repeat what the agent put in.

        The `arguments` of its call, as JSON, say what it is about and are evidence of nothing.
        """
        read = read_facts(source, self.states, is_repeat=source.text in self._texts)
        facts = [fact for fact in read if not echoed(fact.value)]
        self._texts.add(source.text)
        for fact in facts:
            self.add_fact(fact)
        self.records.add(source, facts, arguments)
        self.wording.add(source)
        self.sources.append(source)
        if source.was_consulted:
            self.latest.append(source)

    def add_fact(self, fact: Fact) -> None:
        fact.place.source.keys.update(fact.value.gives)
        self.measures.add(fact)
        self.rough.add(fact)
        if is_identifier(fact.value) or fact.value.kind == "email":
            self._forms.add(form_of(fact.value))
        for key in fact.value.gives:
            kept = self._by_key[key]
            kept.append(fact)
            del kept[:-_KEPT]
        for term in fact.label:
            distinct = self._by_label[sort_of(fact.value), term]
            if len(distinct) < 2 or fact.value.gives[0] in distinct:
                distinct[fact.value.gives[0]] = fact

    def find(self, value: Value) -> list[Fact]:
        """The facts that mean the same as the value, latest first."""
        return [fact for key in value.needs for fact in reversed(self._by_key.get(key, ()))]

    def has_figure(self, value: Value) -> bool:
        """In whatever unit or currency."""
        return value.gives[0] in self._by_key

    def has_name_like(self, name: Value) -> bool:
        return form_of(name) in self._forms

    def has_time_like(self, value: Value) -> bool:
        """Whether the evidence has a time that differs from this one by whole or half hours."""
        minute = value.minutes[0] % 30
        return any(f"time:{each}" in self._by_key for each in range(minute, 1440, 30))

    def labelled(self, value: Value, term: str) -> list[Fact]:
        """Up to two different values of the same sort that carry the term as their label."""
        return list(self._by_label.get((sort_of(value), term), {}).values())


def sort_of(value: Value) -> str:
    """Values of one sort can stand in each other's place."""
    return "figure" if value.number is not None or value.kind == "id" else value.kind
