"""What goes wrong among many machines leaves no wrong result in the lake."""

import os
import shutil
import socket
import stat
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.fleet import assert_same, moved, of_the_lake, publish, rescore, rows
from tests.support.scattered import turn
from tests.support.showcase import DAY_NS, EXAMPLES, order_run
from tests.support.spans import refund_chat
from tracejury.collector._judge import Brief
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.evaluator._options import make_plan
from tracejury.lake._compacting import compact
from tracejury.lake._layout import Lake
from tracejury.readers._inputs import Inputs
from tracejury.scoring._masker import Masker
from tracejury.store import Selection
from tracejury.trajectory import TracejuryError
from tracejury.workflows._fleet import _hands
from tracejury.workflows._fleet._fingerprint import fingerprint
from tracejury.workflows._fleet._job import Order, score
from tracejury.workflows._fleet._survey import survey

pytestmark = pytest.mark.acceptance


@pytest.fixture
def small(tmp_path):
    publish(tmp_path / "store.duckdb", tmp_path / "lake", order_run("a1" * 16))
    return tmp_path / "lake"


def planned(lake, **options):
    opened, brief = Lake.open(str(lake)), Brief(make_plan(**options))
    order = Order(opened, brief, fingerprint(brief), in_process=True)
    return order, survey(opened, opened.layout.bucket_of("a1" * 16), "", order.scorers)


def test_what_lost_its_start_to_expiry_keeps_its_result_until_it_goes_on(lake, tmp_path):
    for folder in lake.glob("*/period=2025-10-09"):
        shutil.rmtree(folder)
    before = of_the_lake(lake)
    assert rescore(lake).runs == 0
    rescore(lake, force=True)
    assert_same(of_the_lake(lake), before)
    assert rows(lake, f"SELECT verdict FROM claims WHERE run_id = '{32:032x}'") == [("supported",)]

    publish(tmp_path / "late.duckdb", lake, moved(turn(34, "Goodbye."), 9 * DAY_NS))
    assert [rescore(lake).runs for _ in range(2)] == [2, 0]
    assert rescore(lake, checks="safety").runs == len(before["reports"]) + 1


def test_expiry_holds_against_a_stray_span_and_since_still_looks_back(tmp_path):
    db, lake = tmp_path / "store.duckdb", tmp_path / "lake"
    turns = [turn(1), turn(2, results=["ZX88123"]), turn(3, "It is ZX88123."), turn(4)]
    first, second, third, last = map(moved, turns, (day * DAY_NS for day in (0, 2, 9, 11)))
    publish(db, lake, [*first, *second, *third])
    rescore(lake)
    for folder in lake.glob("*/period=2025-10-09"):
        shutil.rmtree(folder)
    publish(db, lake, order_run("a1" * 16))
    assert rescore(lake).runs == 1
    publish(db, lake, last)
    rescore(lake, datetime.fromtimestamp(third[0].start_ns / 1e9, UTC))
    assert rows(lake, f"SELECT verdict FROM claims WHERE run_id = '{3:032x}'") == [("supported",)]
    assert rows(lake, "FROM unscored") == []


def test_a_job_vouches_for_no_span_that_it_did_not_read(small):
    order, traces = planned(small)
    (small / "spans").rename(small / "aside")
    with pytest.raises(TracejuryError, match="files have gone"):
        score(order, traces)
    (small / "aside").rename(small / "spans")
    assert rescore(small).runs == 1


def test_a_worker_that_lacks_the_folder_says_so(small, tmp_path):
    order, traces = planned(small)
    small.rename(tmp_path / "elsewhere")
    with pytest.raises(TracejuryError, match="a worker finds no lake"):
        survey(order.lake, 0, "", order.scorers)
    with pytest.raises(TracejuryError, match="a worker finds no lake"):
        score(order, traces)


def test_a_worker_with_another_scorer_refuses_the_job(small, tmp_path):
    (file := tmp_path / "own.py").write_text("def own(run):\n    return 1\n")
    order, traces = planned(small, scorers=f"{file}:own")
    file.write_text("def own(run):\n    return 0\n")
    with pytest.raises(TracejuryError, match="another version"):
        score(order, traces)


def test_a_worker_agrees_on_every_option_though_it_is_another_process(tmp_path):
    (pack := tmp_path / "pack.yaml").write_text("patterns: [{name: a, pattern: heron}]")
    plan = make_plan(
        llm="openai/none",
        config=EXAMPLES / "scoring/tracejury.yaml",
        checks="safety,faithfulness,tool_use,no_promises",
        patterns=str(pack),
        context_dir=EXAMPLES / "redteam/context",
        domain_knowledge_dir=EXAMPLES / "artifact/ground_truth",
        assess_context=True,
        jury_floors={"safety": 5},
        llm_cache=tmp_path / "cache",
    )
    brief = Brief(plan, masker=Masker(b"key", secrets=True, personal=False))
    with ProcessPoolExecutor(1, get_context("spawn")) as worker:
        assert worker.submit(fingerprint, brief).result() == fingerprint(brief)


def test_a_port_that_is_not_a_schedulers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(_hands, "_SECONDS_TO_CONNECT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(TracejuryError, match="no Dask scheduler"), _hands.hands(address, 0):
            pass


def test_a_result_replaces_one_from_a_clock_that_was_ahead(small):
    rescore(small)
    [file] = small.glob("traces/*/*/*.parquet")
    ledger, ahead = pq.ParquetFile(file).read(), datetime.now(UTC) + timedelta(hours=1)
    column = pa.array([ahead.replace(tzinfo=None)], pa.timestamp("us"))
    pq.write_table(ledger.set_column(ledger.column_names.index("made_at"), "made_at", column), file)
    assert [rescore(small, checks="safety").runs for _ in range(2)] == [1, 0]
    assert rows(small, "SELECT metric FROM scores") == [("safety",)]


def test_a_run_with_no_times_is_no_newer_for_being_scored_again(tmp_path):
    [chat] = Inputs([refund_chat(id="chat")]).telemetry()
    publish(tmp_path / "store.duckdb", lake := tmp_path / "lake", chat, score=True)
    since = Selection(since=datetime.now(UTC))
    assert rescore(lake, force=True).runs == 1
    with connect_to_lake(str(lake)) as reader:
        assert list(reader.reports(since)) == []
        assert len(list(reader.reports(replace(since, since=None)))) == 1


def test_only_their_owner_can_read_the_files(small):
    rescore(small)
    assert {stat.S_IMODE(it.stat().st_mode) for it in small.rglob("*.parquet")} == {0o600}


def test_two_compactions_at_once_lose_nothing(tmp_path):
    lake, spans = tmp_path / "lake", order_run("a1" * 16)
    for number, share in enumerate((spans[:2], spans[1:], spans)):
        publish(tmp_path / f"{number}.duckdb", lake, share, score=True)
    before = of_the_lake(lake)
    for attempt in range(5):
        opened = Lake.open(str(shutil.copytree(lake, tmp_path / f"copy{attempt}")))
        place = opened.batches("spans")[0].partition
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(compact, [opened] * 2, [place] * 2))
        assert_same(of_the_lake(opened.files.url), before)
        assert compact(opened, place).files_after == 8


def test_an_unfinished_batch_is_dropped_only_once_it_is_old(small):
    rescore(small)
    [finished] = small.glob("steps/*/*/*.parquet")
    old, new = (shutil.copy(finished, finished.with_stem(f"{n:020}-ab-1")) for n in (1, 2))
    os.utime(old, (0, time.time() - 2 * 86_400))
    opened = Lake.open(str(small))
    compact(opened, opened.batches("spans")[0].partition)
    assert sorted(finished.parent.iterdir()) == [new, finished]
