"""`tracejury status`, on a file and through a collector."""

import json
import math
import re
from dataclasses import replace

import pytest

from tests.support.collector import agent_run, eventually, send
from tests.support.command import tracejury
from tests.support.otlp_sink import OtlpSink
from tests.support.watching import blocks, failing_run
from tracejury.collector import Collector, _judge, connect
from tracejury.collector._status import Status
from tracejury.store._counts import counts
from tracejury.store._store import Store
from tracejury.workflows._status_text import status_text

HOSTILE = "[bold]\x1b[2J\nFailed     traces: 0\u202e"


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.duckdb"


@pytest.fixture
def breaking(monkeypatch):
    """Scoring raises for an agent named `breaks`, with its version as the message."""
    carry_out = _judge.carry_out

    def or_raise(plan, run):
        if run.agent == "breaks":
            raise ValueError(run.agent_version)
        return carry_out(plan, run)

    monkeypatch.setattr(_judge, "carry_out", or_raise)


def no_agent(number):
    return [replace(agent_run(number)[0], parent_id=None, name="GET /", attributes={})]


def status(*arguments):
    done = tracejury("status", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def without_measures(text):
    return re.sub(r"[\d.]+ MB|\d+:\d\d:\d\d", "N", text)


@pytest.mark.usefixtures("breaking")
def test_it_gives_the_manuals_example_through_a_collector_and_on_the_file(db, monkeypatch):
    [shown] = [each for each in blocks("operations.md", "text") if each.startswith("Collector")]
    spans = [*agent_run(1), *agent_run(2), *failing_run(3), *agent_run(4)[:2], *no_agent(5)]
    spans += agent_run(6, agent="breaks", version="no such table")
    with Collector(db, grpc_port=0, http_port=0, send_token="s", read_token="r") as collector:
        send(collector, spans)
        send(collector, spans, {"Authorization": "Bearer s"})
        with connect(db) as store:
            eventually(lambda: store._status().store.unscored["failed"])
        text = status("--db", db)
        monkeypatch.setenv("TRACEJURY_TOKEN", "r")
        far = json.loads(status("--url", collector.http_url, "--format", "json"))

    assert without_measures(text) == without_measures(shown)
    assert far["store"]["unscored"] == {"pending": 1, "skipped": 1, "failed": 1}
    assert far["collector"]["refused_requests"]["unauthorized"] == 1

    first, *of_the_store = without_measures(status("--db", db)).splitlines()
    assert first == "Collector  none is running, so nothing pending is being scored"
    assert of_the_store == without_measures(text).splitlines()[3:]


def test_a_collector_that_only_stores_says_so_and_tells_of_its_outlets(db):
    with OtlpSink() as sink:
        nowhere = f"{sink.endpoints['http/protobuf']}/hunter2"
        with Collector(db, grpc_port=0, http_port=0, score=False, forward_to=nowhere) as collector:
            send(collector, agent_run())
            with connect(db) as store:
                eventually(lambda: store._status().collector.outlets[0].last_error)
                found = store._status()

    text = status_text(replace(found, store=replace(found.store, longest_wait=3_725.2)))
    assert "Scoring    off (--no-score)" in text
    assert re.search(r"Forward    0 sent, 3 queued, 0 dropped\n +last error: .*404", text)
    assert "traces: 1; the longest wait is 1:02:05\n           1: waiting for a scorer" in text
    assert "hunter2" not in text


def test_hostile_reasons_stay_text_and_rare_ones_are_summed(db):
    """Of two runs with one id the earlier is skipped, and the reason quotes the id."""
    ids = [HOSTILE, "[" * 5_000, *(f"run {number}" for number in range(10))]
    runs = [agent_run(number) for number in range(2 * len(ids))]
    for spans, run_id in zip(runs, ids * 2, strict=True):
        spans[-1].attributes["tracejury.run.id"] = run_id
    with connect(db, create=True) as store:
        store.add(span for spans in runs for span in spans)
        store.wait_until_scored(math.inf)

    lines = status("--db", db).splitlines()
    assert all(line.isprintable() and len(line) < 500 for line in lines)
    assert any("same id, [bold]\\x1b[2J Failed traces: 0\\u202e" in line for line in lines)
    assert [line.split() for line in lines[-2:]] == [
        ["2:", "other", "reasons"],
        ["Failed", "traces:", "0"],
    ]
    assert "Skipped    traces: 12" in lines


def test_an_empty_store_counts_zeros(db):
    with Store(db, create=True) as store:
        text = status_text(Status(counts(store.database)))
    assert "Runs       0 pass, 0 warn, 0 fail, 0 incomplete\nPending    traces: 0\n" in text


def test_a_missing_store_is_one_line_and_is_not_made(db):
    done = tracejury("status", "--db", db)
    assert (done.returncode, done.stdout, db.exists()) == (3, "", False)
    assert done.stderr == f"tracejury: {db}: no such store; `tracejury serve` makes one\n"
