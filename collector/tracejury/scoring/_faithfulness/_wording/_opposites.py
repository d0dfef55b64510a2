"""A claim that says what a passage says, but for a negation or an antonym."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from tracejury.scoring._faithfulness._judgement import Fault
from tracejury.scoring._faithfulness._wording._passages import Passage
from tracejury.scoring._text._antonyms import antonym, opposites
from tracejury.scoring._text._spoken import language
from tracejury.scoring._text._stance import ABSENCES, Clause, clauses
from tracejury.scoring._text._tokens import FUNCTION_KEYS, Token, key_of_root, root

_STATES_NOTHING = re.compile(r"[?？؟]\W{0,4}$|[{}]|==|=>")
"""A question, or code."""
_LEAST = 1.2
"""The weight of words that two clauses must share before they are taken to speak of one thing."""


def opposed(clause: Clause, nearest: Sequence[Passage], spoken: str) -> Fault | None:
    """The fault, if a passage says the opposite and none says the same."""
    if not clause.is_asserted:
        return None
    fault = None
    for passage in (each for each in nearest if not _lacks_a_word(each, clause)):
        for other in _clauses(passage.sentence or "", spoken):
            turns, unshared = _turns(clause, other)
            if turns is None or not other.is_asserted:
                continue
            if turns % 2 == 0:
                return None
            if fault is None and passage.place.source.was_consulted:
                said = clause.text.strip(" .,。")[:120]
                message = f'The agent said "{said}", but the evidence says the opposite.'
                fault = Fault(
                    "contradicted", "medium" if unshared else "high", message, [passage.place]
                )
    return fault


def _lacks_a_word(passage: Passage, clause: Clause) -> bool:
    """Without a telling word or its opposite, `_turns` would turn down each of its clauses."""
    if not (passage.sentence or "").isascii():
        return False  # Its clauses may hold pieces of words that it does not hold as a whole.
    for key, token in {token.key: token for token in clause.tokens}.items():
        if token.weight == 1 and token.word.isalpha() and key not in passage.keys:
            forms = {key, *map(key_of_root, opposites(token.word))}
            if forms.isdisjoint(passage.keys) and forms.isdisjoint(FUNCTION_KEYS):
                return True
    return False


def agrees(said: Sequence[Clause], passage: Passage, spoken: str) -> bool:
    """Whether the passage asserts it too, and denies something just where the claim does."""
    if passage.sentence is None:
        return not _denied(said)
    wanted = {token.key for clause in said for token in clause.tokens if token.weight}
    others = _clauses(passage.sentence, spoken)
    ours, theirs = _denied(said), _denied(others)
    is_asserted = any(each.is_asserted for each in others) or not any(
        each.is_asserted for each in said
    )
    return (
        bool(others)
        and is_asserted
        and ours & passage.keys == theirs & wanted
        and bool(ours) <= bool(theirs)
    )


def _denied(said: Iterable[Clause]) -> set[str]:
    return {
        token.key
        for clause in said
        for token, stance in zip(clause.tokens, clause.stances, strict=True)
        if token.weight and stance in ("denied", "unknown")
    }


@lru_cache(maxsize=256)
def _clauses(sentence: str, spoken: str) -> list[Clause]:
    if _STATES_NOTHING.search(sentence):
        return []
    return clauses(sentence, language(sentence) or spoken)


def _turns(clause: Clause, other: Clause) -> tuple[int | None, bool]:
    """How often the meaning is turned round, and whether the passage has words of its own.

    None where the two do not speak of the same thing.
    """
    ours, theirs = ({token.key: token for token in each.tokens} for each in (clause, other))
    shared = sum(token.weight for key, token in ours.items() if key in theirs)
    if shared < 1:
        return None, False
    extra = {root(token.word): token for key, token in theirs.items() if key not in ours}
    turns, strange, own = 0, 0.0, len(extra)
    for token in (token for key, token in ours.items() if key not in theirs):
        if opposite := antonym(token, extra):
            is_counted = ABSENCES & {token.word, extra.pop(opposite).word}
            turns += not (is_counted and (clause.denies or other.denies))
        else:
            # A figure, or a word such as "TV", tells much for its weight.
            is_terse = token.word.isdigit() or (
                token.word.isascii() and len(token.word) < 3 and token.weight
            )
            strange += 1 if is_terse else token.weight
    unshared = sum(token.weight for token in extra.values())
    if _is_spread(other, ours, extra.values(), shared):
        return None, False
    if strange >= 1 or unshared > shared or (shared < _LEAST and (unshared or len(extra) == own)):
        return None, False
    if clause.denies != other.denies:
        # What is denied must all be there: "no fee for members" leaves "a fee" standing.
        denied = _denied([clause, other])
        left = sum(token.weight for token in extra.values() if token.key in denied)
        if not denied or left >= 1:
            return None, False
        turns += 1
    return turns, unshared >= 1


def _is_spread(other: Clause, ours: Container[str], extra: Iterable[Token], shared: float) -> bool:
    """Whether the passage has so much between the shared words that it joins them otherwise."""
    starts = [each.start for each in other.tokens if each.weight and each.key in ours]
    between = sum(each.weight for each in extra if starts and starts[0] < each.start < starts[-1])
    return between >= max(1, shared - 1)
