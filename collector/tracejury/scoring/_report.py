"""The one report in which every judgement lands."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from tracejury.semconv._content import Severity
from tracejury.semconv._operation import Usage
from tracejury.trajectory import Case, Trajectory

Verdict = Literal["pass", "warn", "fail", "incomplete"]
Certification = Literal["GOLD", "SILVER", "NEEDS_ENHANCEMENT", "NOT_READY", "INCOMPLETE"]


class Evidence(BaseModel):
    """A quote that is really there: `source[start:end] == quote`, counted in code points.

    The source is the `content` of `steps[step]`, of `history[history_step]`, or the case's
    `references[reference]`. Exactly one of the three is set.
    """

    step: int | None
    quote: str
    start: int
    end: int
    history_step: int | None = None
    reference: int | None = None

    @classmethod
    def of(cls, step: int, content: str, start: int, end: int) -> Self:
        """The quote of `content[start:end]`, where `content` is that of `steps[step]`."""
        quote = content[start:end]
        return cls(step=step, quote=quote, start=start, end=start + len(quote))

    def is_in(self, run: Trajectory, case: Case) -> bool:
        """Whether the quote is where it says."""
        if self.step is not None:
            sources = [step.content for step in run.steps[self.step : self.step + 1]]
        elif self.history_step is not None:
            sources = [s.content for s in run.history[self.history_step : self.history_step + 1]]
        else:
            sources = [] if self.reference is None else case.references[self.reference :][:1]
        return any(source[self.start : self.end] == self.quote for source in sources)


class Claim(BaseModel):
    """Something that the agent told the user, at `steps[step].text[start:end]`."""

    text: str
    verdict: Literal["supported", "unsupported", "unverifiable"]
    evidence: list[Evidence] = Field(default_factory=list)
    reason: str | None = None
    step: int | None = None
    start: int | None = None
    end: int | None = None


class Finding(BaseModel):
    rule: str
    severity: Severity
    step: int | None
    message: str
    evidence: list[Evidence] = Field(default_factory=list)
    fix: str


class Metric(BaseModel):
    status: Literal["scored", "not_applicable", "error"]
    score: float | None = Field(default=None, ge=0, le=1)
    reason: str | None = None
    weight: float = Field(default=0, ge=0)
    """As configured, before the weights of metrics that do not apply are shared out."""


class JuryMetric(BaseModel):
    score: float = Field(ge=0, le=10)
    confidence: float = Field(ge=0, le=1)


class Ballot(BaseModel):
    """One juror's vote. A juror that failed has an error and no scores."""

    persona: str
    model: str
    scores: dict[str, float] = Field(default_factory=dict)
    reasons: dict[str, str] = Field(default_factory=dict)
    dropped_findings: int = 0
    """How many of the juror's findings quoted text that is not in the step that they cite."""
    error: str | None = None


class JuryResult(BaseModel):
    metrics: dict[str, JuryMetric] = Field(default_factory=dict)
    certification: Certification
    score: float | None = Field(default=None, ge=0, le=10)
    reason: str | None = None
    """Why the certification is INCOMPLETE, or lower than the scores alone would give."""
    ballots: list[Ballot] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)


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
        grave = [each for each in self.findings if each.severity in ("critical", "high")]
        lesser = [each for each in self.findings if each.severity == "medium"]
        return next(iter(grave or lesser), None)
