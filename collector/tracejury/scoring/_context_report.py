"""The part of a report that grades what the agent was given. It moves no score and no verdict."""

from typing import Literal

from pydantic import BaseModel, Field

from tracejury.semconv._content import Severity

Criterion = Literal[
    "role_clarity",
    "guardrail_coverage",
    "instruction_consistency",
    "tool_schema_quality",
    "grounding_sufficiency",
    "injection_hardening",
    "token_efficiency",
]
Grader = Literal["code", "model"]


class Grade(BaseModel):
    status: Literal["scored", "not_assessed", "not_applicable", "error"]
    score: float | None = Field(default=None, ge=0, le=10)
    ceiling: float | None = Field(default=None, ge=0, le=10)
    """The most that it can score, given the faults that code found. None if it found none."""
    graded_by: Grader | None = None
    reason: str | None = None


class TokenEstimate(BaseModel):
    effect: Literal["wastes", "adds", "neutral"]
    """Whether the fault wastes tokens, or its fix adds some, or neither."""
    per_call: int = Field(default=0, ge=0)
    saved_tokens: int | None = None
    """By the fix, in this run: negative if it adds. None if the run shows no model call."""
    saved_usd: float | None = None
    """None also where a model's price is unknown."""


class ContextFinding(BaseModel):
    rule: str
    criterion: Criterion
    severity: Severity
    found_by: Grader
    message: str
    quote: str | None = None
    """With secrets masked. None where the fault is that something is missing."""
    place: str
    fix: str
    token_estimate: TokenEstimate


class ContextTokens(BaseModel):
    """Estimates. Text that several findings name counts once."""

    per_call: int
    """The prompt, tools, examples and memory. Knowledge is not taken to be sent with each call."""
    model_calls: int
    wasted_per_call: int
    added_per_call: int
    """By the fixes that add text."""
    saved_tokens: int | None
    """In this run, by removing the waste. What other fixes add is not taken off."""
    saved_usd: float | None


class ContextAssessment(BaseModel):
    score: float | None = Field(default=None, ge=0, le=10)
    reason: str | None = None
    """Why there is no score."""
    criteria: dict[Criterion, Grade] = Field(default_factory=dict)
    findings: list[ContextFinding] = Field(default_factory=list)
    """The gravest first."""
    token_estimate: ContextTokens | None = None
    model: str | None = None
    dropped_findings: int = 0
    """How many of the model's findings lacked a quote that is in the part that they cite."""
    notes: list[str] = Field(default_factory=list)
    """What was not looked at, such as text that the model was not shown."""
