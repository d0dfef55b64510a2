import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hook.agents import DANGEROUS, Agent, answer
from tracejury.governance import Budget, Rule
from tracejury.governance._progress import Result
from tracejury.workflows._hook._places import state_folder
from tracejury.workflows._hook._session import Session

STOPS = {"claude-code": "stop", "gemini": "stop", "codex": "refuse", "cursor": "refuse"}


def states():
    return sorted(Path(state_folder()).glob("*.json"))


def played(agent, file, turns):
    """The outcome of each call. Those that run are followed by their results."""
    outcomes = []
    for call, output in turns:
        outcomes.append(agent.tries(call, budget=file))
        if outcomes[-1] == "usual" and output is not None:
            assert agent.tries(agent.result(call, output), budget=file) == "usual"
    return outcomes


def test_a_limit_halts_that_session_for_good(agent, budget):
    file = budget("per_tool: {Read: 2}")
    calls = [agent.call("Read", file_path="a")] * 3 + [agent.run("ls")]
    assert [agent.tries(it, budget=file) for it in calls] == ["usual"] * 2 + [STOPS[agent.name]] * 2
    said = answer(agent.run("ls"), budget=file)
    assert "per_tool.Read=2" in said.stderr + said.stdout
    agent.session = "another"
    assert agent.tries(agent.call("Read", file_path="a"), budget=file) == "usual"


def test_rules_deny_ask_and_halt(agent, budget):
    file = budget(
        "rules:\n"
        "- {tool: WebSearch, action: deny}\n"
        "- {tool: '*', action: ask, when: {command: {like: 'make deploy*'}}}\n"
        "- {tool: 'mcp__bank__*', action: halt}"
    )
    calls = [agent.call("WebSearch"), agent.run("make deploy"), agent.run("make")]
    asks = "ask" if agent.name == "claude-code" else "refuse"
    assert [agent.tries(it, budget=file) for it in calls] == ["refuse", asks, "usual"]
    assert agent.tries(agent.run(f"make deploy && {DANGEROUS}"), budget=file) == "refuse"
    assert agent.tries(agent.call("mcp__bank__pay"), budget=file) == STOPS[agent.name]


def test_cursor_asks_where_it_can_and_counts_a_call_once(workspace, budget):
    cursor = Agent("cursor", workspace)
    narrow = cursor.event("beforeShellExecution", command="ls")
    assert cursor.tries(narrow, budget=budget("rules: [{tool: Shell, action: ask}]")) == "ask"
    cursor.session, file = "another", budget("tool_calls: 2")
    calls = [cursor.run("ls"), cursor.event("beforeShellExecution", command="ls")] * 3
    assert [cursor.tries(it, budget=file) for it in calls[:5]] == ["usual"] * 4 + ["refuse"]


def test_a_screens_refusal_is_a_denial(claude, budget):
    file, denied = budget("{tool_calls: 1, steps: 2}"), claude.write(".claude/settings.json")
    outcomes = [claude.tries(it, budget=file) for it in (denied, claude.run("ls"), denied)]
    assert outcomes == ["refuse", "usual", "stop"]


def test_denials_halt_when_they_come_together_and_fade_with_work(claude, budget):
    file, denied = budget("profile: balanced"), claude.write(".claude/settings.json")
    spread = [(denied, None), *[(claude.call("Read", file_path="a"), None)] * 2] * 8
    assert "stop" not in played(claude, file, spread)
    assert "stop" in played(claude, file, [(denied, None)] * 5)


def test_observing_tells_the_user_once_and_leaves_the_screens_on(claude, budget):
    file = budget("{tool_calls: 1, observe: true}")
    said = [answer(claude.run("ls"), budget=file) for _ in range(3)]
    assert [claude.reads(each) for each in said] == ["usual"] * 3
    assert ["would have halted" in each.stdout for each in said] == [False, True, False]
    assert claude.tries(claude.run(DANGEROUS), budget=file) == "refuse"


def test_seconds_run_from_the_first_call():
    limit, how = Budget(seconds=60), {"refused": False, "asks": False}
    saved = Session(limit, 1000.0).saved()
    assert Session(limit, 1059.0, saved).admit("Read", {}, **how).outcome == "pass"
    assert Session(limit, 1061.0, saved).admit("Read", {}, **how).outcome == "halt"


def test_a_loop_is_halted_when_its_results_are_heard(agent, budget):
    outcomes = played(agent, budget("profile: balanced"), [(agent.run("make"), "same")] * 6)
    assert outcomes == ["usual"] * 5 + [STOPS[agent.name]]


@pytest.mark.parametrize("work", ["unheard", "edits", "sleeps", "output", "subagents", "prompts"])
def test_honest_repeats_are_not_halted(claude, budget, work):
    check = (claude.run("make test"), "1 failed")
    turn = {
        "unheard": lambda n: [(check[0], None)],
        "edits": lambda n: [(claude.write("a.py", f"x = {n}"), "done"), check],
        "sleeps": lambda n: [(claude.run("sleep 30"), ""), check],
        "output": lambda n: [(claude.call("TaskOutput", task_id="1"), "running")],
        "subagents": lambda n: [(check[0] | {"agent_id": str(n)}, "ok")],
        "prompts": lambda n: [(check[0] | {"prompt_id": str(n)}, "ok")],
    }[work]
    turns = [each for n in range(8) for each in turn(n)]
    assert set(played(claude, budget("profile: conservative"), turns)) == {"usual"}


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([*"xy", "Error: no", None]))))
def test_a_session_that_is_saved_after_each_event_decides_as_one_that_is_not(events):
    limits = Budget(steps=12, per_tool={"a": 6}, rules=[Rule("b", risk=0.4)])
    whole, saved = Session(limits, 0.0), None
    for tool, output in events:
        resumed = Session(limits, 0.0, saved)
        verdicts = [
            each.hear(tool, {}, Result("{}", output))
            if output
            else each.admit(tool, {}, refused=tool == "a", asks=False)
            for each in (whole, resumed)
        ]
        saved = json.loads(json.dumps(resumed.saved()))
        assert verdicts[0] == verdicts[1]
        assert saved == json.loads(json.dumps(whole.saved()))


def test_the_state_stops_growing():
    session, sizes = Session(Budget(), 0.0), []
    for number in range(1, 1201):
        session.admit("Read", {"file_path": number}, refused=False, asks=False)
        session.hear("Read", {}, Result(str(number), "text"))
        if number % 400 == 0:
            sizes.append(len(json.dumps(session.saved())))
    assert max(sizes) < min(sizes) + 100


def test_the_state_is_private_and_holds_nothing_of_a_call(claude, budget):
    claude.session = "../../\0escape"
    assert claude.tries(claude.run("ls")) == "usual"
    assert list(Path.home().iterdir()) == []
    played(claude, budget("steps: 9"), [(claude.run("ls walnut"), "pecan")])
    [state] = states()
    assert (state.stat().st_mode & 0o777, state.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert json.loads(state.read_text())["format_version"] == 1
    assert not any(
        word in f"{state.name}{state.read_text()}" for word in ("walnut", "pecan", "esc")
    )


def test_old_state_is_pruned(claude, budget):
    file = budget("steps: 9")
    for claude.session in "ab":
        claude.tries(claude.run("ls"), budget=file)
    old, recent = states()
    os.utime(old, (0, 0))
    claude.session = "c"
    claude.tries(claude.run("ls"), budget=file)
    assert (old.exists(), recent.exists(), len(states())) == (False, True, 2)


@pytest.mark.parametrize("text", ["", '{"format_version": 2}', '{"format_version": 1}'])
def test_damaged_state_refuses(claude, budget, text):
    file = budget("steps: 9")
    claude.tries(claude.run("ls"), budget=file)
    states()[0].write_text(text)
    said = answer(claude.run("ls"), budget=file)
    assert (said.code, "is damaged" in said.stderr) == (2, True)


def test_state_that_cannot_be_kept_refuses(claude, budget, monkeypatch):
    file = budget("steps: 9")
    assert "no session_id" in answer(claude.run("ls") | {"session_id": 1}, budget=file).stderr
    monkeypatch.setenv("XDG_STATE_HOME", file)
    said = answer(claude.run("ls"), budget=file)
    assert (said.code, "Not a directory" in said.stderr) == (2, True)


@pytest.mark.parametrize("line", ["usd: 1", "tokens: 9", "ledger: books", "pools: [{usd: 1}]"])
def test_a_limit_that_the_hook_cannot_keep_is_an_error(claude, budget, tmp_path, line):
    said = answer(claude.run("ls"), budget=budget(f"steps: 9\n{line}"))
    assert said.code == 2
    assert f"budget.yaml, line 2: {line.split(':')[0]} cannot be kept: the hook" in said.stderr
    assert not (tmp_path / "books").exists()
