"""Gives each statement of a message its verdict, from what the agent had seen."""

from collections.abc import Iterator
from typing import Protocol

from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._claims import Statement, statements
from tracejury.scoring._faithfulness._consistency import Consistency
from tracejury.scoring._faithfulness._deeds import Deeds
from tracejury.scoring._faithfulness._grounds import Grounds
from tracejury.scoring._faithfulness._judgement import Judgement
from tracejury.scoring._faithfulness._seen import Seen


class JudgeOfDeeds(Protocol):
    def judge(self, statement: Statement, judgement: Judgement) -> list[Call]: ...


class Judge:
    def __init__(self, seen: Seen) -> None:
        self._seen = seen
        self._grounds = Grounds(seen)

    def judge_message(self, message: str) -> Iterator[tuple[Statement, Judgement]]:
        return self._judged(message, list(statements(message)), Deeds(self._seen, message))

    def _judged(
        self, message: str, said: list[Statement], deeds: JudgeOfDeeds
    ) -> Iterator[tuple[Statement, Judgement]]:
        consistency = Consistency(message)
        wording = self._seen.index.wording
        wording.begin(message)
        self._grounds.begin(message, said)
        for number, statement in enumerate(said):
            judgement = Judgement()
            calls = deeds.judge(statement, judgement)
            self._grounds.judge(number, calls, judgement)
            if not statement.presupposed:
                wording.judge(statement, judgement)
                consistency.judge(statement, judgement)
            # "OPS-2 is open" has the wrong status, rather than the id of the wrong ticket.
            if any(fault.rule == "contradicted" for fault in judgement.faults):
                judgement.faults = [f for f in judgement.faults if f.rule != "misattributed"]
            if judgement.faults or not statement.presupposed:
                yield statement, judgement
