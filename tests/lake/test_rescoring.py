"""Scoring a lake gives what one machine would, and only once."""

import shutil
from datetime import UTC, datetime

import pytest

from tests.support.fleet import (
    MIDNIGHT_NS,
    assert_same,
    awkward,
    moved,
    of_one_machine,
    of_the_lake,
    publish,
    rescore,
    rows,
    sprayed,
)
from tests.support.scattered import linked_to, lone_calls, trace, turn
from tests.support.showcase import DAY_NS, order_run
from tests.support.spans import NOW_NS
from tracejury.collector import connect
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.evaluator import evaluate
from tracejury.lake._compacting import compact
from tracejury.lake._layout import Lake
from tracejury.trajectory import Case, rebuild

SCORER = """
def brief(run):
    {}
"""


def test_sprayed_and_repeated_spans_give_the_tables_of_one_machine(scored_lake, one_machine):
    assert len(one_machine["reports"]) == 13
    assert_same(of_the_lake(scored_lake), one_machine)
    files = sorted(scored_lake.rglob("*.parquet"))
    assert rescore(scored_lake).runs == 0
    assert sorted(scored_lake.rglob("*.parquet")) == files


@pytest.mark.acceptance
@pytest.mark.parametrize("seed", range(1, 5))
def test_the_order_of_arrival_and_of_rescoring_does_not_matter(tmp_path, one_machine, seed):
    for number, share in enumerate(sprayed(awkward(), 4, seed)):
        publish(tmp_path / f"{number}.duckdb", tmp_path / "lake", share, score=number % 2)
        assert rescore(tmp_path / "lake").failures == {}
    assert_same(of_the_lake(tmp_path / "lake"), one_machine)


@pytest.mark.acceptance
def test_only_new_or_changed_runs_are_scored_again(lake, tmp_path):
    late = [
        *moved(turn(34, "As I said, it is ZX88123."), 9 * DAY_NS),
        *order_run("b1" * 16),
        trace(92, 500).tool(None, "log", {}, "ok", links=[]),
    ]
    publish(tmp_path / "late.duckdb", lake, late)
    assert len(rows(lake, "FROM unscored WHERE state = 'pending'")) == 3
    assert rescore(lake).runs == 3
    assert_same(of_the_lake(lake), of_one_machine(tmp_path / "one.duckdb", awkward() + late))
    assert rescore(lake, force=True).runs == 16


@pytest.mark.acceptance
def test_since_follows_a_conversation_back_to_its_start(lake, tmp_path):
    late = moved(turn(34, "As I said, it is ZX88123."), 4 * DAY_NS)
    publish(tmp_path / "late.duckdb", lake, [*late, *order_run("b1" * 16)])
    assert rescore(lake, datetime.fromtimestamp(late[0].start_ns / 1e9, UTC)).runs == 1
    assert rows(lake, f"SELECT verdict FROM claims WHERE run_id = '{34:032x}'") == [("supported",)]
    assert rows(lake, "SELECT trace_id FROM unscored WHERE state = 'pending'") == [("b1" * 16,)]


@pytest.mark.acceptance
def test_a_join_takes_the_place_of_the_runs_that_it_absorbs(tmp_path):
    first, middle, last = lone_calls(3)
    for share, runs in (([first, last], 2), ([middle], 1)):
        publish(tmp_path / "store.duckdb", tmp_path / "lake", share, score=True)
        rescore(tmp_path / "lake")
        assert rows(tmp_path / "lake", "SELECT count(*) FROM runs") == [(runs,)]


@pytest.mark.acceptance
def test_other_scorers_score_all_again_and_one_that_fails_takes_nothing_away(lake, tmp_path):
    file, scores = tmp_path / "own.py", "SELECT DISTINCT score FROM scores WHERE metric = 'brief'"
    file.write_text(SCORER.format("return 0.5"))
    assert [rescore(lake, scorers=f"{file}:brief").runs for _ in range(2)] == [13, 0]
    assert rows(lake, scores) == [(0.5,)]

    broken = tmp_path / "broken.py"
    broken.write_text(SCORER.format("raise ValueError('no')"))
    done = rescore(lake, scorers=f"{broken}:brief")
    assert (done.runs, "ValueError" in done.failures["a1" * 16]) == (0, True)
    assert rows(lake, scores) == [(0.5,)]


@pytest.mark.acceptance
def test_a_saved_result_stands_until_its_trace_gains_a_span(tmp_path):
    db, lake, spans = tmp_path / "store.duckdb", tmp_path / "lake", order_run("a1" * 16)
    publish(db, lake, spans)
    [run] = rebuild(spans)
    run.case = Case(expected_output="It was lost.")
    with connect(db) as store:
        store.save(run, evaluate(run))
    publish(db, lake)
    assert (rescore(lake).runs, rows(lake, "SELECT verdict FROM runs")) == (0, [("warn",)])
    more = trace(0xA1).model(spans[0])
    more.trace_id, more.span_id, more.start_ns = "a1" * 16, "f" * 16, NOW_NS + 1
    publish(tmp_path / "other.duckdb", lake, [more])
    assert (rescore(lake).runs, rows(lake, "SELECT verdict FROM runs")) == (1, [("pass",)])


@pytest.mark.acceptance
def test_a_turn_that_was_scored_without_its_history_gets_it_later(tmp_path):
    lake, recalls = tmp_path / "lake", moved(turn(2, "It is ZX88123."), 9 * DAY_NS)
    publish(tmp_path / "store.duckdb", lake, [*turn(1, results=["ZX88123"]), *recalls])
    query = f"SELECT verdict FROM claims WHERE run_id = '{2:032x}'"
    rescore(lake, datetime.fromtimestamp(recalls[0].start_ns / 1e9, UTC))
    assert rows(lake, query) == [("unsupported",)]
    assert (rescore(lake).runs, rows(lake, query)) == (2, [("supported",)])


@pytest.mark.acceptance
def test_a_job_that_published_only_some_partitions_is_done_again(tmp_path):
    lake, calls = tmp_path / "lake", moved(lone_calls(2), MIDNIGHT_NS - NOW_NS - 5 * 10**6)
    publish(tmp_path / "store.duckdb", lake, calls[1:])
    rescore(lake)
    half_done = shutil.copytree(lake, tmp_path / "half")
    publish(tmp_path / "store.duckdb", lake, calls[:1])
    rescore(lake)
    for folder in lake.glob("*/period=2025-10-09"):
        shutil.copytree(folder, half_done / folder.relative_to(lake))
    assert rows(half_done, "SELECT count(*) FROM runs") == [(2,)]
    rescore(half_done)
    assert_same(of_the_lake(half_done), of_the_lake(lake))


def parting_calls():
    calls = lone_calls(2)
    agent = trace(1, 0.5).agent("a")
    agent.span_id = calls[0].parent_id = "a" * 16
    return calls, [agent]


def jobs_with_no_agent():
    source = trace(1).span()
    jobs = [
        trace(n, n).tool(None, "resize", {"n": n}, "ok", links=linked_to(source)) for n in (2, 3)
    ]
    return [source, jobs[0]], jobs[1:]


def one_span_at_two_times():
    spans = order_run("a1" * 16)
    return spans, moved(spans[1:2], DAY_NS)


@pytest.mark.acceptance
@pytest.mark.parametrize("shape", [parting_calls, jobs_with_no_agent, one_span_at_two_times])
def test_what_comes_later_leaves_the_runs_of_one_machine_and_nothing_due(tmp_path, shape):
    lake, shares = tmp_path / "lake", shape()
    for number, share in enumerate(shares):
        publish(tmp_path / f"{number}.duckdb", lake, share)
        rescore(lake)
    found = of_the_lake(lake)
    expected = of_one_machine(tmp_path / "one.duckdb", [*shares[0], *shares[1]])
    assert_same(found, {name: expected[name] for name in ("trajectories", "table unscored")})
    files = sorted(lake.rglob("*.parquet"))
    rescore(lake)
    assert sorted(lake.rglob("*.parquet")) == files


def test_compaction_leaves_a_file_for_each_partition_and_may_be_cut_short(tmp_path):
    lake, spans = tmp_path / "lake", order_run("a1" * 16)
    for number, share in enumerate((spans[:2], spans[1:], spans)):
        publish(tmp_path / f"{number}.duckdb", lake, share, score=True)
    before, copy = of_the_lake(lake), shutil.copytree(lake, tmp_path / "copy")
    assert [each.verdict for each in before["reports"]] == ["pass"]

    opened = Lake.open(str(lake))
    with connect_to_lake(str(lake)) as earlier:
        done = compact(opened, opened.batches("spans")[0].partition)
        assert (done.files_before, done.files_after) == (24, 8)
        assert list(earlier.spans()) == before["spans"]
    shutil.copytree(copy, lake, dirs_exist_ok=True)  # As if it had died before deleting any.
    assert_same(of_the_lake(lake), before)
