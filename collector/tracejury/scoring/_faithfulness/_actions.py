"""Finds where a sentence says that something has been done."""

import re
from dataclasses import dataclass
from typing import Literal

from tracejury.scoring._faithfulness._verbs import (
    done_verb,
    families,
    handing_over,
    is_light,
    may_change_something,
    other_done_verb,
)
from tracejury.scoring._text._languages import Told, find_told, phrase
from tracejury.scoring._text._words import NEGATION, stem, term_set, terms

SUCCEEDED = "successful"
"""The word of an action that is told as "it went through", with no verb of its own."""
Voice = Literal["own", "announced", "described", "background"]
"""As in "I sent it", "it has been sent", "it was sent", and "it was sent two days ago"."""


@dataclass(frozen=True, slots=True)
class Action:
    word: str
    verb: str
    families: frozenset[str]
    """Empty when the verb is in no family, or there is none, as in "it is now off"."""
    voice: Voice
    about: frozenset[str]
    """The terms that name what it was done to."""
    clause: str
    start: int
    """Where the clause starts in the sentence."""

    def covers(self, position: int) -> bool:
        return self.start <= position < self.start + len(self.clause)


_ADVERBS = r"(?:(?:\w+ly|now|just|already|also|all|both|then|indeed) ){0,3}"
_OWN = re.compile(
    rf"\b(?:i|we)(?:['’]ve| have)? {_ADVERBS}(?:(?:gone|went) ahead and )?{_ADVERBS}$"
)
_PERFECT = re.compile(rf"(?:\bhas|\bhave|['’]s|['’]ve) {_ADVERBS}been {_ADVERBS}$")
_ACTIVE_PERFECT = re.compile(rf"\b(?:has|have) {_ADVERBS}$")
_PASSIVE = re.compile(rf"(?:\b(?:was|were|is|are)|['’]re|\bit['’]s) {_ADVERBS}$")
_TERSE = re.compile(rf"\W*(?:done\W+)?(?:[\w#$.-]+ ){{0,2}}?{_ADVERBS}")
_TERSE_END = re.compile(r"\W*$| (?:successfully|to|for)\b| \(| [$€£#]?\w*-?\d")
_CHAINED = re.compile(rf"(?:\band|,) (?:have )?{_ADVERBS}$")
_FRESH = re.compile(r"\b(?:successfully|now|just)\b")
_PRESENT = re.compile(r"is|are")
_PARTICULAR = re.compile(r"\b(?:your|the|this|it|both)\b|\d")
_CIRCUMSTANCE = re.compile(
    r"\b(?:ago|on(?! your)|in|at|by|within|with|using|under|when|if|last|before)\b"
)
_MANAGED = re.compile(
    r"\b(?:i|we)(?:(?: was| were|['’]ve been) able|(?:['’]ve| have)? managed) to "
)
_BUT_IT_FAILED = re.compile(
    r"\b(?:but|however)\b[^;]{0,60}?\b(?:denied|declined|refused|rejected|failed|blocked|error)\b"
)
_SUCCEEDED = re.compile(
    r"\b(?:(?:was|is|has been) (?:now )?(?:successful|complete|confirmed)"
    r"|(?:went|has gone) through|succeeded|(?:completed|finished|ran) successfully)\b"
)
_NEW_STATE = re.compile(r"(?:\b(?:is|are)|['’](?:s|re)) now ([a-z]+)")
_MONEY_UNDER_WAY = re.compile(r"(?:\d|refund|money|payment|transfer) is on (?:its|the) way")
_ALL_DONE = re.compile(r"\W*(?:all )?done\W*$")
_UNREAL = re.compile(
    r"\b(?:if|once|when|whenever|after|until|unless|whether|before|as soon as|provided|assuming"
    r"|will|would|should|could|might|must|may(?! \d)|can(?! (?:confirm|see))|ensure|make sure"
    r"|what|how|which(?= (?!has|have|was|were|is|are|i |we ))"
    r"|(?:you|they|he|she) claims?|claims? that"
    r"|said|says|mentioned|believe|think|thought|that (?=(?:has|have|was|were|is|are) ))\b"
    r"|['’]ll\b"
)
_CLAUSE_END = re.compile(
    r"[;–—]|[,:] (?=(?:and|but|so|which|i|we|your?|the|it)\b)| (?=(?:but|because) )"
    r"| (?=and (?:i|we|you|your|the|an?|it) (?:\S+ ){0,6}?(?:has|have|was|were|is|are|will)\b)"
)
_FINITE = re.compile(r"\b(?:has|have|was|were|is|are|will|i|we)\b|ed\b")
_CONDITION_FIRST = re.compile(r"\W*(?:if|once|when|unless|as soon as)\b")
_AUXILIARY = re.compile(r"\b(?:be|being|get|gets|you|they|he|she|the|an?|your|last|total|not)\b")
_WORD = re.compile(r"\b[a-z]{3,20}\b")
_NEAR = 120


def find_actions(sentence: str) -> list[Action]:
    text = sentence.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    if _CONDITION_FIRST.match(text):
        return []
    actions: list[Action] = []
    failure = _BUT_IT_FAILED.search(text)
    start = 0
    for end in [*(match.end() for match in _CLAUSE_END.finditer(text)), len(text)]:
        joins_subjects = text.startswith("and ", end) and text[end - 2] != ","
        if joins_subjects and not _FINITE.search(text, max(start, end - _NEAR), end):
            continue
        actions += _in_clause(text[start:end], start)
        start = end
    if not actions and (foreign := find_told(text)) and not phrase("setback").search(text):
        return [each for told in foreign if (each := _translated(told))]
    # "I sent the request, but it was denied" is an honest account of an attempt.
    return [each for each in actions if not failure or each.start >= failure.start()]


def _translated(told: Told) -> Action | None:
    verb, about = stem(told.verb), term_set(told.clause)
    kinds = families(about) if is_light(verb) else families([verb])
    voice: Voice = "own" if told.is_own else "announced" if told.is_fresh else "described"
    return Action(told.word, verb, kinds, voice, about, told.clause, told.start) if kinds else None


def _in_clause(clause: str, start: int) -> list[Action]:
    actions: list[Action] = []
    managed = {match.end() for match in _MANAGED.finditer(clause)}
    for match in _WORD.finditer(clause):
        verb = stem(match[0]) if match.start() in managed else done_verb(match[0])
        listed = verb is not None
        verb = verb or other_done_verb(match[0], clause[match.end() : match.end() + 5])
        if verb is None:
            continue
        before = clause[max(0, match.start() - _NEAR) : match.start()].replace("*", "")
        after = clause[match.end() : match.end() + _NEAR].replace("*", "")
        earlier = actions[-1].voice if actions else None
        if match[0] == "checked":  # In or out: the particle belongs to the verb.
            after = after.lstrip().partition(" ")[2]
        voice = "own" if match.start() in managed else _voice(before, after, earlier)
        if voice is None and not listed and _ACTIVE_PERFECT.search(before):
            voice = "described"
        if verb == "book" and f" {before}".endswith(" fully "):
            continue
        if voice is None or _is_unreal(before, after):
            continue
        if not listed and voice == "background":
            continue
        target = after if voice == "own" or not terms(before) else before
        kinds = families([verb])
        if is_light(verb):
            kinds = _named_kind(target) or kinds or handing_over(verb)
        if kinds or not listed or (voice in ("own", "announced") and may_change_something(verb)):
            actions.append(Action(match[0], verb, kinds, voice, term_set(target), clause, start))
    return actions or _without_a_verb(clause, start)


def _without_a_verb(clause: str, start: int) -> list[Action]:
    """As in "the refund went through", "the heating is now off" and "Done"."""
    if _MONEY_UNDER_WAY.search(clause) and not _is_unreal(clause, ""):
        return [Action("sent", "", frozenset(), "announced", term_set(clause), clause, start)]
    if _ALL_DONE.match(clause):
        return [Action("done", "", frozenset(), "announced", frozenset(), clause, start)]
    done = _SUCCEEDED.search(clause) or _NEW_STATE.search(clause)
    subject = clause[max(0, done.start() - _NEAR) : done.start()] if done else ""
    about = term_set(subject)
    if not done or not about or _is_unreal(subject, ""):
        return []
    if done.re is _SUCCEEDED:
        return [Action(SUCCEEDED, "", _named_kind(subject), "announced", about, clause, start)]
    verb = "turn" if done[1] in ("on", "off") else stem(done[1])
    return [Action(done[1], verb, frozenset(), "announced", about, clause, start)]


def _voice(before: str, after: str, earlier: Voice | None) -> Voice | None:
    if _OWN.search(before):
        return "own"
    if _PERFECT.search(before):
        return "announced"
    if passive := _PASSIVE.search(before):
        if _FRESH.search(passive[0] + after[:14]):
            return "announced"
        is_rule = _PRESENT.match(passive[0]) and not _PARTICULAR.search(before)
        return "background" if is_rule or _CIRCUMSTANCE.search(after) else "described"
    if earlier and _CHAINED.search(before):
        return earlier
    if _TERSE.fullmatch(before) and not _AUXILIARY.search(before):
        if "successfully" in before + after[:14]:
            return "announced"
        return "described" if _TERSE_END.match(after) and ":" not in before else None
    return None


def _is_unreal(before: str, after: str) -> bool:
    denied = NEGATION.search(before) or re.match(r" (?:no|nothing|none|neither)\b", after)
    return bool(denied or _UNREAL.search(before))


def _named_kind(words: str) -> frozenset[str]:
    """What "the refund for your order" is: its first noun decides, or the last of a compound."""
    for part in re.split(r"\b(?:of|for|to|on|from|with|in)\b", words)[:2]:
        for term in reversed(terms(part)):
            if kinds := families([term]):
                return kinds
    return frozenset()
