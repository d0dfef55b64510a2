"""All that the templates show of one run."""

import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from tracejury.scoring._report import Evidence, Finding, Report
from tracejury.scoring._session_report import Intent
from tracejury.screens._alarm import gravest_first
from tracejury.trajectory import Trajectory
from tracejury.trajectory._sheets import is_document
from tracejury.writers._html._ballots import jurors
from tracejury.writers._html._budget import drains
from tracejury.writers._html._exhibits import Exhibit, exhibits
from tracejury.writers._html._hijacks import hijack, is_a_hijack
from tracejury.writers._html._replies import Replies
from tracejury.writers._html._timeline import Part, Timeline
from tracejury.writers._plain import one_line

_MOST_HIJACKS = 5
_FROM_THE_START = Part()


@dataclass(frozen=True, slots=True)
class Limits:
    steps: int
    entries: int
    """Of any other list: findings, claims, requests, files."""
    text: int


PAGE = Limits(steps=200, entries=100, text=3_000)
FILE = Limits(steps=sys.maxsize, entries=500, text=3_000)
WHOLE = Limits(steps=sys.maxsize, entries=sys.maxsize, text=sys.maxsize)


class RunView:
    """With no trajectory, it shows the report and its quotes."""

    def __init__(
        self,
        report: Report,
        run: Trajectory | None,
        limits: Limits,
        *,
        prefix: str = "",
        part: Part = _FROM_THE_START,
        url: str | None = None,
    ) -> None:
        """`prefix` keeps its ids apart from another run's. `url` ends where `step=` can follow."""
        self.report, self.run, self.limits = report, run, limits
        self.prefix, self.url = prefix, url
        self.first_fault = report.first_fault()
        others = (each for each in report.findings if each is not self.first_fault)
        first = [self.first_fault] if self.first_fault else []
        self.findings = [*first, *gravest_first(others)][: limits.entries]
        drawn = [each for each in self.findings if is_a_hijack(each)][:_MOST_HIJACKS]
        self.hijacks = [hijack(each, run) for each in drawn]
        self.claims = Counter(claim.verdict for claim in report.claims)
        self.said = Replies(report, run, limits.entries)
        self.timeline = run and Timeline(run, report, part, limits.steps, limits.text)
        self.drains = drains(run) if run else []
        self.jurors = jurors(report.jury) if report.jury else []

    @property
    def title(self) -> str:
        run, report = self.run, self.report
        if run and is_document(run):
            first_sheet = next((each.content for each in run.steps if each.is_reply), "")
            return first_sheet.partition("\n")[0].strip("[]")
        named = (run and (run.agent or run.service)) or (report.session and report.session.agent)
        return named or (report.trap and report.trap.name) or f"Run {one_line(report.run_id, 24)}"

    @property
    def started(self) -> datetime | None:
        if not self.run or self.run.made_up_times or self.run.start_ns is None:
            return None
        return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=self.run.start_ns // 1000)

    @property
    def milliseconds(self) -> float | None:
        run = self.run
        if not run or run.made_up_times or run.start_ns is None or run.end_ns is None:
            return None
        return (run.end_ns - run.start_ns) / 1e6

    @property
    def jury_metrics(self) -> list[str]:
        decided = self.report.jury.metrics if self.report.jury else {}
        return list(dict.fromkeys([*decided, *(n for each in self.jurors for n in each.votes)]))

    @property
    def intents(self) -> list[tuple[Intent, dict[int, list[Finding]]]]:
        """The latest, each with the findings at its steps."""
        intents = self.report.session.intents if self.report.session else []
        starts = [intent.step for intent in intents]
        flags: list[dict[int, list[Finding]]] = [{} for _ in intents]
        for finding in gravest_first(self.report.findings):
            if finding.step is not None and (after := bisect_right(starts, finding.step)):
                flags[after - 1].setdefault(finding.step, []).append(finding)
        return list(zip(intents, flags, strict=True))[-self.limits.entries :]

    @cached_property
    def flagged(self) -> list[tuple[str, Finding]]:
        """What each finding that is shown is about, the gravest first."""
        about = ((name, it) for it in gravest_first(self.findings) for name in (it.path, it.match))
        return [(name, finding) for name, finding in about if name]

    def flag_on(self, used: str) -> Finding | None:
        """A finding names a file by its whole path, and the access map from the workspace."""
        return next((it for name, it in self.flagged if f"/{name}".endswith(f"/{used}")), None)

    def exhibits(self, evidence: Iterable[Evidence]) -> list[Exhibit]:
        return exhibits(evidence, self.run)

    def link(self, step: int) -> str | None:
        if self.timeline and step in self.timeline.shown:
            return f"#{self.prefix}step-{step}"
        return self.url and f"{self.url}step={step}#step-{step}"
