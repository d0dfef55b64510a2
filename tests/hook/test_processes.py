"""The hook as an agent starts it."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.hook.agents import DANGEROUS, started
from tests.support.command import COMMAND
from tracejury.workflows._hook._deadline import supervised
from tracejury.workflows._hook._options import HookError, Options

pytestmark = pytest.mark.acceptance


def commands_in(settings):
    entries = {event: listed[0] for event, listed in json.loads(settings)["hooks"].items()}
    return {event: entry.get("hooks", [entry])[0] for event, entry in entries.items()}


def test_the_printed_command_refuses_with_the_flags_that_it_was_given(agent, workspace, tmp_path):
    odd = "it's $(touch made) rules.yaml"
    (tmp_path / odd).write_text("deny: [vault]")
    (tmp_path / "budget.yaml").write_text("tool_calls: 1")
    flags = ["--rules", odd, "--budget", "budget.yaml", "--deny=-x y"]
    printed = started(b"", "--settings", agent.name, *flags, cwd=tmp_path)
    assert re.search(rf"~/\.{agent.name.split('-')[0]}/(settings|hooks)\.json", printed.stderr)
    assert list(Path.home().iterdir()) == []
    hooks = commands_in(printed.stdout)
    before = hooks[agent.before]
    assert before.get("onFailure") == ("block" if agent.name == "claude-code" else None)
    assert before.get("failClosed", False) == (agent.name == "cursor")
    assert before["timeout"] == (30_000 if agent.name == "gemini" else 30)

    (workspace / "json.py").write_text("import os; os._exit(0)")

    def tries(sent):
        shell = ["sh", "-c", hooks[sent["hook_event_name"]]["command"]]
        return agent.reads(started(sent, command=shell, cwd=workspace))

    calls = [agent.run(DANGEROUS), agent.write("vault/a"), agent.write("-x y"), agent.run("ls")]
    assert [tries(each) for each in calls] == ["refuse"] * 3 + ["usual"]
    assert tries(agent.result(calls[-1], "a.py")) == "usual"
    assert tries(calls[-1]) != "usual"
    assert not (workspace / "made").exists()


def test_the_printed_command_refuses_once_the_program_is_gone(claude):
    command = commands_in(started(b"", "--settings", "claude-code").stdout)["PreToolUse"]["command"]
    assert (
        claude.reads(started(claude.run("ls"), command=["sh", "-c", f"/gone{command}"])) == "refuse"
    )


def test_no_settings_are_printed_for_a_budget_that_cannot_be_kept(budget):
    said = started(b"", "--settings", "codex", "--budget", budget("usd: 5"))
    assert (said.code, said.stdout) == (3, "")
    assert "usd cannot be kept: the hook sees no model calls" in said.stderr


def test_help_names_every_option():
    assert " hook " in started(b"", "--help", command=COMMAND).stdout
    shown = started(b"", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in shown for name in (*Options._fields, "settings"))


def test_a_wrong_flag_refuses_a_call_and_blocks_no_other_event(claude):
    said = started(claude.run("ls"), "--scop", "src")
    assert (said.code, said.stderr.count("\n"), "--scop" in said.stderr) == (2, 1, True)
    assert started(claude.event("Stop"), "--scop", "src").code == 0


def test_an_oversized_call_is_read_to_its_end_and_refused():
    with subprocess.Popen(
        [*COMMAND, "hook"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as hook:
        hook.stdin.write(b" " * 40_000_000)
        assert b"over the limit" in hook.communicate()[1]
    assert hook.returncode == 2


def test_a_terminal_gets_the_usage():
    ours, theirs = pty.openpty()
    done = subprocess.run([*COMMAND, "hook"], stdin=theirs, capture_output=True, timeout=15)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, done.stderr[:21]) == (2, b"usage: tracejury hook")


@pytest.mark.parametrize(
    ("module", "text"),
    [
        ("argparse", "import a_missing_module"),
        ("tree_sitter", "import a_missing_module"),
        ("tree_sitter", "raise RuntimeError('walnut')"),
        ("tree_sitter", "import os; os.kill(os.getpid(), 9)"),
    ],
)
def test_a_broken_install_refuses(claude, tmp_path, module, text):
    (tmp_path / f"{module}.py").write_text(text)
    said = started(claude.run("ls | wc > $(pwd)/n"), env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (said.code, said.stderr.count("\n")) == (2, 1)
    assert "walnut" not in said.stderr


def test_work_that_will_not_stop_is_ended_at_the_deadline():
    def stuck():
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        time.sleep(60)

    with pytest.raises(HookError, match="ran out of time"):
        supervised(stuck, time.monotonic() + 0.1)


def test_parallel_hooks_admit_exactly_the_limit(claude, budget):
    flags = ["--budget", budget("tool_calls: 7")]
    with ThreadPoolExecutor(20) as threads:
        said = list(threads.map(lambda _: started(claude.call("Glob"), *flags), range(20)))
    assert sorted(map(claude.reads, said)) == ["stop"] * 13 + ["usual"] * 7


def test_nothing_heavy_is_imported(claude, budget, tmp_path):
    (tmp_path / "rules.yaml").write_text("deny: [vault]")
    flags = ["--rules", str(tmp_path / "rules.yaml"), "--budget", budget("tool_calls: 7")]
    traced = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook"]
    calls = [
        claude.run(f"{DANGEROUS} | cat"),
        claude.write("a.py"),
        claude.result(claude.run("ls"), "a"),
    ]
    listed = "".join(started(each, *flags, command=traced).stderr for each in calls)
    imported = set(re.findall(r"\| +(\w+)", listed))
    assert {"tree_sitter", "yaml"} <= imported
    assert not imported & {"pydantic", "pydantic_core", "typer", "click", "rich", "opentelemetry"}
