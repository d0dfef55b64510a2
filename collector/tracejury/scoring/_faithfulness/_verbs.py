"""Kinds of action, so that "emailed" in a claim meets `send_message` in a call."""

import re
from collections.abc import Iterable
from itertools import chain

from tracejury.scoring._text._languages import english_verbs
from tracejury.scoring._text._memo import per_word
from tracejury.scoring._text._words import stem, term_set, word_set

_FAMILIES = {
    "send": "send email mail message notify forward reply invite share post publish text",
    "refund": "refund reimburse credit",
    "pay": "pay charge bill debit deduct transfer wire withdraw deposit",
    "cancel": "cancel void terminate unsubscribe revoke",
    "book": "book reserve schedule order purchase buy rebook",
    "return": "return exchange",
    "delete": "delete remove erase drop purge wipe clear",
    "update": """update change modify edit set reset rename move upgrade downgrade reschedule adjust
        replace switch add remove apply assign mark enable disable activate deactivate exchange
        rebook patch""",
    "create": "create add register save write upload store generate file open insert schedule",
    "escalate": "escalate transfer handoff",
    "deploy": "deploy release install restart push merge commit",
    "close": "close archive lock block suspend freeze",
    "approve": "approve grant",
}
_LIGHT = term_set(
    "issue process submit initiate place complete make finalize execute apply request"
)
"""These say only that something was done; the noun beside them says what."""
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        """sent:send paid:pay bought:buy sold:sell made:make wrote:write written:write
        rewrote:write rewritten:write withdrew:withdraw withdrawn:withdraw froze:freeze
        frozen:freeze set:set reset:reset shut:shut built:build rebuilt:rebuild put:put"""
    )
)
_CHANGE_NOTHING = term_set(
    """access analyse analyze answer ask assume attempt base calculate call check choose collect
    compare compile compute conclude confirm consider consult convert count cover decide describe
    detect determine discover draft encounter end estimate examine exceed expect experience explain
    explore extract face fail fetch filter finish focus follow gather guess help highlight hope
    identify include inspect intend interpret investigate learn like list locate look match mention
    miss need note notice observe obtain outline overlook pick plan prefer prepare present proceed
    provide pull query reach realise realize receive recommend report research retrieve review scan
    search select skip sort spot suggest summarise summarize test translate try use validate verify
    view want work"""
)
"""Verbs of reading, thinking and telling. Any other verb may report a change in the world."""
_BY_STEM: dict[str, set[str]] = {verb: set() for verb in _LIGHT}
for _family, _verbs in _FAMILIES.items():
    for _verb in _verbs.split():
        _BY_STEM.setdefault(stem(_verb), set()).add(_family)


def done_verb(word: str) -> str | None:
    """The stem of a lower-case word that reports an action as done."""
    if word in _IRREGULAR:
        return stem(_IRREGULAR[word])
    return stem(word) if word.endswith("ed") and stem(word) in _BY_STEM else None


def other_done_verb(word: str, following: str) -> str | None:
    """The stem of a verb in the past tense that belongs to no family, such as "dimmed"."""
    if word == "checked" and re.match(r" (?:in|out)(?:$|[^\w ]| f)", following):
        return "check"
    is_past = word.endswith("ed") and not word.endswith("eed") and len(word) > 4
    return stem(word) if is_past and may_change_something(stem(word)) else None


def may_change_something(verb: str) -> bool:
    return verb not in _CHANGE_NOTHING


def handing_over(verb: str) -> frozenset[str]:
    """To issue or submit a thing that is no action itself, such as a voucher, is to send it."""
    return frozenset({"send", "create"} if verb in (stem("issue"), "submit") else ())


def is_light(verb: str) -> bool:
    return verb in _LIGHT


def families(stems: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_families_of, stems)))


@per_word
def _families_of(term: str) -> Iterable[str]:
    if term in _BY_STEM:
        return _BY_STEM[term]
    return tuple(family for verb in english_verbs(term) for family in _BY_STEM[stem(verb)])
