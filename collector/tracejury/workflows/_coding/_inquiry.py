"""All that is done with one session: judging it, storing it, and asking a model about it."""

import math

from tracejury.evaluator._jury import NO_MODEL
from tracejury.llm._client import Failure
from tracejury.scoring import Report
from tracejury.scoring._report import SEVERITIES, Finding
from tracejury.trajectory import Span, Trajectory
from tracejury.workflows._coding._asking import Asker
from tracejury.workflows._coding._feeds import Feed
from tracejury.workflows._coding._judging import MASKER, Judging, Stretch
from tracejury.workflows._coding._options import Job
from tracejury.workflows._coding._sending import Sender
from tracejury.workflows._coding._stretches import Rebuilder, size_of, stretches, with_their_agents


class Inquiry:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.run_id = ""
        self._rebuilder, self._judging = Rebuilder(), Judging(job.plan)
        self.sender = Sender(job)
        self._asker = Asker(job.plan, job.plan.llm) if job.plan.llm else None
        self._latest: Stretch | None = None
        self._unheard: Stretch | None = None
        """Of those that no jury has sat on, the one with the gravest finding, or else the last."""
        self._hearing: Report | None = None
        self._narrative: str | Failure | None = None
        self._untold: list[Finding] = []
        self._previewed: list[tuple[str, int]] = []

    def take(self, feed: Feed, *, is_last: bool) -> list[Finding]:
        """Screens what is new, and gives the findings that have not been given before."""
        found = []
        for spans in stretches(feed.read(is_last=is_last)):
            whole = with_their_agents(spans, feed.agent_spans())
            found += self.add(self._rebuilder.run_of(whole), whole)
        # A call is screened while it still runs, and a reply before the next row shows it whole.
        waiting, before = feed.waiting(), self._previewed
        self._previewed = [(span.span_id, size_of(span)) for span in waiting]
        if waiting and self._previewed != before:
            whole = with_their_agents(waiting, feed.agent_spans())
            run = self._rebuilder.run_of(whole, is_final=False)
            found += self._noted(*self._judging.preview(run))
        return found

    def add(self, run: Trajectory, spans: list[Span]) -> list[Finding]:
        self._latest, findings = self._judging.add(run)
        self.sender.hold(spans)
        return self._noted(self._latest, findings)

    def consult(self) -> Report | None:
        """Asks the model whatever is due since the last time. Gives only what it has just said."""
        job, untold = self._job, self._untold
        self._untold = []
        hearing = self._hear()
        is_due = job.narrate or (job.narrate_findings and untold)
        if not (self._asker and (hearing or is_due)) or (report := self.report()) is None:
            return None
        news = report.model_copy(update={"session": None, "claims": [], "waived": []})
        news.jury = hearing.jury if hearing else None
        news.findings, news.notes = (hearing.findings, hearing.notes) if hearing else ([], [])
        if is_due and report.session:
            self._narrative = self._asker.narrative(report.session.intents, untold)
            news.session = report.session
            self._add_narrative(news)
        news.llm_usage = self._asker.usage
        return news

    def report(self) -> Report | None:
        if report := self._judging.report(self._hearing):
            self._add_narrative(report)
            if self._asker and (self._hearing or self._narrative):
                report.llm_usage = self._asker.usage
        return report

    def close(self) -> Report | None:
        report = self.report()
        is_whole = self._latest and self._judging.stretches == 1
        self.sender.close(self._latest.run if self._latest and is_whole else None, report)
        return report

    def _hear(self) -> Report | None:
        job, stretch = self._job, self._unheard
        self._unheard = None
        if stretch is None or job.assess == "never":
            return None
        if not job.always and stretch.gravity < SEVERITIES.index(job.escalate_on):
            return None
        if self._asker is None:
            self._hearing = Report(run_id=self.run_id, verdict="incomplete", notes=[NO_MODEL])
            return None
        hearing = self._asker.hearing(stretch)
        if self._judging.stretches > 1:
            last = stretch.first + len(stretch.run.steps) - 1
            hearing.notes.append(f"The jury sat on steps {stretch.first} to {last}.")
        self._hearing = min(hearing, self._hearing or hearing, key=_jurys_score)
        return hearing

    def _add_narrative(self, report: Report) -> None:
        if isinstance(self._narrative, Failure):
            report.notes = [*report.notes, f"No account was written: {self._narrative.reason}"]
        elif report.session:
            report.session = report.session.model_copy(update={"narrative": self._narrative})

    def _noted(self, stretch: Stretch, new: list[Finding]) -> list[Finding]:
        self._untold += new
        self.run_id = MASKER.text(stretch.run.run_id)
        is_news = new or self._job.always
        if is_news and (self._unheard is None or stretch.gravity >= self._unheard.gravity):
            self._unheard = stretch
        return new


def _jurys_score(hearing: Report) -> float:
    """The session keeps its worst. A jury that reached no result yields to one that did."""
    return math.inf if hearing.jury is None or hearing.jury.score is None else hearing.jury.score
