"""The ground truth, searched by words and digits. A passage's figures are read on demand."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from math import fsum, log, sqrt

from tracejury.scoring._faithfulness._document._labels import Label, label_terms
from tracejury.scoring._faithfulness._document._mentions import Mention, mentions
from tracejury.scoring._faithfulness._document._passages import Passage

_DIGITS = re.compile(r"\d(?:[\d.,'’\u00a0\u202f]*\d)?")
_LOOKED_AT = 300
"""Passages that one search weighs, so that it costs the same in a corpus of any size."""
_UNKNOWN = 0.4
"""A word that the corpus lacks is mostly another word for something that it has."""
_MISSED_FACET, _OTHER_NOUN, _SAME_NOUN = 0.5, 0.8, 0.25


def digit_keys(text: str) -> set[str]:
    """The same for 4.82 million and 4,820,000."""
    runs = _DIGITS.findall(text)
    runs += [part for run in runs if "," in run for part in run.split(",")]
    return {re.sub(r"\D", "", run).strip("0") or "0" for run in runs}


class Corpus:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self._holding: dict[str, set[int]] = defaultdict(set)
        self._mentions: dict[Passage, list[Mention]] = {}
        for number, passage in enumerate(self.passages):
            for term in _terms(passage):
                self._holding[term].add(number)
        self._holding.default_factory = None
        total = len(self.passages) + 20
        self._worth = {term: log(total / len(held)) for term, held in self._holding.items()}
        self._unknown = _UNKNOWN * log(total)
        self._facet_worth = lru_cache(maxsize=4096)(self.worth)

    def worth(self, terms: Iterable[str]) -> float:
        return fsum(self._worth.get(term, self._unknown) for term in terms)

    def mentions(self, passage: Passage) -> list[Mention]:
        if passage not in self._mentions:
            self._mentions[passage] = mentions(passage)
        return self._mentions[passage]

    def search(self, weights: dict[str, float], most: int, holding: str = "") -> list[Passage]:
        """The passages that have most of these terms. All have the term `holding`, if given."""
        known = sorted(weights.keys() & self._worth.keys())
        known.sort(key=lambda term: -weights[term] * self._worth[term])
        found: set[int] = set()
        for term in [holding] if holding else known[:4]:
            found.update(self._narrowed(self._holding.get(term, set()), known))
        scores = dict.fromkeys(sorted(found), 0.0)
        for term in known:
            worth = weights[term] * self._worth[term]
            for number in found & self._holding[term]:
                scores[number] += worth
        return [self.passages[each] for each in nlargest(most, scores, key=scores.__getitem__)]

    def _narrowed(self, found: set[int], terms: list[str]) -> Iterable[int]:
        for term in terms:
            if len(found) <= _LOOKED_AT:
                return found
            held = self._holding[term]
            found = found if held is found else (found & held or found)
        return (number for number, _ in zip(found, range(_LOOKED_AT), strict=False))

    def fit(self, ours: Label, theirs: Label) -> float:
        """From 0 to 1: how surely two labels name one thing."""
        if ours.weights.keys().isdisjoint(theirs.weights):
            return 0
        fit = sqrt(self._cover(ours, theirs) * self._cover(theirs, ours))
        if ours.counts_as(theirs):
            return fit + _SAME_NOUN * (1 - fit)
        return fit * _OTHER_NOUN if ours.counted else fit

    def _cover(self, label: Label, other: Label) -> float:
        whole = sum(map(self._facet_worth, label.facets)) or self._unknown
        own = further = 0.0
        for term in sorted(label.weights.keys() & other.weights.keys()):
            worth = label.weights[term] * other.weights[term] * self._worth.get(term, self._unknown)
            own, further = (
                (own + worth, further) if label.weights[term] == 1 else (own, further + worth)
            )
        # A period often goes without saying.
        needed = [each for each in label.facets if not all("=" in term for term in each)]
        missed = sum(facet.isdisjoint(other.weights) for facet in needed)
        return (own + further) / (whole + further) * _MISSED_FACET**missed


def _terms(passage: Passage) -> set[str]:
    found = digit_keys(passage.text).union(label_terms(passage.heading), label_terms(passage.path))
    if not passage.fields:
        return found.union(label_terms(passage.text))
    for key, start, end in passage.fields:
        found |= label_terms(key)
        if not (text := passage.text[start:end]).replace(".", "").isdigit() or len(text) in (4, 6):
            found |= label_terms(text)
    return found
