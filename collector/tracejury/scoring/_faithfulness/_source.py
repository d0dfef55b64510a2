"""One text that the agent saw, and the places in it that can be quoted."""

from dataclasses import dataclass, field
from typing import Literal

from tracejury.scoring._report import Evidence
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._units import Unit
from tracejury.scoring._text._values import Value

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
    terms: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    """Of the values in it."""
    is_table: bool = False
    """Its tree was made of one or more tables in plain text, and the lines around them."""
    rows: int = 0
    """Of plain text: how many lines it has that are not blank."""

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


@dataclass(frozen=True, slots=True)
class Place:
    source: Source
    start: int
    end: int
    node: Node | None = None

    def quote(self) -> Evidence:
        return self.source.quote(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Fact:
    """A value in the evidence."""

    value: Value
    place: Place
    label: frozenset[str]
    """The terms that say what it is the value of."""
    units: tuple[Unit, ...] = ()
    """What it may be measured in."""
    in_prose: bool = False
    """It stands in a sentence, not alone in a field."""
