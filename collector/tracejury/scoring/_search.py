"""Finding the passages that bear on a claim."""

import heapq
import re
from collections import defaultdict, deque
from math import log

from tracejury.scoring._text._words import term_set

_KEPT = 256
"""Passages kept under one term, so that a search costs the same in a run of any length."""
_CANDIDATES = 24
_ALREADY_COVERED = 0.3
_FIGURE = re.compile(r"\d+")
# In scripts that put no space between words, pairs of characters stand for them.
_PAIR = re.compile(r"(?=([\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2}))")


class Search:
    def __init__(self) -> None:
        self._total = 0
        self._holding: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._counts: dict[str, int] = defaultdict(int)

    def add(self, passage: str) -> None:
        for term in _terms(passage):
            self._holding[term].append(self._total)
            self._counts[term] += 1
        self._total += 1

    def best(self, claim: str, most: int) -> list[int]:
        """Passages by the order in which they were added, best first."""
        weights = {
            term: log(1 + self._total / self._counts[term])
            for term in sorted(_terms(claim))
            if term in self._holding
        }
        shared: dict[int, list[str]] = defaultdict(list)
        for term in weights:
            for number in self._holding[term]:
                shared[number].append(term)

        def worth(number: int) -> tuple[float, int]:
            return sum(weights[term] for term in shared[number]), number

        candidates = heapq.nlargest(max(most, _CANDIDATES), shared, key=worth)
        found: list[int] = []
        while candidates and len(found) < most:
            found.append(max(candidates, key=worth))
            candidates.remove(found[-1])
            # A claim may draw on several passages: prefer those that hold the rest of it.
            for term in shared[found[-1]]:
                weights[term] *= _ALREADY_COVERED
        return found


def _terms(text: str) -> set[str]:
    figures = (each.lstrip("0") or "0" for each in _FIGURE.findall(text))
    return {*term_set(text), *figures, *_PAIR.findall(text)}
