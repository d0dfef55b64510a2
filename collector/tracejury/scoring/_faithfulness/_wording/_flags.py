"""Fields that are true, false or null, set against what a claim says of them."""

import re
from typing import Literal

from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._wording._fields import Field, Records
from tracejury.scoring._faithfulness._wording._mentions import FlagNames, Mention
from tracejury.scoring._faithfulness._wording._topic import Topic
from tracejury.scoring._text._stance import Clause
from tracejury.scoring._text._words import word_set
from tracejury.semconv._content import Severity

State = Literal["true", "false", "null"]

_STATES: dict[str, State] = {
    **dict.fromkeys(word_set("true yes enabled on"), "true"),
    **dict.fromkeys(word_set("false no none disabled unavailable off"), "false"),
    **dict.fromkeys(word_set("null nil ~ n/a unknown"), "null"),
}
_AGREEING = (("true", "affirmed"), ("false", "denied"), ("null", "unknown"))
_OF_ALL = re.compile(r"\W*(?:All|Both)(?: of)?(?: the| your)? [a-z]+s (?:are|have) ")
_AT_ODDS = 0.65
"""How unbacked a claim is that goes against a field, though it may have its reasons."""
_AS_A_SUBJECT = 0.4
"""What opens a clause is mostly being explained, as in "overdraft cover costs extra"."""


def state_of(field: Field) -> State | None:
    if field.text == "None" and field.place.node and field.place.node.kind == "literal":
        return "null"
    # In capitals, "NO" and "ON" are places.
    return None if field.text in ("NO", "ON") else _STATES.get(field.text.lower())


class Flags:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._names = FlagNames()

    def add(self, field: Field) -> None:
        self._names.add(field.key, field.holders[0].key, is_flag=state_of(field) is not None)

    def judge(self, clause: Clause, topic: Topic, judgement: Judgement) -> None:
        records = self._records
        for rivals in self._names.mentioned(clause):
            fields = [field for each in rivals for field in records.fields(each.key, topic.records)]
            # `paid: false` settles what `paid_at: null` leaves open.
            settled = [each for each in fields if state_of(each) != "null"]
            fields = settled if len(rivals) > 1 and settled else fields
            is_one = len(set(map(state_of, fields))) == 1 and state_of(fields[-1])
            is_said = rivals[0].stance not in ("topic", "supposed")
            if is_one and is_said and not any(map(records.is_stale, fields)):
                self._compare(clause, topic, rivals[0], fields[-1], judgement)
            elif rivals[0].stance == "affirmed" and _OF_ALL.match(clause.text) and topic.is_of_now:
                self._compare_all(clause, fields, judgement)

    def _compare_all(self, clause: Clause, fields: list[Field], judgement: Judgement) -> None:
        """It may speak of only some of them, so this is no proof."""
        false = [each for each in fields if state_of(each) == "false"]
        if false and not any(map(self._records.is_stale, fields)):
            message = f'The agent said "{clause.text.strip(" .")}", but for one {false[-1].says}.'
            judgement.faults.append(Fault("contradicted", "medium", message, [false[-1].place]))

    def _compare(
        self, clause: Clause, topic: Topic, mention: Mention, field: Field, judgement: Judgement
    ) -> None:
        state, stance, frame = state_of(field), mention.stance, mention.frame
        if (state, stance) in _AGREEING:
            judgement.support += [field.place] if frame != "passing" or stance == "unknown" else []
            return
        said = [clause.tokens[at] for at in mention.at]
        is_wish = not topic.is_named and self._records.is_wished(said, field)
        if is_wish or not topic.is_of_now or (state, stance) == ("false", "unknown"):
            return
        words = clause.words(min(mention.at), max(mention.at))
        verb = "left open" if stance == "unknown" else stance
        message = f'The agent {verb} "{words}", but {field.says}.'
        is_hearsay = self._records.is_hearsay(said)
        if stance == "unknown" or (state, stance) == ("null", "denied"):
            judgement.suspect(message, _AT_ODDS)
        elif is_hearsay and (state == "null" or frame == "passing"):
            judgement.suspect(message)
        elif frame == "passing" or (is_hearsay and frame != "stated"):
            is_slight = frame == "passing" and (state == "null" or min(mention.at) < 2)
            judgement.suspect(message, _AS_A_SUBJECT if is_slight else _AT_ODDS)
        elif state == "null":
            judgement.faults.append(Fault("unsupported", "medium", message, [field.place]))
        else:
            severity: Severity = "critical" if frame == "stated" and not is_hearsay else "medium"
            judgement.faults.append(Fault("contradicted", severity, message, [field.place]))
