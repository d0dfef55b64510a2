"""How much of what a claim says stands in the evidence, and how close together."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._wording._corpus import Corpus
from tracejury.scoring._faithfulness._wording._passages import Passage
from tracejury.scoring._text._stance import Clause
from tracejury.scoring._text._tokens import Token, key_of, tokens

_SHORTNESS = 1.5
"""Words granted to every claim: one strange word in three proves less than five in fifteen."""
_JOINT = re.compile(r"[,;，；、]|\b(?:and|but|which|while|who)\b")
_RESTATED = 0.7
"""The share of a claim that one passage must hold; the rest may stand just before it."""


@dataclass(frozen=True, slots=True)
class Coverage:
    unbacked: float
    one_word: float
    """What one strange word adds to `unbacked`."""
    familiar: float
    """The share of its words that the evidence holds anywhere."""
    missing: list[Token]
    """The telling words that are nowhere in the evidence."""
    nearest: list[Passage]
    restating: list[Passage]
    """Those of them that have every telling word of the claim."""


def cover(statement: Statement, spoken: Sequence[Clause], corpus: Corpus) -> Coverage:
    said = _telling(statement, spoken, corpus.vocabulary)
    weights = {token.key: token.weight for token in said}
    total = sum(weights.values())
    strange = list({each.key: each for each in said if each.key not in corpus.vocabulary}.values())
    # Three views of equal weight: words that are nowhere, words that are far apart, and the one
    # part of the sentence that fits worst, which a true remainder would otherwise hide.
    nowhere = sum(token.concreteness for token in strange) / (total + _SHORTNESS)
    parts = [_scattered(part, corpus) for part in _parts(said, statement.text)]
    apart = _scattered(said, corpus) if len(parts) > 1 else parts[0]
    nearest = corpus.passages.nearest(weights)
    return Coverage(
        unbacked=(nowhere + apart + max(parts)) / 3,
        one_word=1 / (total + _SHORTNESS),
        familiar=1 - sum(token.weight for token in strange) / (total or 1),
        missing=[each for each in strange if each.weight > 0.3],
        nearest=nearest,
        restating=[each for each in nearest if _restates(each, weights)],
    )


def _scattered(said: Sequence[Token], corpus: Corpus) -> float:
    weights = {token.key: token.concreteness for token in said}
    placed = {key: weight for key, weight in weights.items() if key not in corpus.at_hand}
    apart = sum(placed.values()) - corpus.passages.together(placed)
    return max(0, apart) / (sum(weights.values()) + _SHORTNESS)


def _parts(said: Sequence[Token], text: str) -> list[list[Token]]:
    parts = [list(said[:1])]
    for one, other in pairwise(said):
        if _JOINT.search(text, one.end, other.start):
            parts.append([])
        parts[-1].append(other)
    return parts


def _restates(passage: Passage, weights: dict[str, float]) -> bool:
    near = passage.near(frozenset(weights))
    held = [weight for key, weight in weights.items() if key in passage.keys]
    left_out = sum(weight for key, weight in weights.items() if key not in near)
    return len(held) > 1 and left_out < 1 and sum(held) >= _RESTATED * sum(weights.values())


def _telling(statement: Statement, spoken: Sequence[Clause], known: Container[str]) -> list[Token]:
    """The words that say something, apart from those of its values."""
    in_values = {at for value in statement.values for at in range(value.start, value.end)}
    # What the evidence is said to leave open is, by rights, not in it.
    left_open = {
        token.key
        for clause in spoken
        for token, stance in zip(clause.tokens, clause.stances, strict=True)
        if stance == "unknown"
    }
    said: list[Token] = []
    previous = None
    for token in tokens(statement.text):
        unknown = previous and not (previous.key in known and token.key in known)
        joined = key_of(previous.word + token.word) if previous and unknown else ""
        # "Check list" is the evidence's "checklist".
        if previous and unknown and joined != previous.key and joined in known:
            if said and said[-1] is previous:
                said.pop()
            said.append(Token(token.word, joined, 1, previous.start, token.end))
        elif token.weight and token.start not in in_values and token.key not in left_open:
            said.append(token)
        previous = token
    return said
