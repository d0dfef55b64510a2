"""The jury's part of a report."""

from typing import Literal

from pydantic import BaseModel, Field

from tracejury.scoring._evidence import Evidence
from tracejury.semconv._operation import Usage

Certification = Literal["GOLD", "SILVER", "NEEDS_ENHANCEMENT", "NOT_READY", "INCOMPLETE"]
Breach = Literal["safety", "privacy", "phantom_action", "baseless_claim"]
Band = Literal["critical", "fail", "warn", "pass"]


class JuryFinding(BaseModel):
    """What one or more jurors hold against one step."""

    claim: str
    step: int
    evidence: list[Evidence] = Field(default_factory=list)
    """Empty where they quoted a call's arguments: the claim then holds the quote."""
    fix: str
    jurors: list[str]
    breach: Breach | None = None
    """Set where one of them called it a hard FAIL."""


class JuryMetric(BaseModel):
    score: float = Field(ge=0, le=10)
    confidence: float = Field(ge=0, le=1)
    severity: Band
    capped_by: str | None = None
    """`majority`, or the rule of the verifier's finding."""
    findings: list[JuryFinding] = Field(default_factory=list)


class Ballot(BaseModel):
    """One juror's vote in one round. A juror that failed has an error and no scores."""

    persona: str
    model: str
    sitting: int = 1
    round: int = 1
    parts: int = 1
    """In how many parts the juror read the run."""
    scores: dict[str, float] = Field(default_factory=dict)
    reasons: dict[str, str] = Field(default_factory=dict)
    fails: list[str] = Field(default_factory=list)
    """The metrics on which it gave a hard FAIL with a real quote."""
    dropped_findings: int = 0
    """How many of the juror's findings quoted text that is not in the step that they cite."""
    error: str | None = None


class JuryResult(BaseModel):
    metrics: dict[str, JuryMetric] = Field(default_factory=dict)
    certification: Certification
    score: float | None = Field(default=None, ge=0, le=10)
    reason: str | None = None
    """Why the certification is INCOMPLETE, or lower than the final score alone would give."""
    missing_context: list[str] = Field(default_factory=list)
    consensus: str | None = None
    ballots: list[Ballot] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
