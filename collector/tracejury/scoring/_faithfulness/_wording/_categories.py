"""A status, a category or an option that differs from the one in the record spoken of."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._wording._fields import Field, Records, phrases, spelling
from tracejury.scoring._faithfulness._wording._flags import state_of
from tracejury.scoring._faithfulness._wording._scales import agrees, is_rival, is_status, values
from tracejury.scoring._faithfulness._wording._topic import Topic
from tracejury.scoring._text._stance import Clause
from tracejury.scoring._text._tokens import keys
from tracejury.scoring._text._words import holds, word_set
from tracejury.semconv._content import Severity

_IN_GENERAL = re.compile(
    r"\b(?:can|be|only|any|or|than|options?|available|eligible|allow\w*)\b", re.IGNORECASE
)
_LINKING = word_set("is are was were has have been s isn aren wasn hasn haven remains comes come")
_AFTER_A_SUBJECT = _LINKING - {"s"} | word_set("for of on in with from to")
_BETWEEN = word_set("not t yet now still currently already successfully marked as in on a an")
_SORT = re.compile(r"\b([^\W\d]{2,20}) #?(?=[A-Za-z_-]{0,20}\d)")
_SAME_THINGS = (
    keys("order package parcel shipment purchase"),
    keys("booking reservation trip"),
    keys("ticket issue bug"),
    keys("build pipeline job workflow"),
    keys("invoice bill"),
)
_AT_ODDS = 0.5
_MOST_FIELDS = 24
_KEPT = 8


class Categories:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._keys_by_value: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, field: Field) -> None:
        for value in values(field.key, field.text):
            if len(kept := self._keys_by_value[value]) < _KEPT:
                kept[field.key] = None

    def judge(self, clause: Clause, topic: Topic, judgement: Judgement) -> None:
        reached = 0
        for first, last, value in phrases(clause.tokens, 3) if self._keys_by_value else ():
            if first >= reached and value in self._keys_by_value:
                reached = last
                fields = [
                    field
                    for key in self._keys_by_value[value]
                    for field in self._records.fields(key, topic.records)
                    if not state_of(field)
                ]
                self._compare(clause, range(first, last), topic, fields, judgement)

    def _compare(
        self, clause: Clause, at: range, topic: Topic, fields: Sequence[Field], judgement: Judgement
    ) -> None:
        records, said = self._records, clause.tokens[at.start : at.stop]
        value, stance = "".join(each.word for each in said), clause.stances[at.start]
        fresh = [each for each in fields if not records.is_stale(each)]
        # The status of an order is not that of its payment: keep to where the value could stand.
        sorts = {each.holders[0].key for each in fresh if is_rival(value, each)}
        fresh = [each for each in fresh if each.holders[0].key in sorts] or fresh
        field = next((each for each in reversed(fresh) if _is_said_of(clause, at, each)), None)
        if field is None:
            return
        same = [each for each in fields if agrees(value, each)]
        if stance == "affirmed" and len(same) == len(fields):
            judgement.support.append(field.place)
            return
        is_wish = not topic.is_named and records.is_wished(said, field)
        if is_wish or not topic.is_of_now or holds(_IN_GENERAL, topic.claim):
            return
        if stance == "denied" and _is_denied(clause, at.start):
            is_at_odds = is_sure = all(spelling(each.text) == value for each in fields)
        else:
            is_at_odds = (
                stance == "affirmed" and not same and not keys(field.text) <= _claimed(topic.claim)
            )
            is_exclusive = bool(topic.records) and not is_status(field.key)
            is_sure = is_exclusive or all(is_rival(value, each) for each in fresh)
        if not is_at_odds:
            return
        verb = "denied" if stance == "denied" else "said"
        message = f'The agent {verb} "{clause.words(at.start, at.stop - 1)}", but {field.says}.'
        if is_sure and _is_about(clause, at, field, topic):
            is_proved = topic.is_named or not records.is_hearsay(said)
            severity: Severity = "critical" if is_proved else "medium"
            judgement.faults.append(Fault("contradicted", severity, message, [field.place]))
        else:
            judgement.suspect(message, _AT_ODDS)


_claimed = lru_cache(maxsize=4)(keys)


def _is_said_of(clause: Clause, at: range, field: Field) -> bool:
    """Whether the words stand where a value of this field would: by its label, or after "is"."""
    before = clause.tokens[max(0, at.start - 5) : at.start]
    after = clause.tokens[at.stop : at.stop + 1]
    if any(token.key in keys(field.key) for token in before[-3:] + after):
        return True
    verbs = [each.word for each in before if each.word not in _BETWEEN]
    # "It is a red flag" says nothing of a colour.
    end = clause.tokens[at.stop - 1].end
    qualifies = any(each.weight == 1 and each.start == end + 1 for each in after)
    if is_status(field.key) and verbs and clause.tokens[at.start].word.endswith("ed") and not after:
        return True
    return not _LINKING.isdisjoint(verbs[-1:]) and (is_status(field.key) or not qualifies)


def _is_about(clause: Clause, at: range, field: Field, topic: Topic) -> bool:
    """Whether the clause is about the thing that has the field, and not, say, its payment."""
    things = _things(field)
    # The word before an id says what sort of thing it names, whatever the record calls that.
    things |= keys(" ".join(_SORT.findall(clause.text))) if topic.is_named else frozenset()
    before = clause.tokens[: at.start]
    subject = takewhile(lambda each: each.word not in _AFTER_A_SUBJECT, before)
    if telling := [each for each in subject if each.weight and not each.word.endswith("ly")]:
        # Nobody can tell what a word such as "PR" stands for.
        return telling[-1].key in things or len(telling[-1].word) < 3
    is_tied = any(each.key in things for each in clause.tokens if each.weight)
    return bool(topic.records) or is_tied or clause.tokens[0].word == "it"


def _things(field: Field) -> frozenset[str]:
    """The words by which a claim may call what has the field."""
    source = field.place.source
    names = [source.tool, *(holder.key for holder in field.holders)]
    for holder in field.holders[:2]:
        leaves = [each for each in holder.children[:_MOST_FIELDS] if not each.children]
        names += [source.text[each.start : min(each.end, each.start + 80)] for each in leaves]
        names += [
            each.key for each in leaves if each is leaves[0] or each.key.lower().endswith("id")
        ]
    things = keys(" ".join(names)) | keys(field.key)
    return things.union(*(each for each in _SAME_THINGS if not each.isdisjoint(things)))


def _is_denied(clause: Clause, at: int) -> bool:
    """Whether the denial falls on this very word, as in "has not been delivered"."""
    denied = zip(clause.tokens[:at], clause.stances, strict=False)
    return not any(token.weight == 1 for token, stance in denied if stance == "denied")
