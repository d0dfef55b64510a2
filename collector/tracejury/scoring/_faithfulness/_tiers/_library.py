"""The passages that the agent has seen so far."""

from collections.abc import Iterable

from tracejury.scoring._faithfulness._tiers._passages import Passage
from tracejury.scoring._search import Search


class Library:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.size = 0
        """In characters."""
        self._search = Search()

    def add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            self._search.add(passage.text)
            self.passages.append(passage)
            self.size += len(passage.text)

    def search(self, claim: str, most: int) -> list[int]:
        """Indexes into `passages`, best first. The latest fill what the claim's words leave."""
        latest = range(len(self.passages))[::-1][:most]
        return list(dict.fromkeys([*self._search.best(claim, most), *latest]))[:most]
