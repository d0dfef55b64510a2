"""One report on a session, built up a stretch at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._metrics import CHECKS
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._verdict import decide, unfit_to_score
from tracejury.scoring import Report
from tracejury.scoring._coding._recall import Recall
from tracejury.scoring._coding._summary import MOST_LISTED, extend
from tracejury.scoring._evidence import Evidence
from tracejury.scoring._masker import Masker
from tracejury.scoring._report import SEVERITIES, Finding, Metric, evidence_holders
from tracejury.trajectory import Case, Step, Trajectory

MASKER = Masker(b"", secrets=True, personal=True)
_BLANK = Step(kind="model")
_GRAVE = ("high", "critical")
Told = set[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class Stretch:
    run: Trajectory
    findings: list[Finding]
    """With the stretch's own numbers for its steps."""
    first: int
    earlier: Sequence[int]
    """The places in the session of its first step, and of the steps in its history."""

    @property
    def gravity(self) -> int:
        return max((SEVERITIES.index(each.severity) for each in self.findings), default=-1)

    def untold(self, findings: list[Finding], told: Told) -> list[Finding]:
        """A mild finding is told once, and a grave one for each event. Adds them to `told`."""
        new = []
        for finding in findings:
            event = self._event_of(finding) if finding.severity in _GRAVE else None
            if (key := (finding.id or finding.rule, finding.match, event)) not in told:
                told.add(key)
                new.append(finding)
        return new

    def _event_of(self, finding: Finding) -> object:
        """A working tree shows one change again with every later edit of its file."""
        if finding.step is None or self.run.coding_agent == "git":
            return None
        step = self.run.steps[finding.step - self.first]
        return step.span_id or step.source or finding.step

    def renumber(self, part: object) -> None:
        """Gives a report on the stretch, or a part of one, the session's numbers."""
        if isinstance(part, BaseModel):
            if getattr(part, "step", None) is not None:
                vars(part)["step"] += self.first
            elif isinstance(part, Evidence) and part.history_step is not None:
                part.step, part.history_step = self.earlier[part.history_step], None
            part = dict(part)
        if isinstance(part, Mapping | list):
            for each in part.values() if isinstance(part, Mapping) else part:
                self.renumber(each)


class Judging:
    """All that it gives is masked. No model is called here."""

    def __init__(self, plan: Plan) -> None:
        self._plan = replace(plan.without_models(), checks=tuple(CHECKS))
        self._recall = Recall(plan.packs)
        self._report: Report | None = None
        self._witness: Trajectory | None = None
        self._gaps: dict[str, None] = {}
        self._announced: Told = set()
        self._listed: Told = set()
        self._counts: Counter[str] = Counter()
        self.stretches = 0

    def add(self, run: Trajectory) -> tuple[Stretch, list[Finding]]:
        """Gives the findings that have not been given before, too."""
        stretch, report = self._judged(run)
        self._recall.add(run.steps, stretch.first)
        self._gaps |= dict.fromkeys(run.gaps)
        if self._witness is None or unfit_to_score(self._witness):
            self._witness = run
        self.stretches += 1
        new = stretch.untold(report.findings, self._announced)
        unlisted = stretch.untold(report.findings, self._listed)
        report.findings = list(filter(self._has_room_for, unlisted))
        self._merge(report)
        return stretch, new

    def preview(self, run: Trajectory) -> tuple[Stretch, list[Finding]]:
        """Of steps that will come again once they are final."""
        stretch, report = self._judged(run)
        return stretch, stretch.untold(report.findings, self._announced)

    def report(self, hearing: Report | None = None) -> Report | None:
        """None until there is a step. `hearing` has what a jury found."""
        if self._report is None or self._witness is None:
            return None
        report = self._report.model_copy(update={"notes": []})
        if hearing:
            report.jury = hearing.jury
            report.findings = [*report.findings, *hearing.findings]
            report.notes += hearing.notes
        if left_out := sum(max(0, count - MOST_LISTED) for count in self._counts.values()):
            report.notes.append(f"{left_out:,} more findings are not listed.")
        report.score = report.weighted_mean()
        run = self._witness.model_copy(update={"gaps": list(self._gaps)})
        report.verdict, report.reasons = decide(report, run, Case(), self._plan.thresholds)
        report.reasons, report.notes = (
            list(map(MASKER.text, each)) for each in (report.reasons, report.notes)
        )
        return report

    def _judged(self, run: Trajectory) -> tuple[Stretch, Report]:
        recall = self._recall
        first = self._report.session.steps if self._report and self._report.session else 0
        for number, step in enumerate(run.steps, first):
            step.number = number
        if self.stretches:
            run.history, run.history_is_cut = list(recall.steps.values()), recall.is_cut
            run.history_has_outcomes = recall.has_outcomes
        report = carry_out(self._plan, run)
        # Screens mask their own words, and masking the run is dear.
        quoting = any(each.evidence for each in (*report.findings, *report.waived))
        if quoting or report.claims:
            session, report.session = report.session, None
            _, report = MASKER.result(_with_quoted_history(run, report), report)
            report.session = session
        report.run_id = MASKER.text(run.run_id)
        own = [each.model_copy(deep=True) for each in report.findings]
        stretch = Stretch(run, own, first, list(recall.steps))
        if self.stretches:
            stretch.renumber([report.findings, report.waived, report.claims])
        return stretch, report

    def _has_room_for(self, finding: Finding) -> bool:
        self._counts[finding.severity] += 1
        return self._counts[finding.severity] <= MOST_LISTED

    def _merge(self, later: Report) -> None:
        if (report := self._report) is None:
            self._report = later
            return
        report.findings += later.findings
        report.waived = [*report.waived, *later.waived][:MOST_LISTED]
        report.claims = [*report.claims, *later.claims][-MOST_LISTED:]
        report.measured = max(report.measured, later.measured)
        for name, metric in later.metrics.items():
            report.metrics[name] = min(report.metrics[name], metric, key=_standing)
        if report.session and later.session:
            extend(report.session, later.session)


def _with_quoted_history(run: Trajectory, report: Report) -> Trajectory:
    """The earlier steps that nothing quotes keep their places, and need no masking."""
    quoted = {it.history_step for each in evidence_holders(report) for it in each.evidence}
    history = [step if at in quoted else _BLANK for at, step in enumerate(run.history)]
    return run.model_copy(update={"history": history})


def _standing(metric: Metric) -> float:
    """An error is the worst, and a metric that does not apply yields to any score."""
    return -1 if metric.status == "error" else 2 if metric.score is None else metric.score
