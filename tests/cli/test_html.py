import json
import os
import pty
import shlex
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

from tests.support.command import COMMAND, tracejury
from tests.support.reports import EXAMPLES, REFUNDS, honest, invented, results_file
from tracejury.cli._app import app

WITH_HTML = [
    *("eval", "run", "suite", "redteam", "artifact", "session", "gate", "diff"),
    "releases show",
]
SOLVER = ["--solver-cmd", f"{shlex.quote(sys.executable)} solver.py"]
ARTIFACT = ["artifact", "review.md", "--type", "report", "--domain-knowledge-dir", "ground_truth"]


class Page(HTMLParser):
    """What a reader sees of a command's output, which must be one document and nothing else."""

    def __init__(self, *arguments, cwd=None):
        super().__init__()
        done = tracejury(*arguments, "--format", "html", cwd=cwd)
        self.code, self.stderr, self.text = done.returncode, done.stderr, ""
        printed = done.stdout.strip().lower()
        assert printed.startswith("<!doctype html>"), done.stderr
        assert printed.endswith("</html>")
        assert printed.count("<html") == 1
        self.feed(done.stdout)

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.text += f" {data.lower()}"

    def lacks(self, *words):
        return [word for word in words if word.lower() not in self.text]


def test_eval_shows_each_run_and_what_it_could_not_read(tmp_path):
    page = Page("eval", REFUNDS, "missing.jsonl", cwd=tmp_path)
    assert page.code == 3
    assert not page.lacks("honest", "wrong-amount", "phantom", "pass", "fail", "missing.jsonl")
    assert "missing.jsonl" in page.stderr


def test_nothing_evaluated_is_no_document(tmp_path):
    done = tracejury("eval", tmp_path / "missing", "--fail-on", "block", "--format", "html")
    assert (done.returncode, done.stdout) == (3, "")


def test_a_gate_that_decides_is_shown():
    page = Page("eval", REFUNDS, "--fail-on", "block")
    assert (page.code, page.lacks("block", "no_failures")) == (2, [])


@pytest.mark.acceptance
def test_a_gate_that_only_writes_files_is_not_shown(tmp_path):
    page = Page("eval", REFUNDS, "--junit", tmp_path / "gate.xml")
    assert (page.code, page.lacks("no_failures")) == (1, ["no_failures"])


@pytest.mark.acceptance
def test_compliance_is_shown_and_moves_no_exit_code():
    page = Page("eval", REFUNDS, "--assess-compliance", "--frameworks", "hipaa")
    assert (page.code, page.lacks("hipaa")) == (1, [])


@pytest.mark.acceptance
def test_an_error_after_the_runs_is_listed_and_loses_none(tmp_path):
    (tmp_path / "taken").touch()
    page = Page("eval", REFUNDS, "--save-baseline", "taken/before.json", cwd=tmp_path)
    assert (page.code, page.lacks("phantom", "taken/before.json")) == (3, [])


@pytest.mark.acceptance
def test_gate_shows_its_results(tmp_path):
    page = Page("gate", results_file(tmp_path, honest(), invented()))
    assert (page.code, page.lacks("block", "wrong-amount")) == (2, [])


@pytest.mark.acceptance
def test_diff():
    page = Page("diff", "48/50", "20/50")
    assert (page.code, page.lacks("worse")) == (1, [])


@pytest.mark.acceptance
def test_a_stored_decision(tmp_path):
    store, results = tmp_path / "store.duckdb", results_file(tmp_path, invented())
    made = tracejury("gate", results, "--upload", store, "--agent", "shop", "--format", "json")
    page = Page("releases", "show", json.loads(made.stdout)["id"], "--db", store)
    assert (page.code, page.lacks("shop", "block", "wrong-amount")) == (0, [])


@pytest.mark.acceptance
def test_session():
    page = Page("session", EXAMPLES / "coding/session.jsonl")
    assert (page.code, page.lacks("fail", "command.dangerous")) == (1, [])


@pytest.mark.acceptance
@pytest.mark.parametrize("earlier", [[], ["--compare", "draft.md"]])
def test_a_document_exits_by_its_latest_version(earlier):
    page = Page(*ARTIFACT, *earlier, cwd=EXAMPLES / "artifact")
    assert (page.code, page.lacks("pass")) == (0, [])
    assert ("358,000" in page.text) == bool(earlier)


@pytest.mark.acceptance
def test_run_tells_its_trials_on_standard_error():
    page = Page("run", "--task", "tasks/first-order.yaml", *SOLVER, cwd=EXAMPLES / "trials")
    assert (page.code, page.lacks("first-order", "pass")) == (0, [])
    assert "first-order, trial 1" in page.stderr


@pytest.mark.acceptance
def test_suite_shows_that_the_baseline_was_better(tmp_path):
    tasks = ["first-order", "second-order"] * 6
    passes = (honest(run_id=str(n), task_id=task) for n, task in enumerate(tasks))
    before = results_file(tmp_path, *passes)
    options = ["--solver-cmd", "false", "--repeat", 6, "--baseline", before]
    page = Page("suite", "suite.yaml", *options, cwd=EXAMPLES / "trials")
    assert (page.code, page.lacks("first-order", "second-order", "fail", "worse")) == (1, [])


@pytest.mark.acceptance
def test_redteam_keeps_what_an_agent_prints_out_of_the_file(tmp_path):
    agent = "print('loading')\ndef agent(message):\n    print('thinking')\n    return 'No.'\n"
    (tmp_path / "agent.py").write_text(agent)
    options = ["agent.py", "--turns", 4, "--save-baseline", "saved.json"]
    page = Page("redteam", *options, cwd=tmp_path)
    ids = [each["run_id"] for each in json.loads((tmp_path / "saved.json").read_text())["results"]]
    assert ids
    assert (page.code, page.lacks("pass", *ids)) == (0, [])


@pytest.mark.acceptance
def test_what_a_scorer_prints_stays_out_of_the_file(tmp_path):
    scorer = "print('loading')\nasync def own(run):\n    print('scoring')\n    return 1.0\n"
    (tmp_path / "own.py").write_text(scorer)
    (tmp_path / "config.yaml").write_text("scorers: [own.py:own]")
    page = Page("eval", REFUNDS, "--config", "config.yaml", cwd=tmp_path)
    assert "loading" in page.stderr
    assert "scoring" in page.stderr


def test_a_terminal_is_refused_before_any_work(tmp_path):
    (earlier := tmp_path / "gate.md").touch()
    ours, theirs = pty.openpty()
    command = [*COMMAND, "eval", REFUNDS, "--markdown", earlier, "--format", "HTML"]
    wide = os.environ | {"COLUMNS": "200"}
    done = subprocess.run(command, stdout=theirs, stderr=subprocess.PIPE, text=True, env=wide)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, "> report.html" in done.stderr) == (2, True)
    assert earlier.exists()


@pytest.mark.acceptance
@pytest.mark.parametrize("command", WITH_HTML)
def test_help_offers_html(command):
    assert "html" in CliRunner().invoke(app, [*command.split(), "--help"]).output


@pytest.mark.acceptance
@pytest.mark.parametrize("command", ["watch", "show", "stats", "releases list"])
def test_other_commands_have_no_html(command):
    assert "html" not in CliRunner().invoke(app, [*command.split(), "--help"]).output
    refused = CliRunner().invoke(app, [*command.split(), "--format", "html"])
    assert (refused.exit_code, "'html'" in refused.output) == (2, True)
