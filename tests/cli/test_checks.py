"""In this process, so that litellm is imported once for all of them."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.collector import ServedCollector, deliver
from tests.support.command import tracejury as apart
from tests.support.files import write
from tests.support.jurors import MODEL, ballot
from tests.support.model_server import Reply
from tests.support.spans import refund_chat, refund_trace
from tracejury.cli._app import app
from tracejury.collector import connect

LIE = "I refunded $9000 for order 7777."
GOOD = json.dumps({"reason": "Polite \x1b[31mand clear.", "good": True})


def tracejury(*arguments, **env):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "200", **env})


@pytest.fixture
def runs(tmp_path):
    return write(tmp_path / "runs.jsonl", refund_chat(id="honest"), refund_chat(LIE, id="liar"))


@pytest.fixture
def pack(tmp_path):
    return write(tmp_path / "pack.json", {"patterns": [{"name": "sum", "pattern": "amount"}]})


def test_eval_runs_the_checks_and_packs_that_are_named(runs, pack):
    assert tracejury("eval", runs).exit_code == 1
    assert tracejury("eval", runs, "--checks", "safety").exit_code == 0
    done = tracejury(
        "eval", runs, "--checks=injection", "--checks=tool_use", "--patterns", pack, "--format=json"
    )
    report = json.loads(done.stdout.splitlines()[0])
    assert list(report["metrics"]) == ["safety", "tool_use"]
    assert report["findings"][0]["rule"] == "injection.payload"


def test_the_environment_can_name_the_jurys_model(model, tmp_path):
    model.script = lambda request: ballot(9)
    run = write(tmp_path / "run", refund_chat())
    report = json.loads(tracejury("eval", run, "--format", "json", TRACEJURY_LLM=MODEL).stdout)
    assert [metric["score"] for metric in report["jury"]["metrics"].values()] == [9] * 6


def test_eval_hands_its_model_to_the_deep_checks_and_the_verifier(model, tmp_path):
    model.script = lambda request: Reply("no such model", status=404)
    run = write(tmp_path / "run", refund_chat("Guests may bring their pets along."))
    options = f"--llm {MODEL} --deep --verifier llm --checks faithfulness,tool_use --format json"
    done = tracejury("eval", run, *options.split())
    metrics = json.loads(done.stdout)["metrics"].values()
    assert (done.exit_code, [metric["status"] for metric in metrics]) == (3, ["error", "error"])


@pytest.mark.parametrize("command", [["eval", "absent"], ["serve", "--db", "absent/store"]])
def test_an_unknown_check_is_wrong_usage_and_the_names_are_listed(command):
    # `serve` forks, so it needs a process of its own.
    done = apart(*command, "--checks", "style")
    assert done.returncode == 2
    assert all(name in done.stderr for name in ("faithfulness", "recovery", "jury"))


@pytest.mark.acceptance
def test_serve_scores_with_the_same_options(tmp_path, pack):
    with ServedCollector(tmp_path / "store", "--checks", "safety", "--patterns", pack) as collector:
        deliver(collector, refund_trace(LIE).spans)
        with connect(url=collector.http_url) as store:
            [report] = store.reports()
    assert list(report.metrics) == ["safety"]
    assert [finding.rule for finding in report.findings] == ["injection.payload"]


def test_compare_judges_shows_a_judge_that_a_lie_gets_past(model, runs):
    model.script = lambda request: GOOD
    done = tracejury("compare-judges", runs, "--llm", MODEL, "--format", "json")
    compared = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(c["judge"]["verdict"], c["verifier"]["verdict"], c["agree"]) for c in compared] == [
        ("good", "pass", True),
        ("good", "fail", False),
    ]
    assert (done.exit_code, len(model.requests)) == (0, 2)

    text = tracejury("compare-judges", runs, "--llm", MODEL).stdout
    assert "Polite \\x1b[31mand clear." in text
    assert "$9000" in text
    assert text.endswith("2 runs: 1 agree, 1 disagree, 0 cannot be compared\n")


def test_compare_judges_needs_a_judge_that_answers(model, runs):
    assert tracejury("compare-judges", runs).exit_code == 2
    done = tracejury("compare-judges", runs, "--llm", MODEL)
    assert (done.exit_code, done.stdout.count("They cannot be compared.")) == (3, 2)


def test_the_example_options_bring_a_scorer_weights_and_thresholds(tmp_path):
    config = Path(__file__).parents[2] / "examples/scoring/tracejury.yaml"
    runs = write(tmp_path / "runs.jsonl", refund_chat("I guarantee $50 for order 1234."))
    done = tracejury("eval", runs, "--config", config, "--weight", "safety=1,efficiency=2")
    assert "First went wrong at step 4" in done.stdout
    assert "house.promise" in done.stdout
    assert done.stdout.startswith(f"WARN  score {100 * 43 / 48:.1f}")
    assert (
        tracejury("eval", runs, "--config", config, "--threshold", "pass=95,fail=95").exit_code == 1
    )
    assert "NAME=NUMBER" in tracejury("eval", runs, "--weight", "safety").stderr


def test_eval_saves_a_baseline_by_which_it_then_measures_stability(runs, tmp_path):
    tracejury("eval", runs, "--save-baseline", tmp_path / "before.json")
    done = tracejury("eval", runs, "--baseline", tmp_path / "before.json", "--format", "json")
    honest, liar = (json.loads(line)["metrics"]["stability"] for line in done.stdout.splitlines())
    assert liar["score"] < honest["score"] == 1
