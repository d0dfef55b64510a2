"""A store that we have opened ourselves."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tracejury.collector._connection import still_unscored
from tracejury.collector._masking import spellings
from tracejury.collector._nearby import Nearby
from tracejury.collector._status import Status
from tracejury.readers._agent_otlp import with_sessions
from tracejury.scoring._report import Report
from tracejury.store._backup import pieces
from tracejury.store._counts import counts
from tracejury.store._deleting import Deleted
from tracejury.store._rescoring import Queued
from tracejury.store._run_rows import digest, run_rows
from tracejury.store._selection import Selection
from tracejury.store._store import Store
from tracejury.store._tasks import Revision
from tracejury.trajectory import Trajectory
from tracejury.trajectory._span import Telemetry

if TYPE_CHECKING:
    from tracejury.collector._call import Answer, Call, Question
    from tracejury.collector._crew import Crew


class Direct(Nearby):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store

    def _add(self, batch: list[Telemetry]) -> None:
        self._store.add(with_sessions(batch), settled=True)

    def save(self, trajectory: Trajectory, report: Report) -> None:
        self._store.save(trajectory, report)

    def wait_until_scored(self, timeout: float = 60.0) -> None:
        from tracejury.collector._crew import Crew
        from tracejury.collector._judge import Brief

        self.score_with(Crew(Brief()), timeout)

    def score_with(self, crew: "Crew", timeout: float) -> None:
        from tracejury.collector._round import Round

        deadline = time.monotonic() + timeout
        backlog = self._store.backlog
        work = Round(self._store, crew, lambda: time.monotonic() >= deadline)
        # No span can arrive while we hold the file, so every trace counts as quiet.
        while work.score_some(math.inf):
            if time.monotonic() >= deadline and (left := backlog.count(backlog.last_arrival)):
                raise still_unscored(left, timeout)

    def delete(self, selection: Selection) -> Deleted:
        return self._store.delete(*spellings(self._store.database.path, selection))

    def _ask(self, call: "Call[Question, Answer]", question: "Question") -> "Answer":
        return call.answer(self._store.database, question)

    def _pieces(self) -> Iterator[bytes]:
        return pieces(self._store.database)

    def _status(self) -> Status:
        return Status(counts(self._store.database))

    def _revise(self, results: Sequence[tuple[Trajectory, Report]]) -> int:
        revisions = [Revision(digest(run), run_rows(run, report)) for run, report in results]
        return self._store.rescoring.revise(revisions)

    def _queue_for_rescoring(self, selection: Selection, *, runs: bool) -> Queued:
        return self._store.rescoring.queue(selection, runs=runs)
