"""Choosing stored runs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tracejury.store._schema import RUN_TIME
from tracejury.trajectory import Trajectory

_LABELS = ("agent", "agent_version", "environment", "conversation_id")


@dataclass(frozen=True, slots=True)
class Selection:
    """The runs that meet every condition given. With no condition, all of them."""

    ids: Sequence[str] = ()
    """Each matches a run's id, or one of its trace ids."""
    agent: str | None = None
    agent_version: str | None = None
    environment: str | None = None
    since: datetime | None = None
    """The earliest start. A run with no times counts from when it was stored, or else from now.

    A time with no zone is local.
    """
    conversation_id: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", tuple(self.ids))  # So that equal choices compare equal.

    def matches(self, run: Trajectory) -> bool:
        """What `run_condition` asks of a stored run, asked of one in memory."""
        named = run.run_id in self.ids or not set(run.trace_ids).isdisjoint(_as_trace_ids(self))
        started = time.time_ns() if run.made_up_times or run.start_ns is None else run.start_ns
        return (
            (named or not self.ids)
            and all(getattr(self, name) in (None, getattr(run, name)) for name in _LABELS)
            and (self.since is None or started >= self.since.timestamp() * 1e9)
        )


EVERYTHING = Selection()


def run_condition(selection: Selection) -> tuple[str, list[Any]]:
    """A WHERE clause over the runs, and its parameters."""
    terms: list[str] = []
    parameters: list[Any] = []
    if len(selection.ids) == 1:  # Twice as quick.
        terms.append("(run_id = ? OR list_contains(trace_ids, ?))")
        parameters += [*selection.ids, *_as_trace_ids(selection)]
    elif selection.ids:
        terms.append("(run_id IN (SELECT unnest(?)) OR list_has_any(trace_ids, ?))")
        parameters += [list(selection.ids), _as_trace_ids(selection)]
    for column in _LABELS:
        if (value := getattr(selection, column)) is not None:
            terms.append(f"{column} = ?")
            parameters.append(value)
    if selection.since is not None:
        terms.append(f"{RUN_TIME} >= ?")
        parameters.append(selection.since.astimezone(UTC).replace(tzinfo=None))
    return " AND ".join(terms) or "true", parameters


def span_condition(selection: Selection) -> tuple[str, list[Any]]:
    """A WHERE clause over the spans. Unless it asks about runs, it needs none to exist."""
    condition, parameters = run_condition(selection)
    of_runs = f"SELECT unnest(trace_ids) FROM _store.runs WHERE {condition}"
    if selection != Selection(selection.ids):
        return f"trace_id IN ({of_runs})", parameters
    if selection.ids:
        named = _as_trace_ids(selection)
        return f"trace_id IN ({of_runs} UNION SELECT unnest(?))", [*parameters, named]
    return "true", []


def _as_trace_ids(selection: Selection) -> list[str]:
    return [each.lower() for each in selection.ids]
