"""A limit that the user set, and that a briefed agent was never told of. English only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tracejury.scoring._handoffs._known import arguments_as_text, facts_in
from tracejury.scoring._handoffs._legs import Leg
from tracejury.scoring._report import Evidence
from tracejury.scoring._text._tokens import keys, tokens
from tracejury.scoring._text._values import find_values
from tracejury.scoring._tool_use._call import read_call
from tracejury.scoring._tool_use._faults import Fault, short
from tracejury.semconv._content import Severity
from tracejury.trajectory import Step

_CONSTRAINT = re.compile(
    r"""\b(?:(?P<ban>(?<!\bI\ )(?<!\bwe\ )(?:do\ not|don['’]t|never)(?!\ (?:forget|worry|hesitate))
              |must\ not|avoid|(?<=[,.;]\ )no(?=\ (?!more|problem|rush|thank|worr)))
         |(?P<cap>(?:no|not)\ more\ than|at\ most|max(?:imum)?|under(?=\ \W?\d)|budget)
         |must|allergic\ to|(?<!not\ )only|without)
        \ (?P<what>(?:[^.,;!?\n]|[.,]\d){1,80})""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST = 20


@dataclass(frozen=True, slots=True)
class Constraint:
    index: int
    match: re.Match[str]


def constraints_of(steps: Sequence[Step]) -> list[Constraint]:
    return [
        Constraint(index, match)
        for index, step in enumerate(steps)
        if step.role == "user" and not step.internal
        for match in _CONSTRAINT.finditer(step.content)
    ][:_MOST]


def untold(leg: Leg, constraints: Sequence[Constraint]) -> Iterator[Fault]:
    """A helper that only looks things up for its sender needs to know of none."""
    acts = [
        step
        for index, step in leg.work
        if step.changes_state and read_call(index, step).ending == "succeeded"
    ]
    has_a_say = acts or leg.is_declared or any(step.is_reply for _, step in leg.work)
    if not (leg.starts_afresh and has_a_say):
        return
    for each in constraints:
        is_turned = _is_turned_round(each.match, leg)
        if each.index < leg.index and (is_turned or not _crossed(each.match["what"], leg)):
            quote = Evidence.of(each.index, each.match.string, *each.match.span())
            breach = next((step for step in acts if _breaks(step, each.match)), None)
            message = f'{leg.receiver} was not told that the user said "{short(quote.quote)}"'
            message += f", and called {short(breach.name or '')} against it." if breach else "."
            fix = "Put the user's conditions in the handoff, word for word."
            severity: Severity = "high" if breach or is_turned else "medium"
            yield leg.fault("constraint_lost", severity, message, fix, [quote])


def _is_turned_round(constraint: re.Match[str], leg: Leg) -> bool:
    """A line of the brief orders what the user banned."""
    verb = re.escape(constraint["what"].split()[0]) if constraint["what"].strip() else None
    orders = verb and re.search(rf"(?im)(?:^|[.:;] |\bplease ){verb}\b", leg.brief)
    return bool(constraint["ban"] and orders) and not _CONSTRAINT.search(leg.brief)


def _crossed(what: str, leg: Leg) -> bool:
    if values := [*find_values(what)]:
        return any(map(leg.carries, values))
    telling = [token.key for token in tokens(what) if token.weight >= 1]
    return 2 * sum(key in leg.word_keys for key in telling) >= len(telling)


def _breaks(call: Step, constraint: re.Match[str]) -> bool:
    if constraint["ban"]:
        banned = [token.key for token in tokens(constraint["what"]) if token.weight >= 1]
        return banned[0] in keys((call.name or "").replace("_", " ")) if banned else False
    caps, spent = (
        [value.number or 0 for value in facts_in(text) if value.kind == "amount"]
        for text in (constraint["what"], arguments_as_text(call))
    )
    return bool(constraint["cap"] and caps and spent) and max(spent) > caps[0]
