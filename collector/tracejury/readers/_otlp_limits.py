"""How much one OTLP request may hold.

A limit on bytes is not enough: two bytes make a span, which takes hundreds in memory.
"""

import sys
from dataclasses import dataclass, field
from enum import StrEnum

from tracejury.trajectory import TracejuryError

DEEPEST = 30
"""Lists and maps within one another. Stock protobuf parsers, to which we export, stop at 31."""

TOO_DEEP = f"a value is nested deeper than the limit of {DEEPEST} levels"


class TooManyError(TracejuryError):
    """The request passes a limit on how many things it may hold."""


class Counted(StrEnum):
    RECORDS = "spans or log records"
    SCOPES = "resources and scopes"
    EVENTS = "events and links"
    VALUES = "values"
    FIELDS = "protobuf fields"
    # The store keeps them beside each record.
    ORIGIN_TEXT = "characters of resources and scopes, counted once for each span or log record"


LIMITS = {
    Counted.RECORDS: 100_000,
    Counted.SCOPES: 100_000,
    Counted.EVENTS: 250_000,
    Counted.VALUES: 2_000_000,
    Counted.FIELDS: 4_000_000,
    Counted.ORIGIN_TEXT: 100_000_000,
}


@dataclass(slots=True)
class Allowance:
    """What the rest of a request may still hold."""

    left: dict[Counted, int] = field(default_factory=LIMITS.copy)

    def take(self, what: Counted, number: int = 1) -> None:
        self.left[what] = left = self.left[what] - number
        if left < 0:
            raise TooManyError(
                f"the request is over the limit of {LIMITS[what]:,} {what}; send smaller batches"
            )


UNLIMITED = Allowance(dict.fromkeys(Counted, sys.maxsize))
"""For files, whose reader cannot ask for smaller batches."""
