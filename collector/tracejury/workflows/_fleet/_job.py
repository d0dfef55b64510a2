"""Some traces of a lake, put in a store of their own and scored there as on one machine."""

import math
import secrets
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracejury.collector._crew import Crew
from tracejury.collector._direct import Direct
from tracejury.collector._judge import Brief
from tracejury.collector._workers import make_crew
from tracejury.lake._layout import Lake
from tracejury.lake._results import Surveyed, publish_results, results_of
from tracejury.store._database import Share
from tracejury.store._replace import Change
from tracejury.store._store import Listener, Store
from tracejury.trajectory import TracejuryError
from tracejury.workflows._fleet._fingerprint import fingerprint
from tracejury.workflows._fleet._loading import keep_first_times, load
from tracejury.workflows._fleet._survey import Trace

_SHARE = Share(memory=250 * 10**6, threads=1)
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
    lake, done = order.lake, Done()
    lake.confirm()
    if fingerprint(order.brief) != order.scorers:
        raise TracejuryError("a worker has another version of tracejury, a scorer or a dialect")
    with (
        tempfile.TemporaryDirectory(prefix="tracejury-") as folder,
        Store(Path(folder, "job.duckdb"), create=True, share=_SHARE) as store,
    ):
        load(store, lake, order.scorers, traces)
        store.listener = done
        Direct(store).score_with(_crew_for(order), math.inf)
        keep_first_times(store, lake, traces)
        with store.database.snapshot() as cursor:
            query = "SELECT trace_id, reason FROM unscored WHERE state = 'failed'"
            done.failures = dict(cursor.execute(query).fetchall())
            # As on one machine, a scorer that fails takes away no report.
            spared = {it.id for it in traces if it.id in done.failures and it.is_covered}
            fresh = {
                it.id: _known(it, order) for it in traces if not (it.is_guest or it.id in spared)
            }
            results = results_of(cursor, lake, list(fresh), fresh)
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


def _known(trace: Trace, order: Order) -> Surveyed:
    columns = {
        "made_by": "rescore",
        "_scorers": order.scorers,
        "_group": trace.group,
        "_ties": trace.ties,
        "_reaches_from": trace.reaches_from,
    }
    return Surveyed(trace.items, trace.made_at, columns)
