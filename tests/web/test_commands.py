"""`tracejury ui`, the pages of `tracejury serve`, and trying a file."""

import gzip
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.collector import ServedCollector
from tests.support.command import COMMAND, tracejury
from tests.support.markup import page_of
from tests.support.reports import EXAMPLES
from tests.support.showcase import HONEST, WRONG, client_of, served
from tracejury.collector import connect

pytestmark = pytest.mark.acceptance


@contextmanager
def ui(*options, env=None):
    command = [*COMMAND, "ui", "--port", "0", *map(str, options)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})
    ) as process:
        try:
            with client_of(process.stdout.readline().split()[1]) as client:
                yield client
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_ui_keeps_the_store_from_no_one(db):
    with ui("--db", db) as site:
        assert site.post(f"/run/label?id={HONEST}&label=pass").status_code == 303
        assert tracejury("delete", WRONG, "--db", db).returncode == 0
        assert site.get(f"/runs/{WRONG}").status_code == 404
        with ServedCollector(db) as collector, client_of(collector.http_url) as own:
            for each in (site, own):
                assert "labelled pass" in page_of(each.get(f"/runs/{HONEST}")).texts(".badge")
        assert site.post("/v1/traces").status_code == 404


def test_ui_opens_no_guarded_collector_to_everyone(db):
    with ui("--db", db) as unguarded, served(db, read_token="reads") as collector:
        url = str(collector.base_url)
        assert "needs a token" in page_of(unguarded.get("/runs"), 400).text
        refused = tracejury("ui", "--db", db, "--port", 0)
        assert (refused.returncode, url in refused.stderr) == (3, True)
        with ui("--url", url, env={"TRACEJURY_TOKEN": "reads"}) as site:
            assert site.get("/runs").status_code == 401
            site.post("/sign-in", data={"token": "reads"})
            assert len(page_of(site.get("/runs")).all(".request")) == 11
            assert "may not change" in site.post(f"/run/label?id={HONEST}&label=pass").text


def test_ui_says_why_it_cannot_start(db, tmp_path):
    for options, said in (
        (["--db", tmp_path / "none.duckdb"], "no such store"),
        (["--db", db, "--host", "0.0.0.0"], "needs tokens"),
    ):
        done = tracejury("ui", "--port", 0, *options)
        assert (done.returncode, said in done.stderr) == (3, True)


def test_a_dropped_file_is_scored_and_not_stored(site):
    runs = (EXAMPLES / "refunds.jsonl").read_bytes()
    saved_on_windows = gzip.compress(b"\xef\xbb\xbf" + runs.replace(b"\n", b"\r\n") + b"{oops\r\n")
    page = page_of(site.post("/try", files={"files": ("../../my runs.jsonl.gz", saved_on_windows)}))
    assert page.texts(".folded")[0].startswith("fail wrong-amount")
    assert '"amount": 50' in page.texts("mark")
    assert page.all(".notice li")[0].text.startswith("_.._my_runs.jsonl.gz, line ")
    with connect(url=str(site.base_url)) as store:
        assert store.sql("FROM runs").num_rows == 11


def test_a_dropped_file_that_is_no_trace_gets_a_reason(site):
    page = page_of(site.post("/try", files={"files": ("notes.txt", b"Hello.")}), 422)
    assert page.one(".notice").text.startswith("notes.txt")
    assert "Choose a file" in page_of(site.post("/try"), 400).text


def test_a_dropped_file_is_measured_after_decompression(site):
    bomb = gzip.compress(b" " * 2**24)
    assert "decompressed" in page_of(site.post("/try", files={"files": bomb}), 422).text


def test_busy_pages_give_other_commands_a_turn_and_a_long_query_is_stopped_at_the_end(db):
    is_over = threading.Event()

    def keep_asking(site):
        while not is_over.is_set():
            site.get("/")

    with ThreadPoolExecutor(4) as threads, ExitStack() as clients:
        with ui("--db", db) as site:
            other = clients.enter_context(client_of(site.base_url))
            asking = [threads.submit(keep_asking, other) for _ in range(3)]
            try:
                site.get("/")
                assert tracejury("sql", "FROM runs", "--db", db).returncode == 0
            finally:
                is_over.set()
            assert [each.result() for each in asking] == [None] * 3
            endless = {"q": "SELECT max(hash(range)) FROM range(100000000000)"}
            answer = threads.submit(other.get, "/sql", params=endless)
            assert wait([answer], 1).not_done
        assert answer.result().status_code == 503
