"""Whether the evidence gives another value for the very thing that a claim speaks of."""

import re

from tracejury.scoring._faithfulness._evidence import Index
from tracejury.scoring._faithfulness._labels import AMOUNT, prose_label, unit
from tracejury.scoring._faithfulness._source import Fact
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import NEGATION, holds, term_set

_HEDGED = re.compile(
    r"\b(?:if|would|could|might|about|around|approximately|roughly|typically|usually|up to|than"
    r"|at least|example|e\.g|per|each|within|before|after|until)\b|~",
    re.IGNORECASE,
)
_CURRENCIES = term_set("usd eur gbp jpy inr chf")
_PARTS = term_set("tax fee paid subtotal")
"""Often the only money in a record, and yet not what a claim of a sum is about."""
_NAME_NOTHING = term_set("issued processed comes came made placed current")


def contradicting(value: Value, claim: str, index: Index) -> Fact | None:
    """The one value that a result gives under the same label, if no word sets the two apart."""
    if holds(_HEDGED, claim) or holds(NEGATION, claim) or value.text.isalpha():
        return None
    label = prose_label(value, claim) - _NAME_NOTHING
    described = label - {AMOUNT} | (unit(value, claim) if value.kind == "number" else set())
    for term in sorted(label):
        facts = index.labelled(value, term)
        if len(facts) != 1:
            continue
        fact, source = facts[0], facts[0].place.source
        if (
            source.was_consulted
            and described <= source.terms
            and fact.label & _PARTS <= label
            and _comparable(value, fact)
        ):
            return fact
    return None


def nearest(value: Value, claim: str, index: Index) -> Fact | None:
    """A value of the same sort and label: what the agent may have meant."""
    label = sorted(prose_label(value, claim), key=lambda term: (term == AMOUNT, term))
    facts = (fact for term in label for fact in reversed(index.labelled(value, term)))
    told = (fact for fact in facts if fact.place.source.kind != "system")
    return next((fact for fact in told if _comparable(value, fact)), None)


def _comparable(value: Value, fact: Fact) -> bool:
    other = fact.value
    if value.kind == "amount":
        named = {other.currency} if other.currency else fact.place.source.terms & _CURRENCIES
        is_total = AMOUNT in fact.label and "per" not in fact.label
        return is_total and (not named or value.currency in named)
    if value.kind == "number" and other.kind == "id":
        return len(value.text) >= 4
    if (value.kind, other.kind) == ("percentage", "number"):
        return (other.number or 0) <= 100
    return value.kind == other.kind
