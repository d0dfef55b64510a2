"""One interface to a store, near or far."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from tracejury.collector._status import Status
from tracejury.scoring._report import Report
from tracejury.store._backup import write_copy
from tracejury.store._deleting import Deleted
from tracejury.store._query import Parameters
from tracejury.store._rescoring import Queued
from tracejury.store._selection import EVERYTHING, Selection
from tracejury.trajectory import LogRecord, Span, TracejuryError, Trajectory
from tracejury.trajectory._span import Telemetry

if TYPE_CHECKING:
    from tracejury.collector._call import Answer, Call, Question

_BATCH = 2_000
_LARGEST_BATCH = 20_000


class Connection(ABC):
    """Runs, spans and logs come in order of time. Finish with an iterator before closing."""

    def sql(self, query: str) -> pa.Table:
        """The result of one read-only statement."""
        return self._select(query)

    @abstractmethod
    def _select(
        self, query: str, parameters: Parameters | None = None, most_rows: int | None = None
    ) -> pa.Table: ...

    @abstractmethod
    def trajectories(self, selection: Selection = EVERYTHING) -> Iterator[Trajectory]: ...

    @abstractmethod
    def reports(self, selection: Selection = EVERYTHING) -> Iterator[Report]: ...

    @abstractmethod
    def spans(self, selection: Selection = EVERYTHING) -> Iterator[Span]:
        """Every span in the traces of the selected runs.

        An empty selection, or one by trace id alone, also finds traces that hold no run.
        """

    @abstractmethod
    def logs(self, selection: Selection = EVERYTHING) -> Iterator[LogRecord]:
        """The log records of the traces that `spans` gives; with an empty selection, all."""

    def add(self, telemetry: Iterable[Span | LogRecord]) -> None:
        """Store whole traces, as from a file, and queue them for scoring."""
        batch: list[Telemetry] = []
        for item in telemetry:
            # Cut between traces where we can, so that no run is scored by halves.
            if len(batch) >= _LARGEST_BATCH or (
                len(batch) >= _BATCH and item.trace_id != batch[-1].trace_id
            ):
                self._add(batch)
                batch = []
            batch.append(item)
        if batch:
            self._add(batch)

    @abstractmethod
    def _add(self, batch: list[Telemetry]) -> None: ...

    @abstractmethod
    def save(self, trajectory: Trajectory, report: Report) -> None:
        """Store a result made elsewhere. It stands until its traces gain a span: add them first."""

    @abstractmethod
    def wait_until_scored(self, timeout: float = 60.0) -> None:
        """Return once all that is stored by now has been scored, or raise `TracejuryError`."""

    @abstractmethod
    def delete(self, selection: Selection) -> Deleted:
        """Delete the selected runs with their whole traces, and count what went."""

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Write a copy of the store, as it is at this moment, to a new file."""
        write_copy(self._pieces(), Path(path))

    def _holds(self, run_or_trace_id: str) -> bool:
        named = Selection([run_or_trace_id])
        return any(list(found(named)) for found in (self._run_ids, self.spans, self.logs))

    @abstractmethod
    def _ask(self, call: "Call[Question, Answer]", question: "Question") -> "Answer":
        """One call on the history of releases, or on labels."""

    @abstractmethod
    def _pieces(self) -> Iterator[bytes]: ...

    @abstractmethod
    def _status(self) -> Status: ...

    @abstractmethod
    def _run_ids(self, selection: Selection) -> list[str]: ...

    @abstractmethod
    def _revise(self, results: Sequence[tuple[Trajectory, Report]]) -> int:
        """Give stored runs new reports, unless they have changed. Counts those that had not."""

    @abstractmethod
    def _queue_for_rescoring(self, selection: Selection, *, runs: bool) -> Queued:
        """The traces that failed, and with `runs` the runs too."""


def still_unscored(traces: int, timeout: float) -> TracejuryError:
    return TracejuryError(
        f"traces still to be scored after {timeout:g} s: {traces}; the table `unscored` says why"
    )
