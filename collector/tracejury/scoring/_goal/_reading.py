"""A text, read once for everything that the comparison of two answers asks of it."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from tracejury.scoring._goal._judgement import Span
from tracejury.scoring._text._figures import Figure, figures
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._spoken import ENGLISH, GERMAN, language
from tracejury.scoring._text._stance import Stance, clauses
from tracejury.scoring._text._tokens import Token, root
from tracejury.scoring._text._units import unit_after
from tracejury.scoring._text._vocabulary import FUNCTION_WORDS

_ARABIC_ARTICLE = re.compile(r"^[وبف]?(?:ال|لل)(?=...)")
_INFLECTED_STEM = 5
_NEAR = 60
# Each keeps its length, and gives the stance that an answer means by it.
_AS_MEANT = {"could not": "  did not", "couldn": "  didn", "No,": "No;", " non-": " not "}
_MEANT_OTHERWISE = re.compile("|".join(_AS_MEANT))
_QUESTION = re.compile(r"[?？؟]\W{0,4}$")


@dataclass(frozen=True, slots=True)
class Word:
    token: Token
    key: str
    span: Span
    stance: Stance
    clause: int
    is_capital: bool
    opens: bool
    """It is the first of its sentence, so its capital says nothing."""
    in_figure: bool

    @property
    def weight(self) -> float:
        return 0 if self.in_figure else self.token.weight

    @property
    def is_name(self) -> bool:
        return self.is_capital and not self.opens


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        self.language = language(text)

    @cached_property
    def figures(self) -> list[Figure]:
        """Without the numbers of a list's items."""
        spans, starts = self._sentences, [start for start, _ in self._sentences]
        return [
            each
            for each in figures(self.text)
            if not spans or each.value.start < spans[bisect_right(starts, each.value.start) - 1][1]
            if not spans or each.value.start >= starts[0]
        ]

    @cached_property
    def figure_keys(self) -> set[str]:
        return {each.key for each in self.figures}

    @cached_property
    def words(self) -> list[Word]:
        covered = {at for each in self.figures for at in range(*self.extent(each))}
        found: list[Word] = []
        for start, end in self._sentences:
            sentence = _MEANT_OTHERWISE.sub(lambda it: _AS_MEANT[it[0]], self.text[start:end])
            position, first = 0, len(found)
            for clause in clauses(sentence, self.language or ENGLISH):
                position, number = sentence.find(clause.text, position), len(found)
                for token, stance in zip(clause.tokens, clause.stances, strict=True):
                    at = start + position + token.start
                    span = (at, at + token.end - token.start)
                    is_capital = self.text[at].isupper() and token.word not in FUNCTION_WORDS
                    is_capital &= at not in covered
                    opens = len(found) == first or self.language == GERMAN
                    held = "unknown" if _QUESTION.search(sentence) else stance
                    key = _key(token)
                    found.append(
                        Word(token, key, span, held, number, is_capital, opens, at in covered)
                    )
                position += len(clause.text)
        return found

    @cached_property
    def by_key(self) -> dict[str, list[Word]]:
        found = defaultdict(list)
        for word in self.words:
            found[word.key].append(word)
        return dict(found)

    def extent(self, figure: Figure) -> Span:
        """With its unit."""
        unit = unit_after(figure.value, self.text)
        start = figure.value.start
        is_signed = (
            figure.numbers and figure.numbers[0] < 0 and self.text[start - 1 : start] in "-−"
        )
        return max(0, start - bool(is_signed)), max(figure.value.end, unit[1] if unit else 0)

    def before(self, position: int) -> str:
        return self.text[max(0, position - _NEAR) : position]

    def quote(self, span: Span) -> str:
        return f'"{self.text[span[0] : span[1]][:80]}"'

    @cached_property
    def _sentences(self) -> list[Span]:
        return list(sentences(self.text))


def _key(token: Token) -> str:
    if token.word.isascii():
        return token.key
    return _ARABIC_ARTICLE.sub("", root(token.word))[:_INFLECTED_STEM].rstrip("аеиоуыяюь") or "-"
