"""Adding only what is not stored yet."""

from collections.abc import Sequence

from tracejury.store._database import Database
from tracejury.store._log_rows import log_rows
from tracejury.store._recent import Recent
from tracejury.store._span_rows import span_columns
from tracejury.store._statements import AMONG, Cursor, Row, column
from tracejury.trajectory import LogRecord, Span


def insert_spans(
    database: Database, cursor: Cursor, spans: Sequence[Span], arrival: Row, recent: Recent
) -> list[Span]:
    """Gives those that were new. Of spans with the same ids, the first counts."""
    if not spans:
        return []
    fresh: dict[tuple[str, ...], Span] = {}
    for span in spans:
        fresh.setdefault((span.trace_id, span.span_id), span)
    suspects = recent.meet(spans)
    # A retry has the times of its first try, but a file's may be made up anew on each reading.
    if arrival["settled"]:
        stored = _stored_ids(cursor, spans, "true")
    elif suspects:
        stored = _stored_ids(cursor, suspects, _stretch("start_ns", [s.start_ns for s in suspects]))
    else:
        stored = []
    for ids in stored:
        fresh.pop(ids, None)
    if new := list(fresh.values()):
        columns = span_columns(new) | {name: [value] * len(new) for name, value in arrival.items()}
        database.insert_columns(cursor, "spans", columns)
    return new


def insert_logs(
    database: Database, cursor: Cursor, requests: Sequence[Sequence[LogRecord]], arrival: Row
) -> list[LogRecord]:
    """Gives those that were new. Twins in one request both count; in two, one is a retry."""
    fresh: dict[tuple[object, ...], tuple[LogRecord, Row]] = {}
    for logs in requests:
        for log, row in zip(logs, log_rows(logs), strict=True):
            fresh.setdefault((row["digest"], row["copy"]), (log, row))
    if not fresh:
        return []
    times = " AND ".join(
        _stretch(name, [row[name] for _, row in fresh.values()])
        for name in ("time_ns", "observed_ns")
    )
    query = f"""SELECT digest, copy FROM _store.logs
                WHERE {times} AND digest IN (SELECT unnest(?::BLOB[]))"""
    for stored in cursor.execute(query, [[digest for digest, _ in fresh]]).fetchall():
        fresh.pop(stored, None)
    [last] = column(cursor, "SELECT coalesce(max(position), 0) FROM _store.logs")
    rows = [
        row | arrival | {"position": position}
        for position, (_, row) in enumerate(fresh.values(), last + 1)
    ]
    database.insert(cursor, "logs", rows)
    return [log for log, _ in fresh.values()]


def _stored_ids(cursor: Cursor, spans: Sequence[Span], times: str) -> list[tuple[str, ...]]:
    query = f"SELECT trace_id, span_id FROM _store.spans WHERE {times} AND trace_id {AMONG}"
    return cursor.execute(query, [list({span.trace_id for span in spans})]).fetchall()


def _stretch(name: str, times: Sequence[int]) -> str:
    return f"{name} BETWEEN {min(times):d} AND {max(times):d}"
