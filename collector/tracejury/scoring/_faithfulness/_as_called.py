"""An action that was done, but not with the sum, time or file that the agent says."""

import re

from tracejury.scoring._faithfulness._actions import Action
from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._judgement import Fault
from tracejury.scoring._faithfulness._labels import AMOUNT, prose_label
from tracejury.scoring._faithfulness._source import Fact, Place
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import FILE_NAME

_OBJECT = re.compile(r" (?:the )?(?:file )?[`*\"']*(?:[\w.~-]{0,80}/){0,16}")
_OF_FILES = frozenset({"delete", "update", "create"})
_IN_A_ZONE = re.compile(r"(?:z|[+-]\d\d:\d\d)$", re.IGNORECASE)


def other_than_in_the_call(
    value: Value, fact: Fact, statement: Statement, calls: list[Call]
) -> Fault | None:
    """As in "I sent $500", where the call sent another sum and $500 is, say, the balance."""
    is_the_deed = any(action.covers(value.start) for action in statement.actions)
    if not is_the_deed or any(call.mentions(value) for call in calls):
        return None
    given = [(call, each) for call in calls for each in _in_its_place(value, fact, statement, call)]
    stated = {key for each in statement.values for key in (*each.needs, each.gives[0])}
    if not given or any(not stated.isdisjoint(each.gives) for _, each in given):
        return None
    call, used = given[0]
    message = f"The agent said {value.text}, but it called {call.source.tool} with {used.text}."
    places = [Place(call.source, 0, len(call.source.text)), fact.place]
    return Fault("misattributed", "high", message, places)


def _in_its_place(value: Value, fact: Fact, statement: Statement, call: Call) -> list[Value]:
    if value.kind == "amount":
        is_named_rightly = (prose_label(value, statement.text) & fact.label) - {AMOUNT}
        return list(call.sums) if len(call.sums) == 1 and not is_named_rightly else []
    # What the user asked for is no evidence of what was done.
    if value.kind not in ("date", "time") or fact.place.source.kind != "user":
        return []
    if any(each.kind == "time" and _IN_A_ZONE.search(each.text) for each in call.arguments):
        return []
    return [each for each in call.arguments if each.kind == value.kind]


def changed_file(action: Action) -> str | None:
    """The name in "I deleted notes.txt"."""
    _, _, rest = action.clause.partition(action.word)
    before = _OBJECT.match(rest) if action.families and action.families <= _OF_FILES else None
    name = before and FILE_NAME.match(rest, before.end())
    return name[0] if name else None
