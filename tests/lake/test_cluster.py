"""Two collectors, S3 and Dask, with a collector and a worker killed on the way."""

import json
import signal
import subprocess
import time
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.pages.fleet import fleet
from tests.support.cluster import KEYS, dask, seaweed
from tests.support.collector import ServedCollector, eventually, send
from tests.support.command import COMMAND, tracejury
from tests.support.fleet import assert_same, awkward, of_one_machine, of_the_lake, sprayed
from tracejury.collector import connect
from tracejury.lake._layout import Lake
from tracejury.trajectory import Span

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1200)]
RUNS = 300


def hand_over(collector, items):
    for is_a_span in (True, False):
        alike = [each for each in items if isinstance(each, Span) is is_a_span]
        for start in range(0, len(alike), 200):
            send(collector, alike[start : start + 200]).raise_for_status()


def outlet(collector):
    with connect(url=collector.http_url) as store:
        return store._status().collector.outlets[0]


def kill(pid):
    """The process and all beneath it, as when its machine is lost."""
    doomed = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for each in doomed:
        each.kill()
    psutil.wait_procs(doomed[1:], 5)


def test_a_fleet_that_loses_parts_gives_the_runs_and_scores_of_one_machine(tmp_path, monkeypatch):
    for name, value in (KEYS | {"TMPDIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    telemetry = [*awkward(), *fleet(RUNS)]
    one, other = sprayed(telemetry)
    half = len(one) // 2
    with ExitStack() as running:
        s3, url = running.enter_context(seaweed(tmp_path / "s3"))

        def collector(name):
            options = ("--lake", url, "--lake-every", 1, "--workers", 1, "--idle-timeout", 2)
            return running.enter_context(ServedCollector(tmp_path / f"{name}.duckdb", *options))

        first, second = collector("first"), collector("second")
        hand_over(first, one[:half])
        eventually(lambda: outlet(first).sent, 120)
        # The bucket stalls, so the collector dies with spans acknowledged and half published.
        s3.send_signal(signal.SIGSTOP)
        hand_over(first, one[half:])
        hand_over(second, other)
        time.sleep(2)
        assert outlet(first).queued >= len(one) - half
        kill(first.process.pid)
        s3.send_signal(signal.SIGCONT)
        first = collector("first")
        hand_over(first, one[half : half + 100])  # A sender that never heard its answer.
        for each in (first, second):
            with connect(url=each.http_url) as store:
                store.wait_until_scored(300)
            eventually(lambda each=each: not outlet(each).queued, 300)
            assert each.stop() == 0

        lake = Lake.open(url)
        address, workers = running.enter_context(dask(tmp_path, 2))
        before = {each.name for each in lake.batches("traces")}
        command = [*COMMAND, "rescore", "--lake", url, "--dask", address, "--format", "json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as rescoring:
            eventually(lambda: {each.name for each in lake.batches("traces")} - before, 300)
            eventually(psutil.Process(workers[0].pid).children, 60)  # It has begun a job.
            assert rescoring.poll() is None
            kill(workers[0].pid)
            done = json.loads(rescoring.communicate()[0])
        assert (rescoring.returncode, done["failures"], done["runs"]) == (0, {}, RUNS + 13)

        assert_same(of_the_lake(url), of_one_machine(tmp_path / "one.duckdb", telemetry))
        for table in ("spans", "traces"):
            places = [each.partition for each in lake.batches(table)]
            assert len(places) == len(set(places))
        again = tracejury(*command[len(COMMAND) :], env=KEYS)
        assert json.loads(again.stdout)["runs"] == 0
