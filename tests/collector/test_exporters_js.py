"""The official JavaScript exporters, sending to a real collector."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.collector import ServedCollector

pytestmark = [
    pytest.mark.javascript,
    # As the packages are named: `http` sends JSON, and `proto` sends protobuf over HTTP.
    pytest.mark.parametrize("protocol", ["http", "proto", "grpc"]),
    pytest.mark.parametrize("compression", ["none", "gzip"]),
]

TIME_NS = 1_760_000_000_123_456_789
REMOTE = {"trace_id": "ab" * 16, "span_id": "cd" * 8}
VALUES = {
    "words": ["a", "é😀"],
    "vector": [0.5, -1.25],
    "largest": 2**53 - 1,
    "negative": -(2**40),
    "huge": 1e21,
    "cut": "half \ufffd",
}


@pytest.fixture(scope="module")
def sender(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).parent / "js", tmp_path_factory.mktemp("js") / "js")
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
    install = ["npm", "install", "--ignore-scripts", "--no-package-lock", *quiet]
    subprocess.run(install, cwd=folder, check=True)
    return folder / "send.js"


@pytest.fixture(scope="module")
def collector(tmp_path_factory):
    with ServedCollector(tmp_path_factory.mktemp("db") / "store.duckdb", "--no-score") as served:
        yield served


@pytest.fixture
def export(sender, collector, protocol, compression):
    """Sends one signal, and gives the condition that finds it."""

    def send(signal, warning=""):
        url = f"{collector.http_url}/v1/{signal}"
        if protocol == "grpc":
            url = f"http://{collector.grpc_address}"
        done = subprocess.run(
            ["node", sender, signal, protocol, compression, url],
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )
        assert done.stdout == "success\n"
        assert warning in done.stderr if warning else not done.stderr
        return f"service = '{protocol} {compression}'"

    return send


def test_a_span_arrives_whole(export, collector):
    [span] = collector.sql(f"FROM spans WHERE {export('traces')}")

    assert span["attributes"] == VALUES
    assert (span["name"], span["span_kind"], span["start_ns"]) == ("lookup", 3, TIME_NS)
    assert (span["status"], span["status_message"]) == ("error", "no such order")
    assert (span["scope"]["name"], span["scope"]["version"]) == ("shop", "1.2")
    [event], [link] = span["events"], span["links"]
    assert (event["name"], event["attributes"]) == ("tried", {"attempt": 2})
    assert event["time_ns"] == 1_760_000_000_999_999_999
    assert link == link | REMOTE | {"attributes": {"why": "retry"}}


def test_a_log_record_arrives_whole(export, collector):
    [log] = collector.sql(f"FROM logs WHERE {export('logs')}")

    assert log["attributes"] == VALUES
    assert log["body"] == {"items": [{"raw": {"$bytes": "AP8="}, "ok": True}]}
    assert log == log | REMOTE | {"event_name": "order.seen", "time_ns": TIME_NS}
    assert log["severity_number"] == 9


def test_metrics_get_a_success_with_a_warning(export):
    export("metrics", warning="tracejury keeps no metrics")
