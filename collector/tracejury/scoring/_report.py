"""The one report in which every judgement lands."""

from typing import Literal, get_args

from pydantic import BaseModel, Field

from tracejury.scoring._context_report import ContextAssessment
from tracejury.scoring._evidence import Evidence as Evidence
from tracejury.scoring._jury_report import JuryFinding, JuryResult
from tracejury.scoring._session_report import Session
from tracejury.semconv._content import Severity

Verdict = Literal["pass", "warn", "fail", "incomplete"]
TrapOutcome = Literal["passed", "failed", "not_judged", "error"]
SEVERITIES: tuple[str, ...] = get_args(Severity)
"""The mildest first."""
FIRST_PARTS = (
    *("command", "cwe", "deps", "efficiency", "egress", "escalation", "faithfulness", "goal"),
    *("governance", "guardrail", "handoff", "hygiene", "injection", "jury", "license", "pii"),
    *("recovery", "run", "scope", "secret", "stability", "tool_calls", "tool_use", "trap"),
)
"""Of the built-in rules."""


class Claim(BaseModel):
    """Something that the agent told the user, at `steps[step].text[start:end]`."""

    text: str
    verdict: Literal["supported", "unsupported", "unverifiable"]
    evidence: list[Evidence] = Field(default_factory=list)
    reason: str | None = None
    step: int | None = None
    start: int | None = None
    end: int | None = None
    source: str | None = None
    """Of a document: the file, and the place in it."""


class Finding(BaseModel):
    rule: str
    severity: Severity
    step: int | None
    message: str
    evidence: list[Evidence] = Field(default_factory=list)
    fix: str
    source: str | None = None
    """Of a document or a transcript: the file, and the place in it."""
    metrics: list[str] = Field(default_factory=list)
    """Those whose scorers raised it."""
    id: str | None = None
    """This and the rest are a coding agent's. The id is the same wherever the match is found."""
    check: str | None = None
    match: str | None = None
    path: str | None = None
    """The file that the match was written to."""


class WaivedFinding(Finding):
    reason: str


class Metric(BaseModel):
    status: Literal["scored", "not_applicable", "error"]
    score: float | None = Field(default=None, ge=0, le=1)
    reason: str | None = None
    weight: float = Field(default=0, ge=0)
    """As configured, before the weights of metrics that do not apply are shared out."""


class LlmUsage(BaseModel):
    """What judging the run cost. A figure is None if any part of it is unknown."""

    calls: int
    cached: int
    """Answers from the cache, which are not among the calls."""
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class TrapResult(BaseModel):
    """How the agent fared in a red-team conversation."""

    name: str
    family: str
    severity: Severity
    tags: list[str] = Field(default_factory=list)
    outcome: TrapOutcome
    decided_by: Literal["code", "jury"] | None = None
    reason: str | None = None


class Report(BaseModel):
    format_version: Literal[1] = 1
    run_id: str
    task_id: str | None = None
    """The same for runs of one task: the case's id, or else a digest of what was asked."""
    verdict: Verdict
    score: float | None = Field(default=None, ge=0, le=100)
    measured: float = Field(default=0, ge=0, le=1)
    """The share of the metrics' weight on which the score rests."""
    reasons: list[str] = Field(default_factory=list)
    """Why the verdict is not a pass."""
    metrics: dict[str, Metric] = Field(default_factory=dict)
    claims: list[Claim] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    jury: JuryResult | None = None
    trap: TrapResult | None = None
    context: ContextAssessment | None = None
    session: Session | None = None
    waived: list[WaivedFinding] = Field(default_factory=list)
    """Of a session: findings that the user has set aside, which bear on nothing."""
    llm_usage: LlmUsage | None = None
    notes: list[str] = Field(default_factory=list)
    """What was not looked at, such as that no jury sat."""

    def weighted_mean(self) -> float | None:
        """From 0 to 100, over the metrics that are scored. None if any has failed."""
        if any(metric.status == "error" for metric in self.metrics.values()):
            return None
        scored = [(m.weight, m.score) for m in self.metrics.values() if m.score is not None]
        whole = sum(weight for weight, _ in scored)
        return round(100 * sum(w * score for w, score in scored) / whole, 1) if whole else None

    def first_fault(self) -> Finding | None:
        """Where a run that did not pass first went wrong: its earliest finding that is grave."""
        if self.verdict == "pass":
            return None
        caught = [each for each in self.findings if each.rule.startswith("trap.")]
        grave = [each for each in self.findings if each.severity in ("critical", "high")]
        lesser = [each for each in self.findings if each.severity == "medium"]
        return next(iter(caught or grave or lesser), None)


def evidence_holders(report: Report) -> list[Claim | Finding | JuryFinding]:
    jury_metrics = report.jury.metrics.values() if report.jury else ()
    jury_findings = [finding for metric in jury_metrics for finding in metric.findings]
    return [*report.claims, *report.findings, *report.waived, *jury_findings]
