"""A store's results on some traces, as batches of the lake.

A run belongs to its first trace, in the period in which it starts. `traces` gets a row for each
period that a trace has spans or runs in, and the best such row decides which batch counts there.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pyarrow as pa

from tracejury.lake._layout import Lake, Partition, new_stem
from tracejury.lake._parquet import side_by_side, split, write_results
from tracejury.lake._tables import from_store, schema_of
from tracejury.store._fetching import table_at
from tracejury.store._schema import OWN_TRACE, RUN_TABLES
from tracejury.store._statements import AMONG, Cursor, Row, column

Results = dict[Partition, dict[str, pa.Table]]


class Surveyed(NamedTuple):
    """What `rescore` knows of a trace from the lake."""

    items: Mapping[str, int]
    """By period. The lake may have one span id under two times, where a store has it once."""
    last_made_at: datetime | None
    columns: Row
    """More of its rows in `traces`."""


def results_of(
    cursor: Cursor,
    lake: Lake,
    traces: Sequence[str],
    surveyed: Mapping[str, Surveyed] | None = None,
) -> Results:
    layout, surveyed = lake.layout, surveyed or {}
    items: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for trace, start, count in cursor.execute(
        f"""SELECT trace_id, date_trunc('{layout.period}', time)::TIMESTAMP, count(*) FROM (
                SELECT trace_id, started_at AS time FROM spans
                UNION ALL SELECT trace_id, logged_at FROM logs)
            WHERE trace_id {AMONG} GROUP BY ALL""",
        [traces],
    ).fetchall():
        items[trace][layout.period_of(start)] = count

    for trace, known in surveyed.items():
        for period, count in known.items.items():
            items[trace][period] = max(count, items[trace].get(period, 0))

    homes: dict[str, tuple[str, Partition]] = {}
    query = f"SELECT run_id, {OWN_TRACE}, started_at FROM _store.runs WHERE {OWN_TRACE} {AMONG}"
    for run_id, trace, start in cursor.execute(query, [traces]).fetchall():
        period = layout.period_of(start or datetime.fromtimestamp(0, UTC))
        items[trace].setdefault(period, 0)
        homes[run_id] = trace, Partition(period, layout.bucket_of(trace))

    states = _states(cursor, traces)
    ledger: defaultdict[Partition, list[Row]] = defaultdict(list)
    for trace, periods in items.items():
        own = _stamped(states[trace], surveyed.get(trace)) | {"trace_id": trace}
        for period, count in periods.items():
            place = Partition(period, layout.bucket_of(trace))
            ledger[place].append(own | {"period_start": place.start, "items": count})

    results = {
        at: {"traces": pa.Table.from_pylist(it, schema_of("traces"))} for at, it in ledger.items()
    }
    for table in RUN_TABLES:
        ids = column(cursor, f"SELECT rowid FROM _store.{table} WHERE run_id {AMONG}", list(homes))
        rows = table_at(cursor, table, from_store(table), ids)
        owners = [homes[run_id] for run_id in rows["run_id"].to_pylist()]
        rows = rows.append_column("_trace", pa.array([it for it, _ in owners], pa.string()))
        parts = split(rows, (place for _, place in owners))
        for place, tables in results.items():
            tables[table] = parts.get(place, rows.slice(0, 0))
    return results


def publish_results(lake: Lake, results: Results) -> None:
    side_by_side(lambda place: write_results(lake, place, new_stem(), results[place]), results)


def _stamped(state: Row, known: Surveyed | None) -> Row:
    """After the result that it replaces, whatever the clocks say."""
    now = datetime.now(UTC).replace(tzinfo=None)
    row = {"made_by": "collector", "made_at": now, **(known.columns if known else {}), **state}
    if known and known.last_made_at:
        just_after = known.last_made_at + timedelta(microseconds=1)
        # One that is only carried over must not displace another that was saved meanwhile.
        row["made_at"] = just_after if row["made_by"] == "saved" else max(now, just_after)
    return row


def _states(cursor: Cursor, traces: Sequence[str]) -> defaultdict[str, Row]:
    states: defaultdict[str, Row] = defaultdict(lambda: {"state": "scored"})
    query = f"SELECT trace_id, state, reason FROM unscored WHERE trace_id {AMONG}"
    for trace, state, reason in cursor.execute(query, [traces]).fetchall():
        states[trace] = {"state": state, "reason": reason}
    # A collector that does not score leaves a trace pending, though a saved result covers it.
    saved = f"""
        WITH saved AS (
            SELECT unnest(list_append(trace_ids, {OWN_TRACE})) AS trace_id, saved_after
            FROM _store.runs WHERE saved_after IS NOT NULL)
        SELECT trace_id FROM saved LEFT JOIN _store.waiting USING (trace_id)
        WHERE trace_id {AMONG}
        GROUP BY trace_id HAVING coalesce(max(arrival) <= max(saved_after), true)"""
    for trace in column(cursor, saved, traces):
        states[trace] = {"state": "scored", "made_by": "saved"}
    return states
