"""Scoring in worker processes, and scoring again."""

import json

import pytest

from tests.support.collector import agent_run, deliver
from tests.support.command import tracejury
from tests.support.jurors import MODEL, ballot
from tests.support.spans import Trace
from tracejury.collector import connect
from tracejury.evaluator import evaluate
from tracejury.readers._otlp import encode_spans, to_json
from tracejury.trajectory import LogRecord, rebuild

SCORERS = """
import os, signal, time

def fragile(run):
    print("a scorer may print")
    if run.agent == "crashes" and not os.path.exists(__file__ + ".mended"):
        os.kill(os.getpid(), signal.SIGKILL)
    if run.agent == "hangs":
        os.fork()  # Its child must not keep us waiting either.
        time.sleep(600)
    return True

def buggy(run):
    raise ValueError('oops')

def unaware(run):
    return '@' not in run.goal

def brief(run):
    return len(run.final_answer) < 5
"""
RESULTS = "SELECT agent, verdict, reasons[1] FROM runs ORDER BY started_at"
BRIEF = "SELECT agent FROM runs JOIN scores USING (run_id) WHERE metric = 'brief' ORDER BY 1"


@pytest.fixture
def scorers(tmp_path):
    (tmp_path / "own.py").write_text(SCORERS)
    return tmp_path / "own.py"


@pytest.mark.stress
def test_a_run_that_crashes_or_hangs_its_scorer_costs_no_other(start, db, scorers):
    collector = start(workers=2, score_timeout=3, scorers=[f"{scorers}:fragile"])
    agents = ["first", "crashes", "hangs", "last"]
    deliver(collector, [s for n, name in enumerate(agents) for s in agent_run(n, agent=name)])

    assert [row[1] for row in collector.rows(RESULTS)] == [
        "pass",
        "incomplete",
        "incomplete",
        "pass",
    ]
    assert collector.rows("SELECT state, reason FROM unscored ORDER BY trace_id") == [
        ("failed", "its worker was killed by signal 9"),
        ("failed", "scoring took over 3 s"),
    ]

    deliver(collector, [LogRecord(trace_id=agent_run(1)[0].trace_id, time_ns=1, body="late")])
    assert len(collector.rows("FROM unscored WHERE state = 'failed'")) == 2

    scorers.with_suffix(".py.mended").touch()
    assert tracejury("rescore", "--agent", "crashes", "--db", db).returncode == 0
    assert [row[1] for row in collector.rows(RESULTS)] == ["pass", "pass", "incomplete", "pass"]
    assert collector.rows("SELECT reason FROM unscored") == [("scoring took over 3 s",)]


@pytest.mark.stress
def test_workers_give_the_same_reports_and_share_one_daily_budget(start, model):
    model.script = lambda request: ballot(9)
    collector = start(workers=2, llm=MODEL, llm_budget={"calls": 12})
    spans = [span for number in range(8) for span in agent_run(number)]
    deliver(collector, spans)

    metrics = [report.metrics for report in collector.client.reports()]
    assert metrics == [evaluate(run).metrics for run in rebuild(spans)]
    assert 3 <= len(model.requests) <= 12


@pytest.mark.parametrize("is_served", [True, False])
def test_rescore_applies_a_new_scorer_to_the_chosen_runs(start, db, scorers, is_served):
    if is_served:
        start()
    with connect(db, create=True) as store:
        store.add(agent_run(1, agent="a") + agent_run(2, agent="b"))
        store.wait_until_scored()
        before = list(store.trajectories())

    flags = ["--scorer", f"{scorers}:brief", "--workers", 0, "--format", "json"]
    done = tracejury("rescore", "--agent", "b", "--db", db, *flags)
    assert json.loads(done.stdout)["runs"] == 1
    with connect(db) as store:
        assert store.sql(BRIEF)["agent"].to_pylist() == ["b"]
        assert list(store.trajectories()) == before


def test_a_collector_rescores_with_its_own_scorers(start, db, scorers):
    with connect(db, create=True) as store:
        store.add(agent_run(1, agent="a") + agent_run(2, agent="b"))
        store.wait_until_scored()
    collector = start(scorers=[f"{scorers}:brief"])
    assert collector.rows(BRIEF) == []

    assert "Runs scored again: 2" in tracejury("rescore", "--db", db).stdout
    assert collector.rows(BRIEF) == [("a",), ("b",)]


def test_rescore_keeps_the_case_that_a_run_was_judged_by(db, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(to_json(encode_spans(agent_run()))))
    (tmp_path / "case.yaml").write_text("expected_output: It was cancelled on 3 May.")
    tracejury("eval", "run.json", "--case", "case.yaml", "--db", db, cwd=tmp_path)

    assert "Runs scored again: 1" in tracejury("rescore", "--workers", 0, "--db", db).stdout
    with connect(db) as store:
        assert [report.verdict for report in store.reports()] == ["fail"]


def test_rescore_says_when_no_run_matches(db):
    with connect(db, create=True):
        pass
    done = tracejury("rescore", "--agent", "nobody", "--db", db)
    assert (done.returncode, "no stored run matches" in done.stderr) == (3, True)


@pytest.mark.stress
def test_a_run_keeps_its_report_if_the_collector_cannot_score_it_again(start, db, scorers):
    with connect(db, create=True) as store:
        store.add(agent_run(agent="crashes"))
        store.wait_until_scored()
    collector = start(workers=1, scorers=[f"{scorers}:fragile"])

    done = tracejury("rescore", "--db", db)
    assert (done.returncode, "earlier report: its worker was killed" in done.stderr) == (3, True)
    assert collector.rows(RESULTS) == [("crashes", "pass", None)]


def test_what_was_stored_before_masking_is_masked_for_a_commands_scorers(start, db, scorers):
    trace = Trace()
    trace.agent("a", asked="I am ann@example.org.", answered="Hello.")
    with connect(db, create=True) as store:
        store.add(trace.spans)
        store.wait_until_scored()
    collector = start(mask="personal")

    tracejury("rescore", "--db", db, "--scorer", f"{scorers}:unaware", "--workers", 0)
    assert collector.rows("SELECT score FROM scores WHERE metric = 'unaware'") == [(1,)]


def test_a_scorer_that_raises_is_counted_as_a_failure_and_replaces_no_report(start, db, scorers):
    with connect(db, create=True) as store:
        store.add(agent_run(1, agent="old"))
        store.wait_until_scored()
    collector = start(scorers=[f"{scorers}:buggy"])
    deliver(collector, agent_run(2, agent="new"))
    [(state, reason)] = collector.rows("SELECT state, reason FROM unscored")
    assert (state, "oops" in reason) == ("failed", True)

    for flags in ([], ["--scorer", f"{scorers}:buggy", "--workers", 0]):
        done = tracejury("rescore", "--agent", "old", "--db", db, *flags)
        assert (done.returncode, "oops" in done.stderr) == (3, True)
        assert [row[1] for row in collector.rows(RESULTS)] == ["pass", "incomplete"]


def test_commands_find_the_store_by_the_config_file_and_do_not_skip_its_masking(
    tmp_path, monkeypatch
):
    (config := tmp_path / "c.yaml").write_text("collector: {db: data/s.duckdb, mask: personal}")
    with connect(tmp_path / "data/s.duckdb", create=True) as store:
        store.add(agent_run())

    assert "only the collector masks" in tracejury("rescore", "--config", config).stderr
    monkeypatch.setenv("TRACEJURY_CONFIG", str(config))
    assert "3 spans" in tracejury("status").stdout
