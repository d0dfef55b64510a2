"""Goes through a message for real values that stand in the wrong place."""

import re

from tracejury.scoring._faithfulness._binding._outline import Mention, Outline
from tracejury.scoring._faithfulness._binding._prose import rival_sentence
from tracejury.scoring._faithfulness._binding._records import Records
from tracejury.scoring._faithfulness._binding._repeats import is_repeated
from tracejury.scoring._faithfulness._binding._rivals import Rival, find_rival
from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._judgement import Fault
from tracejury.scoring._text._values import Value

_COMPARED = re.compile(r"\b(?:than|instead of|not) \W{0,3}$")
"""What follows is the value of something else."""
_OPERAND = re.compile(r" (?:[+=] |- [\d:.$]+ = )")


class Binder:
    def __init__(self, message: str, records: Records) -> None:
        records.catch_up()
        self._records = records
        self._outline = Outline(message, records.knows)

    def fault(self, statement: Statement, value: Value) -> Fault | None:
        """For a value that the evidence holds somewhere."""
        start = statement.start + value.start
        if _COMPARED.search(statement.text, max(0, value.start - 16), value.start):
            return None
        if _OPERAND.match(statement.text, value.end):
            return None
        rival = self._rival(value, start)
        if rival and (rival.stated_at is None or self._is_swapped(rival.stated_at, value)):
            return _misattributed(value, rival)
        stated = {key for each in statement.values for key in each.needs}
        if rival := rival_sentence(value, statement.text, stated, self._records):
            return _misattributed(value, rival)
        if is_repeated(self._outline, value, start) and self._is_one_of_several(value):
            message = f"The agent lists {value.text} twice, as if it named two things."
            return Fault("inconsistent", "medium", message, [])
        return None

    def _rival(self, value: Value, start: int) -> Rival | None:
        return find_rival(
            value, self._outline.around(start, start + len(value.text)), self._records
        )

    def _is_swapped(self, other: Mention, value: Value) -> bool:
        """Each of the two stands where the other belongs."""
        rival = self._rival(other.value, other.start) if other.value else None
        return bool(rival and not set(value.needs).isdisjoint(rival.fact.value.gives))

    def _is_one_of_several(self, value: Value) -> bool:
        """No result repeats it in one column, as an order of two like items does."""
        cells = set(self._records.holding(value.needs[:1]))
        columns = [
            (cell.order, cell.column) for cell in cells if cell.record.name and not cell.is_argument
        ]
        return len(columns) == len(set(columns))


def _misattributed(value: Value, rival: Rival) -> Fault:
    message = (
        f"The agent said {value.text} where the evidence says {rival.fact.value.text}; "
        f"{value.text} belongs to another {rival.wrong}."
    )
    places = [fact.place for fact in (rival.fact, rival.instead_of) if fact]
    return Fault("misattributed", "high", message, places)
