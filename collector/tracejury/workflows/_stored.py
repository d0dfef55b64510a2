"""The runs of a store, with those that no scorer has reached yet."""

from collections.abc import Iterator

from tracejury.collector import Connection
from tracejury.store import Selection
from tracejury.store._turns import add_earlier_turns
from tracejury.trajectory import TracejuryError, Trajectory, rebuild
from tracejury.trajectory._span import Telemetry


def stored_runs(
    store: Connection, selection: Selection, *, settled: bool = True
) -> Iterator[Trajectory]:
    """Raises TracejuryError at the end if an id, or the whole selection, matched nothing."""
    unmatched = dict.fromkeys(selection.ids)
    found = False
    for run in _runs(store, selection, settled):
        found = True
        for alias in (run.run_id, *run.trace_ids):
            unmatched.pop(alias, None)
            unmatched.pop(alias.upper(), None)
        yield run
    if unmatched:
        raise TracejuryError(f"no file or stored run is named {', '.join(unmatched)}")
    if not found:
        raise TracejuryError("no stored run matches")


def pending_traces(store: Connection) -> set[str]:
    return set(store.sql("SELECT trace_id FROM unscored WHERE state = 'pending'")[0].to_pylist())


def failed_traces(store: Connection) -> dict[str, str]:
    """With the reasons."""
    rows = store.sql("SELECT trace_id, reason FROM unscored WHERE state = 'failed'").to_pylist()
    return {row["trace_id"]: row["reason"] for row in rows}


def _runs(store: Connection, selection: Selection, settled: bool) -> Iterator[Trajectory]:
    pending = pending_traces(store)
    for run in store.trajectories(selection):
        if pending.isdisjoint(run.trace_ids):
            yield run
        else:
            pending.update(run.trace_ids)
    if pending:
        theirs = Selection(list(pending))
        runs = _rebuilt([*store.spans(theirs), *store.logs(theirs)], settled)
        wanted = list(filter(selection.matches, runs))
        turns = _scored_turns(store, {run.conversation_id for run in wanted})
        add_earlier_turns(runs, [turn for turn in turns if pending.isdisjoint(turn.trace_ids)])
        yield from wanted


def _rebuilt(telemetry: list[Telemetry], settled: bool) -> list[Trajectory]:
    try:
        return rebuild(telemetry, settled=settled, history=False)
    except Exception as error:
        raise TracejuryError(
            f"a trace that is not scored yet cannot be rebuilt ({error!r:.200}): "
            "a collector or `tracejury rescore` will set it aside, in the table unscored"
        ) from error


def _scored_turns(store: Connection, conversations: set[str | None]) -> Iterator[Trajectory]:
    if any(conversations):
        known = store.sql("SELECT DISTINCT conversation_id FROM runs")[0].to_pylist()
        for each in filter(None, conversations.intersection(known)):
            yield from store.trajectories(Selection(conversation_id=each))
