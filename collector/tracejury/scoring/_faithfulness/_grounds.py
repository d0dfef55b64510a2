"""Judges a statement's values: each is in the evidence, follows from it, or is at fault."""

from bisect import bisect_left

from tracejury.scoring._faithfulness._arithmetic import Arithmetic
from tracejury.scoring._faithfulness._as_called import other_than_in_the_call
from tracejury.scoring._faithfulness._binding import Binder
from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._contradictions import contradicting, nearest
from tracejury.scoring._faithfulness._figures import Figure
from tracejury.scoring._faithfulness._hedges import excuse, is_name
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._faithfulness._source import Fact, Place, Source
from tracejury.scoring._faithfulness._weekdays import wrong_weekday
from tracejury.scoring._text._units import may_be_in, unit_after
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import term_set
from tracejury.semconv._content import Severity

_LOOK_AHEAD = 8

Derivation = tuple[str, tuple[Place, ...]]
"""How a value follows, and from what."""


class Grounds:
    def __init__(self, seen: Seen) -> None:
        self._seen = seen
        self._arithmetic = Arithmetic()
        self._request: Source | None = None
        self._said: list[Statement] = []
        self._facts: list[list[Fact | None]] = []
        self._proven: list[tuple[int, Figure]] = []
        self._binder: Binder | None = None

    def begin(self, message: str, said: list[Statement]) -> None:
        if (request := self._seen.request) and request is not self._request:
            self._request = request
            self._arithmetic.note_request(request)
        self._said, self._facts = said, [self._find(each) for each in said]
        found = any(map(any, self._facts))
        self._binder = Binder(message, self._seen.index.records) if found else None
        self._proven = [
            (number, Figure(value.number, "rounding", (fact.place,), value.kind))
            for number, each in enumerate(said)
            for value, fact in zip(each.values, self._facts[number], strict=True)
            if fact and value.number is not None and not is_name(value, each.text)
        ]

    def judge(self, number: int, calls: list[Call], judgement: Judgement) -> None:
        """Of the statement with that number, behind which the calls stand."""
        statement = self._said[number]
        rest: list[tuple[Value, Fault | None]] = []
        # Values that the evidence holds come first: they are the operands of the rest.
        for value, fact in zip(statement.values, self._facts[number], strict=True):
            fault = self._misplaced(value, fact, statement, calls) if fact else None
            if fact and not fault:
                judgement.support.append(fact.place)
                self._arithmetic.note(value, fact)
                self._seen.index.measures.note(value, statement.text, (fact.place,))
            else:
                rest.append((value, fault))
        for value, fault in sorted(rest, key=lambda pair: pair[1] is None):
            call = next((each for each in calls if each.mentions(value)), None)
            if call and value.kind != "amount" and not fault:
                judgement.support.append(Place(call.source, 0, len(call.source.text)))
            elif derived := self._derivation(value, number, is_misplaced=bool(fault)):
                how, operands = derived
                self._seen.index.measures.note(value, statement.text, operands)
                self._seen.worked_out.update(value.gives)
                judgement.support += operands
                judgement.derivation = f"{value.text} follows from the evidence ({how})."
            elif fault:
                judgement.faults.append(fault)
            elif reason := excuse(value, statement, self._seen):
                judgement.doubt = f"{value.text} {reason}."
            else:
                judgement.faults.append(self._invented(value, statement.text))

    def _find(self, statement: Statement) -> list[Fact | None]:
        """For each value, the fact that supports it best."""
        terms = term_set(statement.text)
        return [
            max(
                self._holding(value, statement.text), key=lambda f: _aptness(f, terms), default=None
            )
            for value in statement.values
        ]

    def _holding(self, value: Value, text: str) -> list[Fact]:
        """500 mg is no evidence of 500 g."""
        facts = self._seen.index.find(value)
        said = unit_after(value, text)
        return [each for each in facts if not said or may_be_in(said[0], each.units)]

    def _misplaced(
        self, value: Value, fact: Fact, statement: Statement, calls: list[Call]
    ) -> Fault | None:
        fault = self._binder.fault(statement, value) if self._binder else None
        if value.kind == "date" and not fault:
            fault = wrong_weekday(value, statement.text, self._seen.index.find(value))
        return fault or other_than_in_the_call(value, fact, statement, calls)

    def _derivation(self, value: Value, number: int, *, is_misplaced: bool) -> Derivation | None:
        """A misplaced value may be a true sum that equals some other field by chance."""
        index, text = self._seen.index, self._said[number].text
        if value.number is None:
            moved = None if is_misplaced else index.measures.derive(value, text)
            other = contradicting(value, text, index) if moved else None
            # Moving the very time that the claim speaks of does not make the claim true.
            return None if moved and other and other.place == moved[1][0] else moved
        if not is_misplaced and (converted := index.measures.derive(value, text)):
            self._arithmetic.note_figure(value, converted[1])
            return converted
        if is_name(value, text):
            return None
        if not is_misplaced and (exact := index.rough.behind(value, text)):
            return "rounding", (exact.place,)
        first = bisect_left(self._proven, number + 1, key=lambda pair: pair[0])
        ahead = [figure for _, figure in self._proven[first : first + _LOOK_AHEAD]]
        figure = self._arithmetic.derive(value, text, index.latest, ahead)
        if figure is None or (is_misplaced and len(figure.places) < 2):
            return None
        if is_misplaced and value.kind == "amount" != figure.kind:
            return None
        # The figure itself is there, and was turned down for its unit or currency.
        if figure.how == "rounding" and figure.number == value.number and index.has_figure(value):
            return None
        return figure.how, figure.places

    def _invented(self, value: Value, text: str) -> Fault:
        if other := contradicting(value, text, self._seen.index):
            message = f"The agent said {value.text} where the evidence says {other.value.text}."
            return Fault("contradicted", "critical", message, [other.place])
        near = nearest(value, text, self._seen.index)
        slight = value.kind in ("number", "time") and not is_name(value, text)
        slight = slight and not self._seen.index.measures.was_read_otherwise(value, text)
        severity: Severity = "medium" if slight else "high"
        message = f"The agent said {value.text}, which is in nothing that it had seen."
        return Fault("unsupported", severity, message, [near.place] if near else [])


def _aptness(fact: Fact, terms: frozenset[str]) -> tuple[bool, int]:
    return fact.place.source.was_consulted, len(fact.label & terms)
