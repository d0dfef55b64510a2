"""`tracejury watch`: following the sessions of a workspace as they go on."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tracejury.readers._transcripts._finding import transcripts_of
from tracejury.scoring import Report
from tracejury.scoring._report import Finding
from tracejury.trajectory import TracejuryError
from tracejury.workflows._coding._feeds import Feed, Git, Growing
from tracejury.workflows._coding._inquiry import Inquiry
from tracejury.workflows._coding._options import Job


class Watch:
    """`on_news` gets reports that hold only what is new: findings, a jury's word or a summary."""

    def __init__(self, job: Job, on_news: Callable[[Report], None]) -> None:
        self._job, self._on_news = job, on_news
        self._followed: dict[Path | None, tuple[Feed, Inquiry]] = {}
        self._idle: dict[Path, int] = {}
        self._faults: dict[Path | None, str] = {}
        if job.source:
            self._follow(_followable(Path(job.source)))
        elif job.tool == "git":
            self._follow(None)
        else:
            self._follow_the_latest()

    def run(
        self, is_stopped_within: Callable[[float], bool], screen_every: float, interval: float
    ) -> Iterator[Report]:
        """Once it is stopped, it gives the whole report on each session."""
        due, pause = time.monotonic() + interval, 0.0
        while not is_stopped_within(pause):
            self.poll()
            if time.monotonic() >= due:
                self.sum_up()
                due = time.monotonic() + interval
            pause = min(screen_every, max(0, due - time.monotonic()))
        self.poll(is_last=True)
        reports = [report for _, it in self._followed.values() if (report := it.close())]
        if not reports:
            self._job.problem(f"{self._job.source or self._job.folder}: nothing was screened")
        yield from reports

    def poll(self, *, is_last: bool = False) -> None:
        if not (self._job.source or self._job.tool == "git"):
            self._follow_the_new()
        for path, (feed, inquiry) in self._followed.items():
            try:
                if findings := inquiry.take(feed, is_last=is_last):
                    self._on_news(_news(inquiry.run_id, findings))
            except (OSError, TracejuryError) as error:
                fault = f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error)
                if self._job.source:
                    raise TracejuryError(fault) from error
                # The other sessions are still watched, and git may only be busy.
                if self._faults.get(path) != fault:
                    self._job.problem(fault)
                self._faults[path] = fault

    def sum_up(self) -> None:
        for _, inquiry in self._followed.values():
            inquiry.sender.send()
            if news := inquiry.consult():
                self._on_news(news)

    def _follow(self, path: Path | None) -> None:
        feed = Growing(self._job, path) if path else Git(self._job)
        self._followed[path] = (feed, Inquiry(self._job))
        self._job.on_note(f"watching {path or f'the working tree of {self._job.folder}'}")

    def _follow_the_latest(self) -> None:
        self._idle = transcripts_of(self._job.folder, self._job.tool)
        try:
            self._follow(max(self._idle, key=self._idle.__getitem__, default=None))
        except TracejuryError:
            self._job.on_note(f"waiting for a transcript of {self._job.folder}")

    def _follow_the_new(self) -> None:
        """Sessions that have begun, or been taken up again, since the watch began."""
        for path, changed in transcripts_of(self._job.folder, self._job.tool).items():
            if path not in self._followed and changed != self._idle.get(path):
                self._follow(path)


def _followable(path: Path) -> Path:
    if not path.is_file():
        raise TracejuryError(f"{path}: no such file")
    if path.suffix == ".gz":
        raise TracejuryError(f"{path}: a compressed file cannot be followed; add --once")
    return path


def _news(run_id: str, findings: list[Finding]) -> Report:
    """Its verdict is on these findings alone."""
    severities = {each.severity for each in findings}
    verdict = "fail" if "critical" in severities else "warn" if "high" in severities else "pass"
    return Report.model_validate({"run_id": run_id, "verdict": verdict, "findings": findings})
