"""Some traces of a lake, put in a store of their own and scored there as on one machine."""

import math
import secrets
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.dataset as ds

from tracejury.collector._crew import Crew
from tracejury.collector._direct import Direct
from tracejury.collector._judge import Brief
from tracejury.collector._workers import make_crew
from tracejury.lake._layout import Lake, Partition
from tracejury.lake._parquet import among, data_set, despite_compaction
from tracejury.lake._results import publish_results, results_of
from tracejury.lake._tables import RESULTS, TELEMETRY, to_store, winners
from tracejury.store._database import Share
from tracejury.store._replace import Change
from tracejury.store._statements import AMONG, Cursor, change
from tracejury.store._store import Listener, Store
from tracejury.workflows._fleet._survey import STANDS, Trace

_SHARE = Share(memory=250 * 10**6, threads=1)
_IDENTITY = {"spans": "trace_id, span_id", "logs": "digest, copy"}
_ARRIVAL = 1
_of_the_thread = threading.local()


@dataclass(frozen=True)
class Order:
    """What every job is told."""

    lake: Lake
    brief: Brief
    scorers: str
    """Changes when the plan does."""
    timeout: float | None = None
    in_process: bool = False
    """A budget is counted in one process."""
    id: str = field(default_factory=secrets.token_hex)


@dataclass
class Done(Listener):
    runs: set[str] = field(default_factory=set)
    failures: dict[str, str] = field(default_factory=dict)
    """By trace."""

    def scored(self, changes: Sequence[Change]) -> None:
        self.runs.update(each.rows.run_id for each in changes if each.rows.run["digest"])


def score(order: Order, traces: list[Trace]) -> Done:
    """It can be done twice, or cut short: a batch counts whole or not at all, and only one does."""
    lake, by_id, done = order.lake, {each.id: each for each in traces}, Done()
    with (
        tempfile.TemporaryDirectory(prefix="tracejury-") as folder,
        Store(Path(folder, "job.duckdb"), create=True, share=_SHARE) as store,
    ):
        despite_compaction(lambda: _load(store, order, traces))
        store.listener = done
        Direct(store).score_with(_crew_for(order), math.inf)
        with store.database.snapshot() as cursor:
            query = "SELECT trace_id, reason FROM unscored WHERE state = 'failed'"
            done.failures = dict(cursor.execute(query).fetchall())
            # As on one machine, a scorer that fails takes away no report.
            spared = {it.id for it in traces if it.id in done.failures and it.is_covered}
            fresh = [it.id for it in traces if not (it.is_guest or it.id in spared)]
            results = results_of(
                cursor,
                lake,
                fresh,
                lambda trace: {
                    "made_by": "rescore",
                    "_scorers": order.scorers,
                    "_group": by_id[trace].group,
                    "_ties": by_id[trace].ties,
                    "_reaches_from": by_id[trace].reaches_from,
                },
                lambda trace: by_id[trace].items,
            )
    publish_results(lake, results)
    return done


def _crew_for(order: Order) -> Crew:
    """A process that can crash or hang alone. It is slow to start, so a thread keeps its own."""
    if getattr(_of_the_thread, "order", None) != order.id:
        getattr(_of_the_thread, "crew", Crew(order.brief)).close()
        _of_the_thread.crew = make_crew(order.brief, int(not order.in_process), order.timeout)
        _of_the_thread.order = order.id
    crew: Crew = _of_the_thread.crew
    return crew


def _load(store: Store, order: Order, traces: list[Trace]) -> None:
    lake, ids = order.lake, [each.id for each in traces]
    arrival = f", {_ARRIVAL} AS arrival, 0 AS received_at, true AS settled"
    with store.database.writing() as cursor:
        for table in TELEMETRY:
            rows = data_set(lake, table, lake.batches_in(table, _places(lake, traces)))
            _insert(cursor, table, rows.filter(among("trace_id", ids)), arrival)
            firsts = f"SELECT min(rowid) FROM _store.{table} GROUP BY {_IDENTITY[table]}"
            change(cursor, f"DELETE FROM _store.{table} WHERE rowid NOT IN ({firsts})")
        if scored := [each for each in traces if each.may_stand and not each.is_guest]:
            _load_results(cursor, order, scored)
            _outdate_saved_results(cursor, [each.id for each in traces if not each.is_covered])
    store.backlog.last_arrival = _ARRIVAL


def _places(lake: Lake, traces: list[Trace]) -> set[Partition]:
    return {Partition(at, lake.layout.bucket_of(it.id)) for it in traces for at in it.items}


def _load_results(cursor: Cursor, order: Order, traces: list[Trace]) -> None:
    """With them, a run that is as it was keeps its report, though its conversation has gone on."""
    lake = order.lake
    batches = {each.name: each for each in lake.batches_in("traces", _places(lake, traces))}
    ledger = data_set(lake, "traces", list(batches.values()))
    cursor.register("ledger", ledger.filter(among("trace_id", [each.id for each in traces])))
    query = f"SELECT _batch, list(trace_id) FROM ({winners('ledger')}) WHERE {STANDS} GROUP BY ALL"
    for name, own in cursor.execute(query, {"scorers": order.scorers}).fetchall():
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
