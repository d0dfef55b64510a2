"""What docs/cli.md says that the commands share."""

import json
from collections import defaultdict
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scripts.api.commands import commands, parameters
from tests.support.command import tracejury
from tests.support.files import write
from tests.support.spans import refund_chat
from tracejury.cli._app import app

OPTIONS = [
    (words.removeprefix("tracejury "), each) for words in commands() for each in parameters(words)
]
# A server, a bare value, a file's text, or only word that it is done.
WITHOUT_RESULTS = {
    *("serve", "ui", "hook", "key new", "key public", "key sign", "case from"),
    *("backup", "releases forget-evidence", "lake create"),
}
# Each command has formats of its own, the hook knows other agents, and an audit takes public keys.
OF_THEIR_OWN = {("*", "--format"), ("hook", "--tool"), ("pool resume", "--key")}


def test_every_command_and_option_is_explained():
    assert [words for words, command in commands().items() if not command.help] == []
    assert [(words, each.flags) for words, each in OPTIONS if not each.help] == []


def test_every_command_has_a_short_line_in_one_of_a_few_panels():
    listed = commands()["tracejury"].commands
    panels = {name: command.rich_help_panel for name, command in listed.items()}
    assert [name for name, panel in panels.items() if not isinstance(panel, str)] == []
    assert len(set(panels.values())) <= 7
    assert [name for name, it in listed.items() if not 0 < len(it.short_help or "") <= 60] == []


@pytest.mark.parametrize("aspect", ["kind", "metavar"])
def test_a_name_takes_the_same_value_in_every_command(aspect):
    found = defaultdict(dict)
    for words, each in OPTIONS:
        name, value = next(iter(each.flags), None), getattr(each, aspect)
        if name and value is not None and not {("*", name), (words, name)} & OF_THEIR_OWN:
            found[name][value.removesuffix(",...")] = words
    assert {name: values for name, values in found.items() if len(values) > 1} == {}


@pytest.mark.parametrize("variable", ["TRACEJURY_JURY_WEIGHT", "TRACEJURY_JURY_WEIGHTS"])
def test_serve_alone_reads_an_option_under_its_flag_or_its_key(variable, monkeypatch):
    monkeypatch.setenv(variable, "safety=2")

    def weights(name):
        return commands()[f"tracejury {name}"].make_context(name, []).params["jury_weights"]

    assert list(weights("serve")) == ["safety=2"]
    assert not weights("eval")


def test_whatever_prints_results_can_print_json():
    formats = {words: it.kind.split("|") for words, it in OPTIONS if "--format" in it.flags}
    assert [words for words, offered in formats.items() if "json" not in offered] == []
    leaves = (words for words, it in commands().items() if not hasattr(it, "commands"))
    assert {it.removeprefix("tracejury ") for it in leaves} - formats.keys() <= WITHOUT_RESULTS


@pytest.mark.acceptance
def test_a_faulty_trap_is_told_in_json(tmp_path):
    (trap := tmp_path / "empty.md").touch()
    done = CliRunner().invoke(app, ["traps", "validate", str(trap), "--format", "json"])
    told = json.loads(done.stdout)
    assert (done.exit_code, told["sound"]) == (1, 0)
    assert "empty.md" in told["faults"][0]


@pytest.mark.acceptance
@pytest.mark.parametrize(
    "words", ["eval", "suite", "prove", "stats", "gate", "session", "profile", "traps validate"]
)
def test_an_input_that_is_not_there_exits_3(words, tmp_path):
    done = tracejury(*words.split(), "missing", "--format", "json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert "missing: No such file" in done.stderr


@pytest.mark.acceptance
def test_import_and_demo_print_json(tmp_path):
    chat = write(tmp_path / "chat.json", refund_chat())
    done = tracejury("import", chat, "--db", tmp_path / "a.duckdb", "--format", "json")
    assert json.loads(done.stdout)["spans"] > 0
    done = tracejury("demo", "--db", tmp_path / "b.duckdb", "--format", "json")
    verdicts = [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
    assert (done.returncode, sorted(verdicts)) == (0, ["fail", "fail", "pass"])


@pytest.mark.acceptance
@pytest.mark.parametrize("command", ["eval", "run"])
@pytest.mark.parametrize("kind", ["def", "async def"])
def test_what_a_scorer_prints_stays_out_of_the_json(command, kind, tmp_path):
    scorer = f"print('loading')\n{kind} own(run):\n    print('scoring')\n    return 0.5\n"
    Path(tmp_path, "own.py").write_text(scorer)
    chat = write(tmp_path / "chat.json", refund_chat())
    task = write(tmp_path / "task.json", {"task": "Refund my order."})
    trials = ["--task", task, "--solver-cmd", f"cat {chat}", "--repeat", 2, "--parallel", 2]
    given = [chat] if command == "eval" else trials
    done = tracejury(command, *given, "--scorer", "own.py:own", "--format", "json", cwd=tmp_path)
    report, *_ = [json.loads(line) for line in done.stdout.splitlines()]
    assert report["metrics"]["own"]["score"] == 0.5
    assert "loading" in done.stderr
    assert "scoring" in done.stderr
