"""A session's spans, masked, on their way to the store that the user named."""

from collections import deque
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING

from tracejury.scoring import Report
from tracejury.screens._policy import Policy
from tracejury.screens._policy_file import written
from tracejury.semconv import attributes as ours
from tracejury.trajectory import Case, Span, TracejuryError, Trajectory
from tracejury.workflows._coding._judging import MASKER
from tracejury.workflows._coding._options import Job
from tracejury.workflows._coding._stretches import LARGEST_STRETCH, size_of

if TYPE_CHECKING:
    from tracejury.collector import Connection

_MOST_HELD = 16 * LARGEST_STRETCH


class Sender:
    """With no store named it holds nothing."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._is_wanted = bool(job.db or job.url)
        # The rules travel with the run, so that the collector screens it by the same.
        self._case = Case(screening=written(job.plan.screening or Policy()))
        self._held: deque[tuple[list[Span], int]] = deque()
        self._size = self._sent = self._dropped = 0
        self._failure: str | None = None

    def hold(self, spans: list[Span]) -> None:
        if not self._is_wanted:
            return
        size = sum(map(size_of, spans))
        self._held.append(([self._with_rules(span) for span in spans], size))
        self._size += size
        if self._size >= LARGEST_STRETCH and not self._failure:
            self.send()
        while self._size > _MOST_HELD:
            dropped, size = self._held.popleft()
            self._size -= size
            self._dropped += len(dropped)

    def send(self) -> None:
        """What cannot be sent stays held for the next time."""
        if not self._held:
            return
        try:
            with self._connected() as store:
                while self._held:
                    store.add(MASKER.telemetry(self._held[0][0]))
                    size = self._held.popleft()[1]
                    self._size, self._sent = self._size - size, self._sent + size
            self._failure = None
        except TracejuryError as error:
            if str(error) != self._failure:
                self._job.on_note(f"nothing is being stored: {error}")
            self._failure = str(error)

    def close(self, whole: Trajectory | None, report: Report | None) -> None:
        """The report is stored with the run if that is at hand. If not, the store makes its own."""
        self.send()
        if lost := self._dropped + sum(len(spans) for spans, _ in self._held):
            self._job.problem(f"{lost:,} spans were not stored")
        elif self._sent:
            try:
                self._store_the_result(whole, report)
            except TracejuryError as error:
                self._job.problem(f"stored, but not scored: {error}")

    def _store_the_result(self, whole: Trajectory | None, report: Report | None) -> None:
        if whole and report:
            with self._connected() as store:
                store.save(MASKER.run(whole.model_copy(update={"case": self._case})), report)
        elif self._job.db and self._sent <= _MOST_HELD:
            with self._connected() as store:
                store.wait_until_scored()

    def _with_rules(self, span: Span) -> Span:
        if span.parent_id:
            return span
        case = self._case.model_dump_json(exclude_unset=True)
        return replace(span, attributes={ours.RUN_CASE: case} | span.attributes)

    def _connected(self) -> AbstractContextManager["Connection"]:
        from tracejury.collector import connect  # DuckDB, which screening alone does not need.

        return connect(self._job.db, url=self._job.url, create=True)
