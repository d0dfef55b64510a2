"""The sentences and records of the evidence, found by the words that they share with a claim."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import nlargest
from math import fsum

from tracejury.scoring._faithfulness._source import Place

_KEPT = 24
"""Passages looked at under one word, so that a look-up costs the same in a run of any length."""
_NEAREST = 4
_WINDOW = 3


@dataclass(slots=True, eq=False)
class Passage:
    keys: frozenset[str]
    place: Place
    sentence: str | None
    """None for a record."""
    window: tuple[frozenset[str], ...]
    """Its keys, and those of the sentences that lead up to it."""

    def near(self, wanted: frozenset[str]) -> frozenset[str]:
        return frozenset().union(*(wanted & each for each in self.window))


class Passages:
    def __init__(self) -> None:
        self._by_key: dict[str, list[Passage]] = defaultdict(list)
        self._last: Passage | None = None

    def add(self, keys: frozenset[str], place: Place, sentence: str | None) -> None:
        last = self._last
        goes_on = last and last.place.source is place.source and last.place.node is place.node
        before = last.window[1 - _WINDOW :] if last and goes_on else ()
        self._last = Passage(keys, place, sentence, (*before, keys))
        for key in keys:
            self._by_key[key].append(self._last)

    def nearest(self, weights: Mapping[str, float]) -> list[Passage]:
        """Those that hold most of these words, best first; of equals, the latest."""
        wanted = frozenset(weights)
        found = self._sharing(weights)
        return nlargest(
            _NEAREST, found, key=lambda each: fsum(map(weights.__getitem__, wanted & each.keys))
        )

    def together(self, weights: Mapping[str, float]) -> float:
        """The greatest weight of these words that stands within a few sentences."""
        wanted = frozenset(weights)
        held = {each.near(wanted) for each in self._sharing(weights)}
        return max((fsum(map(weights.__getitem__, each)) for each in held), default=0)

    def _sharing(self, keys: Iterable[str]) -> Iterable[Passage]:
        return {each: None for key in keys for each in self._by_key.get(key, ())[: -_KEPT - 1 : -1]}
