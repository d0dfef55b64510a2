import signal
import socket
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.collector import FREE_PORTS, ServedCollector, agent_run, send
from tests.support.command import tracejury
from tracejury.collector import Collector, connect
from tracejury.collector._address import address_file
from tracejury.trajectory import TracejuryError, rebuild

pytestmark = pytest.mark.acceptance

RUNS = "SELECT count(*) AS runs, count(score) AS scored FROM runs"


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.duckdb"


def one_line_of(done):
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (3, "")
    return line


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_drains_and_scores_what_is_complete(db, number):
    with ServedCollector(db) as collector:
        assert stat.S_IMODE(address_file(db).stat().st_mode) == 0o600
        send(collector, [span for n in range(150) for span in agent_run(n)])
        send(collector, agent_run(999)[:1])

        assert collector.stop(number) == 0
        assert "Traceback" not in collector.errors()
    assert [path.name for path in db.parent.iterdir()] == [db.name]
    assert collector.sql(RUNS) == [{"runs": 151, "scored": 150}]


def test_what_was_acknowledged_outlives_a_kill_and_is_scored_later(db):
    with ServedCollector(db, "--no-score") as collector:
        assert send(collector, agent_run()).status_code == 200
        collector.stop(signal.SIGKILL)
    assert address_file(db).exists()

    with connect(db) as store:
        assert len(list(store.spans())) == 3
        store.wait_until_scored()
        assert [report.verdict for report in store.reports()] == ["pass"]


def test_a_held_file_can_be_queried_but_not_served_twice(db):
    with ServedCollector(db, env={"TRACEJURY_TOKEN": "right"}) as collector:
        assert send(collector, agent_run()).status_code == 401
        send(collector, agent_run(), {"Authorization": "Bearer right"})

        second = tracejury("serve", "--db", db, *FREE_PORTS)
        assert f"is held by the collector at {collector.http_url}" in one_line_of(second)
        assert collector.sql("SELECT count(*) AS spans FROM spans") == [{"spans": 3}]


def test_the_options_set_the_idle_period_and_turn_history_off(db):
    calls = [replace(agent_run(number)[1], parent_id=None) for number in (1, 2)]
    for call in calls:
        call.attributes["gen_ai.conversation.id"] = "c"
    with ServedCollector(db, "--idle-timeout", 0.1, "--no-history") as collector:
        send(collector, calls)
        with connect(db) as store:
            store.wait_until_scored(20)
            runs = list(store.trajectories())

    assert runs == rebuild(calls, history=False) != rebuild(calls)


@pytest.mark.parametrize("protocol", ["grpc", "http"])
def test_a_port_in_use_is_one_line(db, protocol):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        done = tracejury("serve", "--db", db, *FREE_PORTS, f"--{protocol}-port", port)

    line = one_line_of(done)
    assert f"127.0.0.1:{port}" in line
    assert f"in use; choose another with --{protocol}-port" in line
    assert not db.exists()


def test_nothing_listens_off_loopback_without_a_token(db):
    collector = Collector(db, host="0.0.0.0", grpc_port=0, http_port=0)
    with pytest.raises(TracejuryError, match="needs tokens"), collector:
        pass
    assert not db.exists()


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("tracejury.cli", {"duckdb", "pyarrow", "litellm", "grpc"}),
        ("tracejury.collector", {"grpc", "uvicorn", "starlette", "litellm"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert unwanted.intersection(loaded) == set()
