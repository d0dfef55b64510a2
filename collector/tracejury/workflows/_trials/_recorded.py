"""A suite's recorded traces, as trials."""

from collections import Counter
from collections.abc import Iterator

from tracejury.readers._inputs import Inputs, OnError
from tracejury.readers._suite import Entry
from tracejury.trajectory import Case, TracejuryError, Trajectory
from tracejury.trajectory._case import overlaid
from tracejury.trajectory._task import task_id_of
from tracejury.workflows._trials._trial import Trial


class Recordings:
    def __init__(self, on_error: OnError) -> None:
        self._on_error = on_error
        self._run_ids: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._trials: Counter[str | None] = Counter()

    def trials(self, entry: Entry) -> Iterator[Trial]:
        def report(error: TracejuryError) -> None:
            self._on_error(TracejuryError(f"{entry.place}: {error}"))

        # Trials are independent, even where they share a conversation's id.
        for batch in Inputs(entry.traces, report, lambda _: None, history=False).batches():
            telemetry = batch.telemetry
            for run in batch.runs:
                run.case = _case_of(run, entry)
                run.run_id = self._unused(run.run_id)
                self._trials[task_id := task_id_of(run, run.case)] += 1
                yield Trial(self._trials[task_id], run, telemetry)
                telemetry = ()

    def _unused(self, given: str) -> str:
        """A store holds one run for each id, and one trace may serve several cases."""
        run_id = given
        while run_id in self._run_ids:
            self._repeats[given] += 1
            run_id = f"{given}#{self._repeats[given] + 1}"
        self._run_ids.add(run_id)
        return run_id


def _case_of(run: Trajectory, entry: Entry) -> Case:
    if entry.case:
        return overlaid(run.case, entry.case).model_copy(update={"case_id": entry.task_id})
    own = run.case or Case()
    return own.model_copy(update={"case_id": own.case_id or entry.task_id})
