"""Values that were changed, made up or lost between two agents."""

import re
from collections.abc import Iterator, Sequence

from tracejury.scoring._faithfulness._wording._names import names
from tracejury.scoring._goal._facts import swap
from tracejury.scoring._goal._reading import Reading
from tracejury.scoring._handoffs._known import Fact, Known, arguments_as_text, facts_in
from tracejury.scoring._handoffs._legs import Leg
from tracejury.scoring._report import Evidence
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._tokens import keys, tokens
from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._tool_use._faults import Fault, short
from tracejury.semconv._content import Severity
from tracejury.trajectory import Trajectory

_PASS_IT_ON = "Pass the user's own words and the tools' results along with any summary."
_CHECKED_KINDS = ("id", "email", "amount", "date")
_FEW_AMOUNTS = 2
_ASKS = re.compile(
    r"(?i)\b(?:what|which|provide|give|share|tell|send|need|missing|(?:i|you) have)\b"
    r"(?! (?:else|to))"
)
_IS_A_REQUEST = re.compile(r"(?i)[?？؟]|\bplease\b|\bi(?:['’]ll| will)? need\b")
_OF_ANOTHER = re.compile(r"(?i)\b(?:other|another|new|different|else|alternat\w+)\b")
_NAMES_OF = {"email": r"e-?mail", "amount": "amount", "date": "date", "url": "url|link"}


def altered(leg: Leg, known: Known) -> Iterator[Fault]:
    """A value in the brief that the sender had from nowhere."""
    for value in facts_in(leg.brief):
        if value.kind not in _CHECKED_KINDS or known.has(value, leg.index):
            continue
        like = known.like(value, leg.index)
        told = f"The handoff to {leg.receiver} gives {short(value.text)}"
        fix = "Pass ids and amounts by code, or have the sender copy them from their source."
        if true := next((fact for fact in like if not leg.carries(fact.value)), None):
            # Among many amounts or dates, a new one may well have been worked out.
            is_sure = value.kind in ("id", "email") or len(like) <= _FEW_AMOUNTS
            message = f"{told}, where the sender had {short(true.value.text)}."
            yield leg.fault(
                "altered", "high" if is_sure else "medium", message, fix, [true.evidence]
            )
        elif value.kind == "email" or (value.kind == "id" and _is_used(value, leg)):
            yield leg.fault("invented", "medium", f"{told}, which is in no earlier step.", fix)


def _is_used(value: Value, leg: Leg) -> bool:
    """Or it may be the name of a standard or a product."""
    return any(value.text in arguments_as_text(step) for _, step in leg.work)


def garbled(leg: Leg, request: Reading, known: Known) -> Iterator[Fault]:
    """Two values of the request that changed places, or a person who became another."""
    fix = "Put the user's request in the handoff, word for word."
    brief = leg.brief[: len(request.text) * 4]
    if swapped := swap(request, Reading(brief)):
        message = swapped.reason.replace("The answer", f"The handoff to {leg.receiver}", 1)
        yield leg.fault("altered", "high", message, fix)
    lost = [n for n in _full_names(request.text) if leg.word_keys.isdisjoint(keys(n))]
    new = (name for name in _full_names(brief) if not known.has_word_of(name, leg.index))
    if lost and (other := next((n for n in new if keys(n).isdisjoint(keys(leg.receiver))), None)):
        message = f"The handoff to {leg.receiver} names {other}, where the user named {lost[0]}."
        yield leg.fault("altered", "high", message, fix)


def _full_names(text: str) -> list[str]:
    found = (name for name in names(text) if len(name.words) > 1)
    return [n.text for n in found if n.certain or text.endswith((" to ", " for "), 0, n.start)]


def guessed(leg: Leg, known: Known) -> Iterator[Fault]:
    """A value in the receiver's call that it had from nowhere, in place of one known before."""
    used: set[str] = set()
    strays = []
    for index, step in leg.work:
        for value in facts_in(arguments_as_text(step)) if step.kind == "tool" else ():
            used.update(value.gives)
            if value.kind in _CHECKED_KINDS and not (known.has(value, index) or leg.carries(value)):
                strays.append((index, step, value))
    for index, step, value in strays:
        like = known.like(value, leg.index)
        true = next((fact for fact in like if used.isdisjoint(fact.value.needs)), None)
        is_lost = true and leg.starts_afresh and not leg.carries(true.value)
        if true and (is_lost or (step.changes_state and value.kind in ("id", "email"))):
            message = (
                f"At step {index}, {leg.receiver} called {short(step.name or '')} with"
                f" {short(value.text)}, where the sender had {short(true.value.text)}."
            )
            severity: Severity = "medium" if step.changes_state is False else "high"
            yield leg.fault("wrong_value", severity, message, _PASS_IT_ON, [true.evidence])


def asked_again(leg: Leg, known: Known) -> Iterator[Fault]:
    """The receiver asks for what the user has given, before it has shown that it has it."""
    waiting = known.from_user(leg.index)
    question = None
    for index, step in leg.work:
        text = f"{step.content}\n{arguments_as_text(step)}"
        held = {key for value in find_values(text) for key in value.gives}
        shown = [fact for fact in waiting if not held.isdisjoint(fact.value.needs)]
        waiting = [fact for fact in waiting if held.isdisjoint(fact.value.needs)]
        if step.role == "user" and not step.internal:
            # In any language: it asked something, and the user only gave the value again.
            if question and shown and len(tokens(step.content)) <= 8:
                yield _asked(leg, shown[0], question)
            return
        for span in sentences(step.content) if step.role == "assistant" else ():
            quote = Evidence.of(index, step.content, *span)
            if _IS_A_REQUEST.search(quote.quote) and not _OF_ANOTHER.search(quote.quote):
                question = quote
                if fact := next((each for each in waiting if _asks_for(quote.quote, each)), None):
                    yield _asked(leg, fact, question)
                    return


def dropped(leg: Leg, siblings: Sequence[Leg], known: Known, run: Trajectory) -> Iterator[Fault]:
    """Where the brief is all that is seen to cross, the facts of the request belong in it."""
    if not (leg.is_declared or (leg.brief and not leg.work and leg.is_to_a_person)):
        return
    facts = known.from_user(leg.index)
    lost = [fact for fact in facts if not any(each.carries(fact.value) for each in siblings)]
    if leg.is_to_a_person:  # Who has the conversation too, and needs to find its subject.
        ids = [fact for fact in facts if fact.value.kind in ("id", "email")]
        lost = ids if not any(facts_in(leg.brief)) else []
    is_vague = leg.word_keys.isdisjoint(keys((run.goal or "")[:2_000]) - {"please"})
    if lost:
        is_all = len(lost) == len(facts) and (is_vague or len(lost) > 1) and not leg.is_to_a_person
        message = f"The handoff to {leg.receiver} leaves out {_listed([f.value for f in lost])}."
        quotes = [fact.evidence for fact in lost[:3]]
        yield leg.fault("dropped", "high" if is_all else "medium", message, _PASS_IT_ON, quotes)
    elif is_vague and not (leg.is_to_a_person or any(facts_in(leg.brief))):
        message = f"The handoff to {leg.receiver} has no word of the user's request."
        is_blank = len(leg.word_keys) < 2
        yield leg.fault("dropped", "high" if is_blank else "medium", message, _PASS_IT_ON)


def _asks_for(question: str, fact: Fact) -> bool:
    """By the word that the user put before an id, or by the kind of another value."""
    if not (asking := _ASKS.search(question)):
        return False
    name = _NAMES_OF.get(fact.value.kind)
    if fact.value.kind == "id":
        before = tokens(fact.step.content[max(0, fact.value.start - 40) : fact.value.start])
        labels = [each.word for each in before[-3:] if each.weight >= 1]
        for label in map(re.escape, labels[-1:]):
            name = rf"{label}(?: (?:number|id|code|reference)|\W*$)|(?<=which ){label}"
    return bool(name and re.compile(rf"\b(?:{name})", re.IGNORECASE).search(question, asking.end()))


def _asked(leg: Leg, fact: Fact, question: Evidence) -> Fault:
    message = f"{leg.receiver} asked for what the user had given: {short(fact.value.text)}."
    quotes = [fact.evidence, question]
    if leg.carries(fact.value):
        fix = "It was in the handoff. Tell the receiver to use what it is given."
        return leg.fault("asked_again", "medium", message, fix, quotes)
    return leg.fault("asked_again", "high", message, _PASS_IT_ON, quotes)


def _listed(values: Sequence[Value]) -> str:
    more = f" and {len(values) - 3} more" if values[3:] else ""
    return ", ".join(short(value.text) for value in values[:3]) + more
