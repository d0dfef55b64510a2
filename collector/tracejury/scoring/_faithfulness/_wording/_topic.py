"""Which records a clause speaks of, and whether it says how they are now."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._structure import Node

_NOT_OF_NOW = Sieved(
    r"""\b(?:will|to\ be|being|other|new|(?:up|down)grad\w+|chang\w+|switch(?:ing)?\ to|exchang\w+
        |replac\w+|modif\w+|add(?:ing)?|remov(?:e|ing)|previous\w*|original\w*|before|after|expected
        |unlike|compared|than|estimated|policy|selected
        |usually|typically|normally|generally
        |(?:to|can)\ (?:enable|activate|turn|set|open)|to\ (?:get|use|make))\b|['’]ll\b""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Topic:
    claim: str
    records: Sequence[Node]
    is_named: bool
    """The claim names the records itself, where another has them from the lines above it."""
    is_of_now: bool
    """It speaks of no change, no other time and no comparison."""


def is_of_now(claim: str) -> bool:
    return not _NOT_OF_NOW.search(claim)
