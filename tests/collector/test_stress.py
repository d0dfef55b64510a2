"""`tracejury serve` under load, killed, and sent what would use up its memory."""

import gzip
import itertools
import random
import re
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import grpc
import httpx
import psutil
import pytest

from tests.support.collector import (
    PROTOBUF,
    ServedCollector,
    agent_run,
    call,
    eventually,
    grpc_refusal,
    post,
    send,
    send_by_grpc,
)
from tests.support.otlp import field, nested_on_the_wire
from tracejury.collector import connect
from tracejury.collector._intake import MIB
from tracejury.store import Selection

pytestmark = pytest.mark.stress

JSON = {"Content-Type": "application/json"}
GZIP = {"Content-Encoding": "gzip"}


class Load:
    """Senders on both protocols. As exporters do, each retries a batch until it is taken."""

    def __init__(self, pause):
        self.collector = None
        self.acknowledged = []
        self._pause = pause
        self._numbers = itertools.count(step=3)
        self._stopping = threading.Event()

    @contextmanager
    def running(self):
        senders = [
            threading.Thread(target=self._keep_sending, args=(way,), daemon=True)
            for way in (_by_http, _by_http, send_by_grpc)
        ]
        for sender in senders:
            sender.start()
        try:
            yield self
        finally:
            self._stopping.set()
            for sender in senders:
                sender.join(60)

    def goes_on(self):
        count = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > count, 60)

    def _keep_sending(self, way):
        while not self._stopping.wait(self._pause):
            first = next(self._numbers)
            spans = [span for number in range(first, first + 3) for span in agent_run(number)]
            for batch in (spans[:4], spans[4:]):  # The second run is in both.
                while not self._is_taken(way, batch):
                    time.sleep(0.05)
                self.acknowledged += [(span.trace_id, span.span_id) for span in batch]

    def _is_taken(self, way, batch):
        with suppress(httpx.HTTPError, grpc.RpcError):
            return self.collector and way(self.collector, batch) is not None
        return False


def _by_http(collector, batch):
    return send(collector, batch).raise_for_status()


def family(collector):
    """The supervisor, the server and the workers."""
    supervisor = psutil.Process(collector.process.pid)
    return [supervisor, *supervisor.children(recursive=True)]


def stored_ids(store):
    query = "SELECT trace_id, span_id FROM spans WHERE service = 'shop' AND operation IS NOT NULL"
    return [tuple(row.values()) for row in store.sql(query).to_pylist()]


def check_all_stored_once_and_scored(db, load):
    with connect(db) as store:
        store.wait_until_scored(120)
        assert sorted(stored_ids(store)) == sorted(load.acknowledged)
        verdicts = store.sql("SELECT verdict FROM runs WHERE agent = 'support'")[0].to_pylist()
        assert verdicts == ["pass"] * (len(load.acknowledged) // 3)


def test_twenty_kills_lose_nothing_duplicate_nothing_and_leave_every_run_scored(db):
    draw, load = random.Random(0), Load(pause=0.02)
    with ExitStack() as last:
        senders = last.enter_context(ExitStack())
        senders.enter_context(load.running())
        for _ in range(20):
            with ServedCollector(db) as load.collector:
                load.goes_on()
                time.sleep(draw.uniform(0, 2.5))
                processes = family(load.collector)
                acknowledged = set(load.acknowledged)
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                load.collector.process.wait()
            # Before any retry can make up for a loss.
            with connect(db) as store:
                assert acknowledged <= set(stored_ids(store))
        load.collector = last.enter_context(ServedCollector(db))
        load.goes_on()
        senders.close()
        check_all_stored_once_and_scored(db, load)


@pytest.fixture
def capped(db):
    """A collector under load and its usual cap on memory. Afterwards nothing may be missing."""
    load = Load(pause=0.2)
    with ServedCollector(db, "--workers", 1) as load.collector:
        with load.running():
            load.goes_on()
            yield load
            load.goes_on()
        check_all_stored_once_and_scored(db, load)
        assert "Traceback" not in load.collector.errors()


def test_the_supervisor_replaces_a_killed_server_at_the_same_address(capped):
    server = family(capped.collector)[1]
    eventually(server.children)
    doomed = [server, *server.children()]
    server.kill()

    capped.goes_on()
    eventually(lambda: not any(map(is_alive, doomed)))
    assert "was killed by signal 9; starting it again" in capped.collector.errors()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_bombs_and_deep_values_are_refused_by_the_same_server(capped):
    collector, server = capped.collector, family(capped.collector)[1]
    bomb = gzip.compress(bytes(64 * MIB)) * 64
    assert post(collector, bomb, PROTOBUF | GZIP).status_code == 413
    refusal = grpc_refusal(collector, bytes(1024 * MIB), compression=grpc.Compression.Gzip)
    assert refusal.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

    empty_spans = field(1, field(2, field(2, b"") * 20_000_000))
    assert post(collector, gzip.compress(empty_spans), PROTOBUF | GZIP).status_code == 413
    for opening, closing in (("[", "]"), ('{"a":', "}")):
        deep = f'{{"resourceSpans": {opening * 5_000_000}1{closing * 5_000_000}}}'
        assert post(collector, deep, JSON).status_code in (400, 413)
    lists = f'{{"resourceSpans": [{",".join(["[]"] * 20_000_000)}]}}'
    assert post(collector, lists, JSON).status_code in (400, 413)

    value = field(9, field(1, b"deep") + field(2, nested_on_the_wire(500_000)))
    span = field(1, b"t" * 16) + field(2, b"s" * 8) + value
    assert b"nested deeper" in call(collector, field(1, field(2, field(2, span))))
    assert is_alive(server)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT repeat('x', 1500000000)",
        "SELECT length(string_agg(repeat('x', 1000000) || range, '')) FROM range(100000)",
        "SELECT len(range(2000000000))",
        "SELECT * FROM range(10000000000)",
        "SELECT length(repeat(repeat('x', 2000000000 + range), 2)) FROM range(3)",
    ],
)
def test_a_runaway_query_is_refused(capped, query):
    assert re.search("memory|limit", refusal_of(capped.collector, query))


def test_a_query_that_cannot_be_interrupted_ends_with_the_servers_process(capped):
    server = family(capped.collector)[1]
    query = "SELECT jaro_similarity(repeat('ab', 4000000), repeat('ba', 4000000))"

    assert "could not be stopped" in refusal_of(capped.collector, query)
    eventually(lambda: not is_alive(server))


def refusal_of(collector, query):
    url = f"{collector.http_url}/api/sql"
    answer = httpx.post(url, json={"query": query}, timeout=120, trust_env=False)
    assert answer.status_code == 400
    return answer.json()["message"]


def test_the_largest_requests_and_spans_are_stored_whole(capped):
    draw, collector = random.Random(0), capped.collector

    def bulky(number, size):
        filler = {"filler": draw.randbytes(size // 2).hex()}
        return replace(agent_run(10**6 + number)[0], attributes=filler)

    batches = [[bulky(0, 60 * MIB)], [bulky(n, 2_000) for n in range(10**4, 4 * 10**4)]]
    batches += [[bulky(n, 200_000) for n in range(k, k + 300)] for k in range(1, 3_000, 300)]
    for batch in batches:
        eventually(lambda batch=batch: send(collector, batch).is_success, 60)

    with connect(url=collector.http_url) as store:
        for span in (batches[0][0], batches[5][7]):
            assert list(store.spans(Selection([span.trace_id]))) == [span]
