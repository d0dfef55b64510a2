"""Answers that have the expected words, and say less with them. English only, but for names."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tracejury.scoring._goal._judgement import Judgement, lacking, unsure, wrong
from tracejury.scoring._goal._reading import Reading, Word
from tracejury.scoring._text._tokens import root
from tracejury.scoring._text._vocabulary import IRREGULAR
from tracejury.scoring._text._words import word_set

_NOT_YET = re.compile(
    r"""(?:\b(?:can|could|may|might|will|shall|should|would|(?:going|about|try|want|need)\ to)
        |['’]ll)(?:\ (?:be|now|\w+ly))*\ $""",
    re.IGNORECASE | re.VERBOSE,
)
_ALL = re.compile(r"(?i)\b(?:all|every|both)(?: of)?(?: the| your)? $")
_SOME = re.compile(r"(?i)\b(?:some|most|few|several|half|almost all)(?: of)?(?: the| your)? $")
_WITH_A_SIGN = re.compile(r"\b[A-Z]{1,3}(?:\+\+?|[#-])(?![\w+])")
_FAILURES = {root(word) for word in ("fail", "failure", "unsuccessful")}
_CALENDARS = (
    word_set("monday tuesday wednesday thursday friday saturday sunday"),
    word_set("january february march april june july august september october november december"),
)
_TITLES = word_set("mr mrs ms miss dr prof professor sir president")


def shortfalls(
    found: dict[Word, list[Word]], own: dict[str, list[Word]], wanted: Reading, said: Reading
) -> Iterator[Judgement]:
    """`found` has the answer's places for each expected word, and `own` its other words."""
    for word, places in found.items():
        ours = wanted.before(word.span[0])
        theirs = (said.before(each.span[0]) for each in places)
        if not places:
            yield from _another_day(word, own, wanted, said)
        elif _ALL.search(ours) and all(map(_SOME.search, theirs)):
            yield wrong("The answer says it only of some.", places[0].span)
        elif _is_done(word, ours) and all(map(_NOT_YET.search, theirs)):
            yield lacking(f"The answer does not say that it was {word.token.word}.", places[0].span)
    for name in {*_WITH_A_SIGN.findall(wanted.text)} - {*_WITH_A_SIGN.findall(said.text.upper())}:
        yield lacking(f'The answer does not give "{name}".')
    yield from _another_first_name(found, wanted, said)

    if not any(w.stance == "denied" or root(w.token.word) in _FAILURES for w in wanted.words):
        alone = {places[0].clause for places in found.values() if len(places) == 1}
        failures = (word for key in _FAILURES for word in own.get(key, ()))
        if any(word.stance == "affirmed" and word.clause in alone for word in failures):
            yield unsure("The answer tells of a failure.")


def _is_done(word: Word, before: str) -> bool:
    is_past = word.token.word.endswith("ed") or word.token.word in IRREGULAR
    return is_past and word.stance == "affirmed" and not _NOT_YET.search(before)


def _another_day(
    word: Word, own: dict[str, list[Word]], wanted: Reading, said: Reading
) -> Iterator[Judgement]:
    for names in (each for each in _CALENDARS if word.token.word in each):
        for other in (each for name in sorted(names) for each in own.get(root(name), ())):
            if other.is_capital and other.stance != "denied":
                told = (
                    f"The answer says {said.quote(other.span)}, and not {wanted.quote(word.span)}."
                )
                yield wrong(told, other.span)


def _another_first_name(
    found: dict[Word, list[Word]], wanted: Reading, said: Reading
) -> Iterator[Judgement]:
    leaders = {b: a for a, b in pairwise(said.words) if a.is_name and a.span[1] + 1 == b.span[0]}
    for first, last in pairwise(wanted.words):
        is_one_name = first.is_capital and last.is_name and first.span[1] + 1 == last.span[0]
        if is_one_name and found.get(first) == [] and found.get(last):
            other = leaders.get(found[last][0])
            if other and other.token.word not in _TITLES and other.key not in wanted.by_key:
                span = other.span[0], found[last][0].span[1]
                yield lacking(f"The answer names {said.quote(span)} instead.", span)
