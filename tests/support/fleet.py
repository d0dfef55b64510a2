"""Telemetry of every awkward shape, and a lake of it to compare with one machine."""

import random
from dataclasses import replace

from tests.support.scattered import (
    bridged,
    fanned_out,
    lone_calls,
    run_with_content_in_logs,
    trace,
    turn,
)
from tests.support.showcase import DAY_NS, halted_run, hijacked_run, order_run
from tests.support.spans import NOW_NS, refund_chat
from tracejury.collector import connect
from tracejury.collector._direct import Direct
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.collector._settings import Settings
from tracejury.evaluator._options import make_plan
from tracejury.lake._layout import Lake, Layout
from tracejury.lake._sealing import Sealer
from tracejury.readers._inputs import Inputs
from tracejury.store import _unpublished
from tracejury.store._schema import PUBLIC_TABLES
from tracejury.store._store import Store
from tracejury.trajectory import LogRecord
from tracejury.workflows._fleet._rescoring import rescore_lake

MIDNIGHT_NS = (NOW_NS // DAY_NS + 1) * DAY_NS
# When a result was made, and in which order log records reached their collector.
_MAY_DIFFER = {"runs": "stored_at, scored_at", "logs": "position"}


def moved(spans, by):
    return [replace(each, start_ns=each.start_ns + by, end_ns=each.end_ns + by) for each in spans]


def awkward():
    """Thirteen runs."""
    dispatcher = trace(90).span()
    spans, logs = run_with_content_in_logs()
    [chat] = Inputs([refund_chat(id="chat")]).telemetry()
    to_midnight = MIDNIGHT_NS - NOW_NS
    return [
        *order_run("a1" * 16),
        *moved(order_run("a2" * 16, total=75), to_midnight - 1_500_000),
        *hijacked_run(),
        *halted_run(),
        *moved(lone_calls(3, first=10), to_midnight - 25 * 10**6),
        *(span for each in bridged(first=20) for span in each),
        dispatcher,
        *fanned_out(dispatcher, 2),
        *turn(31, results=['{"tracking": "ZX88123"}']),
        *moved(turn(32, "Your tracking number is ZX88123."), 3 * DAY_NS),
        *turn(33, "Your tracking number is ZX88123.", conversation="another"),
        *(*spans, *logs, *chat),
        trace(91).span(name="GET /health"),
        LogRecord(body="of no trace", time_ns=NOW_NS),
    ]


def sprayed(telemetry, collectors=2, seed=0):
    """Each item goes to one of them, and one in five to another as well."""
    draw = random.Random(seed)
    shares = [[] for _ in range(collectors)]
    for item in draw.sample(telemetry, len(telemetry)):
        for share in draw.sample(shares, 1 + (draw.random() < 0.2)):
            share.append(item)
    return shares


def publish(db, url, telemetry=(), *, score=False):
    """As a collector would, that receives this and is stopped."""
    with Store(db, create=True) as store:
        _unpublished.set_lake(store.database, str(url))
        store.add(telemetry)
        if score:
            Direct(store).wait_until_scored()
        sealer = Sealer(store.database, Lake.open(str(url), create=Layout(buckets=2)))
        while sealer.seal_some():
            pass


def rescore(url, since=None, *, force=False, **options):
    plan = make_plan(**options)
    return rescore_lake(str(url), None, 0, plan, Settings(), since, lambda _: None, force=force)


def rows(lake, query):
    with connect_to_lake(str(lake)) as store:
        return [tuple(row.values()) for row in store.sql(query).to_pylist()]


def contents(store):
    """All that users can see of it."""
    found = {"trajectories": sorted(store.trajectories(), key=lambda run: run.run_id)}
    found["reports"] = sorted(store.reports(), key=lambda report: report.run_id)
    found["spans"], found["records"] = list(store.spans()), list(store.logs())
    for table in PUBLIC_TABLES:
        others = f"EXCLUDE ({_MAY_DIFFER[table]})" if table in _MAY_DIFFER else ""
        rows = store.sql(f"SELECT * {others} FROM {table}")
        found[f"table {table}"] = rows.schema.to_string(), sorted(map(repr, rows.to_pylist()))
    return found


def of_the_lake(url):
    with connect_to_lake(str(url)) as lake:
        return contents(lake)


def of_one_machine(db, telemetry):
    with connect(db, create=True) as store:
        store.add(telemetry)
        store.wait_until_scored(600)
        return contents(store)


def assert_same(found, expected):
    for name, own in expected.items():
        assert found[name] == own, name
