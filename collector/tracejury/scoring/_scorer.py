"""What a scorer is. It scores, says that it does not apply, or fails: three distinct outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tracejury.scoring._report import Claim, Finding
from tracejury.trajectory import Case, Trajectory

GRADES = {"critical": 0.0, "high": 0.6, "medium": 0.85, "low": 0.95}
"""The score that a finding leaves, where the gravest one sets it."""


@dataclass(frozen=True, slots=True)
class Scored:
    score: float
    """From 0 to 1; higher is better."""
    findings: Sequence[Finding] = ()
    claims: Sequence[Claim] = ()
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class NotApplicable:
    reason: str
    findings: Sequence[Finding] = ()
    claims: Sequence[Claim] = ()


@dataclass(frozen=True, slots=True)
class Failed:
    """The scorer's model failed. There is no score, but what code proved still stands."""

    reason: str
    findings: Sequence[Finding] = ()
    claims: Sequence[Claim] = ()


Scorer = Callable[[Trajectory, Case], Scored | NotApplicable | Failed]
