"""Filling a job's store from the lake."""

import pyarrow as pa
import pyarrow.dataset as ds

from tracejury.lake._files import LakeError
from tracejury.lake._layout import Lake, Partition
from tracejury.lake._parquet import among, data_set, despite_compaction
from tracejury.lake._tables import RESULTS, TELEMETRY, to_store, winners
from tracejury.store._schema import LOG_TIME
from tracejury.store._statements import AMONG, Cursor, change
from tracejury.store._store import Store
from tracejury.workflows._fleet._survey import STANDS, Trace

_IDENTITY = {"spans": "trace_id, span_id", "logs": "digest, copy"}
_ARRIVAL = 1


def load(store: Store, lake: Lake, scorers: str, traces: list[Trace]) -> None:
    despite_compaction(lambda: _load(store, lake, scorers, traces))


def keep_first_times(store: Store, lake: Lake, traces: list[Trace]) -> None:
    """As in a store, a run that is scored again keeps its `stored_at`, by which it may be dated."""

    def read() -> pa.Table:
        runs = data_set(lake, "runs", lake.batches_in("traces", _places(lake, traces)))
        return runs.to_table(["run_id", "stored_at"], among("_trace", [it.id for it in traces]))

    earlier = despite_compaction(read)
    with store.database.writing() as cursor:
        cursor.register("earlier", earlier)
        change(
            cursor,
            """UPDATE _store.runs SET stored_at = first.stored_at
               FROM (SELECT run_id, min(stored_at) AS stored_at FROM earlier GROUP BY run_id) first
               WHERE runs.run_id = first.run_id""",
        )


def _load(store: Store, lake: Lake, scorers: str, traces: list[Trace]) -> None:
    ids = [each.id for each in traces]
    arrival = f", {_ARRIVAL} AS arrival, 0 AS received_at, true AS settled"
    with store.database.writing() as cursor:
        for table in TELEMETRY:
            rows = data_set(lake, table, lake.batches_in(table, _places(lake, traces)))
            _insert(cursor, table, rows.filter(among("trace_id", ids)), arrival)
        _require_all(cursor, lake, traces)
        for table in TELEMETRY:
            firsts = f"SELECT min(rowid) FROM _store.{table} GROUP BY {_IDENTITY[table]}"
            change(cursor, f"DELETE FROM _store.{table} WHERE rowid NOT IN ({firsts})")
        if scored := [each for each in traces if each.may_stand and not each.is_guest]:
            _load_results(cursor, lake, scorers, scored)
            _outdate_saved_results(cursor, [each.id for each in traces if not each.is_covered])
    store.backlog.last_arrival = _ARRIVAL


def _require_all(cursor: Cursor, lake: Lake, traces: list[Trace]) -> None:
    """The results will vouch for all that was surveyed, and a missing folder lists as empty."""
    period_ns = int(lake.layout.length.total_seconds()) * 10**9
    query = f"""
        SELECT trace_id, count(DISTINCT (item, ns // {period_ns})) FROM (
            SELECT trace_id, span_id AS item, start_ns AS ns FROM _store.spans
            UNION ALL SELECT trace_id, hex(digest) || copy, {LOG_TIME} FROM _store.logs
        ) GROUP BY trace_id"""
    loaded = dict(cursor.execute(query).fetchall())
    if any(loaded.get(each.id, 0) < sum(each.items.values()) for each in traces):
        raise LakeError(f"{lake.files.url}: files have gone since it was surveyed")


def _places(lake: Lake, traces: list[Trace]) -> set[Partition]:
    return {Partition(at, lake.layout.bucket_of(it.id)) for it in traces for at in it.items}


def _load_results(cursor: Cursor, lake: Lake, scorers: str, traces: list[Trace]) -> None:
    """With them, a run that is as it was keeps its report, though its conversation has gone on."""
    batches = {each.name: each for each in lake.batches_in("traces", _places(lake, traces))}
    ledger = data_set(lake, "traces", list(batches.values()))
    cursor.register("ledger", ledger.filter(among("trace_id", [each.id for each in traces])))
    query = f"SELECT _batch, list(trace_id) FROM ({winners('ledger')}) WHERE {STANDS} GROUP BY ALL"
    for name, own in cursor.execute(query, {"scorers": scorers}).fetchall():
        for table in RESULTS[:-1]:
            rows = data_set(lake, table, [batches[name]])
            _insert(cursor, table, rows.filter(among("_trace", own)))


def _outdate_saved_results(cursor: Cursor, grown: list[str]) -> None:
    change(
        cursor,
        f"""UPDATE _store.runs SET saved_after = if(
                EXISTS (FROM unnest(trace_ids) AS own(trace_id) WHERE trace_id {AMONG}),
                NULL, {_ARRIVAL})
            WHERE saved_after IS NOT NULL""",
        grown,
    )


def _insert(cursor: Cursor, table: str, rows: ds.Dataset, more: str = "") -> None:
    cursor.register("incoming", rows)
    change(
        cursor, f"INSERT INTO _store.{table} BY NAME SELECT {to_store(table)}{more} FROM incoming"
    )
    cursor.unregister("incoming")
