"""One text that the agent saw, and the places in it that can be quoted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracejury.scoring._report import Evidence
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._units import Unit
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import terms

_LONGEST_QUOTE = 300


@dataclass(slots=True, eq=False)
class Source:
    text: str
    kind: Literal["result", "failure", "reference", "user", "system"]
    step: int | None = None
    history_step: int | None = None
    reference: int | None = None
    tool: str = ""
    acted: bool = False
    """It is the result of a call that changed something."""
    root: Node | None = None
    nodes: list[Node] = field(default_factory=list)
    """Of structured text: every node, parents before their children."""
    keys: set[str] = field(default_factory=set)
    """Of the values in it."""
    is_table: bool = False
    """Its tree was made of one or more tables in plain text, and the lines around them."""
    rows: int = 0
    """Of plain text: how many lines it has that are not blank."""
    _terms: set[str] = field(default_factory=set, init=False)
    _unread: list[str] = field(default_factory=list, init=False)

    @property
    def terms(self) -> set[str]:
        while self._unread:
            self._terms.update(terms(self._unread.pop()))
        return self._terms

    def add_terms(self, found: Iterable[str]) -> None:
        self._terms.update(found)

    def add_sentence(self, sentence: str) -> None:
        """Its terms are found only when someone asks."""
        self._unread.append(sentence)

    @property
    def was_consulted(self) -> bool:
        """It is a result or a reference, rather than an error or what somebody said."""
        return self.kind in ("result", "reference")

    def quote(self, start: int = 0, end: int | None = None) -> Evidence:
        end = min(len(self.text) if end is None else end, start + _LONGEST_QUOTE)
        return Evidence(
            step=self.step,
            history_step=self.history_step,
            reference=self.reference,
            quote=self.text[start:end],
            start=start,
            end=end,
        )


class Place(NamedTuple):
    source: Source
    start: int
    end: int
    node: Node | None = None

    def quote(self) -> Evidence:
        return self.source.quote(self.start, self.end)


class Fact(NamedTuple):
    """A value in the evidence."""

    value: Value
    place: Place
    label: frozenset[str]
    """The terms that say what it is the value of."""
    units: tuple[Unit, ...] = ()
    """What it may be measured in."""
    in_prose: bool = False
    """It stands in a sentence, not alone in a field."""
