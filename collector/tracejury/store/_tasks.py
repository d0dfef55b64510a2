"""A unit of scoring: the traces to rebuild together, and what became of them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from tracejury.store._groups import Group, groups_of
from tracejury.store._log_rows import read_logs
from tracejury.store._run_rows import RunRows
from tracejury.store._span_rows import read_spans
from tracejury.store._statements import AMONG, Cursor, Row
from tracejury.trajectory._span import Telemetry

Excuse = tuple[Literal["skipped", "failed"], str]
NO_ACTIVITY: Excuse = ("skipped", "the trace holds no agent activity")


@dataclass(frozen=True, slots=True)
class StoredRun:
    run_id: str
    trace_ids: list[str]
    digest: str
    final: bool
    saved_after: int | None

    def outranks(self, task: "Task") -> bool:
        """Whether it was made elsewhere, and no span has come since."""
        return self.saved_after is not None and self.saved_after >= task.arrival


@dataclass(slots=True)
class Task:
    """Traces to rebuild together, as they stood at one arrival."""

    trace_ids: list[str] = field(default_factory=list)
    stored: list[StoredRun] = field(default_factory=list)
    cut: bool = False
    """They are tied to other traces, which were too many to join."""
    arrival: int = 0
    received_at: float = 0.0
    """When the last of them gained a span."""
    settled: bool = True


@dataclass(slots=True)
class Outcome:
    """What became of a task. Any stored run of its traces that is not named here goes."""

    task: Task
    runs: list[RunRows] = field(default_factory=list)
    unchanged: set[str] = field(default_factory=set)
    growing: bool = False
    """Look again once the traces have gone quiet."""
    passed_over: dict[str, Excuse] = field(default_factory=dict)
    """Why each trace that is in no run is in none."""


@dataclass(slots=True)
class Stored:
    """The rows of some traces. Workers, not the collector, spend the time to read them."""

    spans: list[Row] = field(default_factory=list)
    logs: list[Row] = field(default_factory=list)

    def telemetry(self) -> list[Telemetry]:
        return [*read_spans(self.spans), *read_logs(self.logs)]


@dataclass(frozen=True, slots=True)
class Revision:
    """A stored run with a new report."""

    digest: str
    """Of the run as it was read."""
    rows: RunRows


def gather(cursor: Cursor, traces: list[str]) -> list[Task]:
    """Each trace with those that share a group or a stored run with it."""
    groups: dict[str, Group] = {}
    stored: dict[str, list[StoredRun]] = {}
    unread = traces
    while unread:
        found = groups_of(cursor, unread)
        runs = runs_by_trace(cursor, list(found))
        groups |= found
        stored |= {trace: runs[trace] for trace in found}
        distinct = {run.run_id: run for each in runs.values() for run in each}
        unread = list({t for run in distinct.values() for t in run.trace_ids} - stored.keys())

    tasks = []
    taken: set[Group | str] = set()
    for first in traces:
        task, waiting = Task(), [first]
        while waiting:
            if (group := groups[waiting.pop()]) in taken:
                continue
            taken.add(group)
            task.trace_ids += group.trace_ids
            task.cut |= group.cut
            for run in (run for trace in group.trace_ids for run in stored[trace]):
                if run.run_id not in taken:
                    taken.add(run.run_id)
                    task.stored.append(run)
                    waiting += run.trace_ids
        if task.trace_ids:
            tasks.append(task)
    return tasks


def runs_by_trace(cursor: Cursor, traces: list[str]) -> defaultdict[str, list[StoredRun]]:
    rows = cursor.execute(
        f"""SELECT run_id, trace_ids, digest, final, saved_after FROM _store.runs WHERE run_id IN (
                SELECT run_id FROM (SELECT run_id, unnest(trace_ids) AS trace_id FROM _store.runs)
                WHERE trace_id {AMONG})""",
        [traces],
    ).fetchall()
    runs = defaultdict(list)
    for run in (StoredRun(*row) for row in rows):
        for trace in run.trace_ids:
            runs[trace].append(run)
    return runs
