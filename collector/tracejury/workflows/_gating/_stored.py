"""Putting stored runs before a gate."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from tracejury.evaluator import evaluate
from tracejury.readers._inputs import log_note
from tracejury.semconv import _standard as standard
from tracejury.store import Selection
from tracejury.workflows._gating._gate import Gate
from tracejury.workflows._sources import opened
from tracejury.workflows._stored import pending_traces, stored_runs

_LOST = f"""
SELECT trace_id, list(DISTINCT agent) AS agent, max(start_ns) AS start_ns,
    list(DISTINCT resource ->> '$."{standard.SERVICE_VERSION}"') AS agent_version,
    list(DISTINCT resource ->> '$."{standard.ENVIRONMENT}"') AS environment
FROM spans SEMI JOIN (FROM unscored WHERE state = 'failed') USING (trace_id)
    ANTI JOIN (SELECT unnest(trace_ids) AS trace_id FROM runs) USING (trace_id)
GROUP BY trace_id
"""


def add_stored(
    gate: Gate, db: Path | None, url: str | None, lake: str | None, selection: Selection
) -> None:
    """A run that no scorer has reached is scored here, so that a gate never looks past it."""
    starts = []
    # From a day earlier, so that no trace of a selected run is seen in part.
    with opened(db, url, lake, selection.since and selection.since - timedelta(days=1)) as store:
        pending = pending_traces(store)
        reports = {report.run_id: report for report in store.reports(selection)}
        for run in stored_runs(store, selection, settled=False):
            stored = reports.get(run.run_id) if pending.isdisjoint(run.trace_ids) else None
            gate.gathered.add(stored or evaluate(run))
            starts += [] if run.made_up_times or run.start_ns is None else [run.start_ns]
        lost = store.sql(_LOST).to_pylist()
    if unread := [it["trace_id"] for it in lost if _may_be_selected(it, selection)]:
        gate.gathered.unread += len(unread)
        log_note(f"traces such as {min(unread)} could not be scored: the table unscored says why")
    if starts:
        gate.newest_run = datetime.fromtimestamp(max(starts) / 1e9, UTC)


def _may_be_selected(trace: dict[str, Any], selection: Selection) -> bool:
    """Of a trace that failed before it made a run: nothing in its spans says that it is not."""
    for name in ("agent", "agent_version", "environment"):
        wanted = getattr(selection, name)
        if wanted and any(trace[name]) and wanted not in trace[name]:
            return False
    is_recent = not selection.since or trace["start_ns"] >= selection.since.timestamp() * 1e9
    return is_recent and not selection.ids
