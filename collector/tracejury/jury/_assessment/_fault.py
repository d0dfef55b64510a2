"""A fault in the context, before its tokens are counted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tracejury.jury._assessment._parts import Part
from tracejury.scoring._context_report import Criterion, Grader
from tracejury.scoring._tool_use._faults import short
from tracejury.semconv._content import Severity

_MOST_NAMED = 6


class Passage(NamedTuple):
    part: Part
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.part.text[self.start : self.end]

    @property
    def place(self) -> str:
        return self.part.place(self.start)


@dataclass(frozen=True, slots=True)
class Fault:
    rule: str
    criterion: Criterion
    severity: Severity
    message: str
    fix: str
    at: Passage | Part
    """The quote, or the part from which something is missing."""
    waste: tuple[Passage, ...] = ()
    """What the fix removes."""
    addition: str = ""
    """Text as long as what the fix adds."""
    found_by: Grader = "code"

    @property
    def part(self) -> Part:
        return self.at if isinstance(self.at, Part) else self.at.part


def whole(part: Part) -> Passage:
    return Passage(part, 0, len(part.text))


def listed(names: Iterable[str]) -> str:
    every = list(dict.fromkeys(names))
    more = f" and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return ", ".join(map(short, every[:_MOST_NAMED])) + more
