"""The OTLP of Claude Code, Codex and Gemini CLI, read from files."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.agent_otlp import (
    ADDRESS,
    LOGS,
    PROMPT,
    REPLY,
    SESSION,
    SPANS,
    claude_bash,
    claude_event,
    claude_logs,
    claude_span,
    claude_spans,
    codex_event,
    codex_logs,
    codex_result,
    codex_spans,
    gemini_call,
    gemini_logs,
    gemini_spans,
)
from tests.support.collector import agent_run
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs
from tracejury.readers._agent_otlp import with_sessions
from tracejury.readers._otlp import encode_spans
from tracejury.readers._otlp_logs import encode_logs
from tracejury.screens._tools import command_of
from tracejury.trajectory import LogRecord, Span, rebuild

each_agent = pytest.mark.parametrize("agent", LOGS)


def run_of(*telemetry):
    [run] = rebuild(with_sessions(telemetry))
    return run


def calls_of(*telemetry):
    return [step for step in run_of(*telemetry).steps if step.kind == "tool"]


def without(records, *keys):
    return [
        replace(each, attributes={k: v for k, v in each.attributes.items() if k not in keys})
        for each in records
    ]


@each_agent
def test_a_file_of_events_is_one_run(agent, tmp_path):
    path = tmp_path / "logs.pb"
    path.write_bytes(encode_logs(LOGS[agent]()).SerializeToString())
    [run] = read_runs(path)
    assert (run.run_id, run.conversation_id) == (f"otlp-{SESSION}", SESSION)
    assert (run.coding_agent, run.goal, run.final_answer) == (agent, PROMPT, REPLY)
    assert (run.complete, run.content_captured) == (True, True)
    assert sorted(step.kind for step in run.steps) == ["message", "message", "model", "tool"]
    [call] = (step for step in run.steps if step.kind == "tool")
    assert command_of(call.name, call.arguments) == "ls build"
    assert call.end_ns - call.start_ns == 500 * 10**6
    usage = run.usage
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (1000, 800, 50)
    assert usage.cost_usd == 0.0125 if agent == "claude-code" else usage.cost_usd > 0


@each_agent
def test_order_repeats_and_a_second_reading_change_nothing(agent):
    telemetry = LOGS[agent]() + SPANS.get(agent, codex_spans)()
    assert run_of(*telemetry) == run_of(*reversed(telemetry), *telemetry)
    assert run_of(*telemetry) == run_of(*with_sessions(telemetry))


@each_agent
def test_the_spans_do_not_name_the_user(agent):
    own = LOGS[agent]() + SPANS.get(agent, list)()
    made = [each for each in with_sessions(own) if isinstance(each, Span) and each not in own]
    assert {each.attributes["tracejury.coding.agent"] for each in made} == {agent}
    assert not any(name in repr(made) for name in (ADDRESS, "acct_41", "process.owner"))


def test_sessions_and_agents_have_traces_of_their_own():
    other = claude_event("user_prompt", 0, prompt=PROMPT, **{"session.id": "other"})
    assert len(rebuild(with_sessions([*claude_logs(), other, *codex_logs()]))) == 3


def test_other_telemetry_passes_untouched():
    lookalike = LogRecord(attributes={"event.name": "tool_result", "session.id": SESSION})
    telemetry = [*agent_run(), *codex_spans(), lookalike, LogRecord(body="codex.tool_result")]
    assert list(map(id, with_sessions(telemetry))) == list(map(id, telemetry))
    assert rebuild(with_sessions(codex_spans())) == []


@pytest.mark.parametrize("agent", SPANS)
def test_an_agents_own_spans_are_a_run_too(agent, tmp_path):
    path = tmp_path / "traces.pb"
    path.write_bytes(encode_spans(SPANS[agent]()).SerializeToString())
    [run] = read_runs(path)
    assert (run.run_id, run.coding_agent, run.goal) == (f"otlp-{SESSION}", agent, PROMPT)
    assert (run.usage.input_tokens, run.complete, run.content_captured) == (1000, True, True)
    [call] = (step for step in run.steps if step.kind == "tool")
    assert (call.arguments, call.result) == ({"command": "ls build"}, "app.js")


@pytest.mark.parametrize("agent", SPANS)
@pytest.mark.parametrize(
    "lacking", [(), ("tool_use_id", "gen_ai.input.messages", "full_command", "user_prompt")]
)
def test_with_events_and_spans_each_call_counts_once_and_gains_its_result(agent, lacking):
    alone, both = run_of(*LOGS[agent]()), run_of(*LOGS[agent](), *without(SPANS[agent](), *lacking))
    assert [step.span_id for step in both.steps] == [step.span_id for step in alone.steps]
    assert both.usage == alone.usage
    assert [step.result for step in both.steps if step.kind == "tool"] == ["app.js"]


def test_a_call_that_only_a_span_tells_of_is_kept():
    calls = calls_of(*gemini_logs("ls"), *gemini_spans("pwd"))
    assert {step.arguments["command"] for step in calls} == {"ls", "pwd"}


def test_calls_of_one_millisecond_stay_apart():
    reads = [gemini_call(1, "read_file", {"file_path": name}) for name in "abc"]
    assert len(calls_of(*reads)) == 3
    ordered = [claude_bash(1, f"echo {n}", f"t{n}", **{"event.sequence": n}) for n in range(9)]
    assert [step.arguments["command"][-1] for step in calls_of(*ordered)] == list("012345678")


def test_a_long_command_is_read_whole():
    command = f"echo {'x' * 600}; git push --force"
    assert calls_of(claude_bash(1, command))[0].arguments == {"command": command}


def test_a_span_gives_the_text_that_an_event_cuts():
    content = "line\n" * 200
    cut = json.dumps({"file_path": "a.py", "content": content[:512]})
    call = {"tool_name": "Write", "tool_use_id": "toolu_1"}
    span = claude_span(3, 1, "tool", (0, 1), file_path="a.py", **call)
    span.events = [replace(claude_spans()[3].events[0], attributes={"content": content})]
    [step] = calls_of(claude_event("tool_result", 1, tool_input=cut, **call), span)
    assert (step.arguments, step.result) == ({"file_path": "a.py", "content": content}, None)


_PATCH = "*** Begin Patch\n*** Add File: a.py\n+pass\n*** End Patch"
_MCP = json.dumps({"mcp_server_name": "files", "mcp_tool_name": "list"})


@pytest.mark.parametrize(
    ("record", "name", "arguments"),
    [
        (codex_result(1, "apply_patch", _PATCH), "apply_patch", {"input": _PATCH}),
        (codex_result(1, "local_shell", "bash -lc ls -a"), "local_shell", {"command": "ls -a"}),
        (codex_result(1, "local_shell", "echo a;b"), "local_shell", {"command": ["echo", "a;b"]}),
        (codex_result(1, "list", "{}", mcp_server="files"), "mcp__files__list", {}),
        (gemini_call(1, "list", {}, mcp_server_name="files"), "mcp__files__list", {}),
        (
            claude_event("tool_result", 1, tool_parameters=_MCP, tool_input='{"path": "."}'),
            "mcp__files__list",
            {"path": "."},
        ),
    ],
)
def test_names_and_arguments_are_those_that_the_screens_know(record, name, arguments):
    [call] = calls_of(record)
    assert (call.name, call.arguments) == (name, arguments)


_RM = json.dumps({"command": "rm a"})
_REJECTED = {"tool_name": "Bash", "decision": "reject", "source": "user_reject"}
_REJECTED |= {"tool_parameters": json.dumps({"full_command": "rm a"})}
_TRACED = claude_span(3, 1, "tool", (0, 1), tool_name="Bash", full_command="rm a")


@pytest.mark.parametrize(
    ("telemetry", "status"),
    [
        ([claude_event("tool_decision", 1, **_REJECTED)], "blocked"),
        (
            [claude_event(name, 1, **_REJECTED) for name in ("tool_decision", "tool_result")],
            "blocked",
        ),
        (
            [_TRACED, claude_span(4, 3, "tool.blocked_on_user", (0, 1), decision="reject")],
            "blocked",
        ),
        (
            [
                codex_event("tool_decision", 1, call_id="call_1", decision="denied"),
                codex_result(2, "shell_command", _RM, "rejected by user", success="false"),
            ],
            "blocked",
        ),
        (
            [gemini_call(1, "shell", {"command": "rm a"}, success=False, decision="reject")],
            "blocked",
        ),
        ([claude_bash(1, "rm a", success="false", error="no such file")], "error"),
        ([_TRACED, claude_span(4, 3, "tool.execution", (0, 1), success=False)], "error"),
        ([codex_result(1, "shell_command", _RM, "Exit code: 1\nOutput:\nno such file")], "error"),
        ([codex_result(1, "shell_command", _RM, "Exit code: 0\nOutput:\nExit code: 1")], "ok"),
        ([gemini_call(1, "shell", {"command": "rm a"}, success=False)], "error"),
    ],
)
def test_a_call_ends_as_the_agent_says(telemetry, status):
    [call] = calls_of(*telemetry)
    assert (call.status, call.arguments) == (status, {"command": "rm a"})


def test_a_refusal_with_no_id_does_not_hide_a_call_that_ran():
    records = without([claude_bash(1, "rm a")], "tool_use_id")
    calls = calls_of(*records, claude_event("tool_decision", 2, **_REJECTED))
    assert [step.status for step in calls] == ["ok", "blocked"]


@pytest.mark.parametrize(
    "record",
    [
        claude_event("api_error", 1, error="HTTP 529"),
        codex_event("api_request", 1, **{"http.response.status_code": "529"}),
    ],
)
def test_a_failed_request_is_a_failed_model_call(record):
    assert [(step.kind, step.error) for step in run_of(record).steps] == [("model", "HTTP 529")]


@pytest.mark.parametrize(
    ("agent", "setting"),
    [("claude-code", "OTEL_LOG_TOOL_DETAILS"), ("codex", "arguments"), ("gemini", "LOG_PROMPTS")],
)
def test_without_tool_details_a_run_is_incomplete_and_names_the_setting(agent, setting):
    details = ("tool_parameters", "tool_input", "arguments", "function_args")
    run = run_of(*without(LOGS[agent](), *details))
    assert (run.content_captured, evaluate(run).verdict) == (False, "incomplete")
    assert setting in run.capture_hint


def test_calls_without_details_leave_the_others_to_be_screened():
    run = run_of(*claude_logs(), claude_event("tool_result", 7, tool_name="Bash", success="false"))
    assert (run.content_captured, run.complete) == (True, False)
    assert "OTEL_LOG_TOOL_DETAILS" in run.gaps[0]


def test_withheld_words_are_no_steps_and_leave_the_calls_to_be_screened():
    prompt = claude_event("user_prompt", 0, prompt="<REDACTED>")
    reply = claude_event("assistant_response", 5, response="<REDACTED>")
    run = run_of(prompt, *claude_logs()[1:4], reply)
    assert [step.kind for step in run.steps] == ["model", "tool"]
    assert (run.content_captured, run.complete, run.capture_hint) == (True, True, None)


def test_the_workspace_is_the_one_that_the_resource_or_the_desktop_app_names():
    named = claude_bash(1, "ls")
    named.origin.resource["tracejury.coding.workspace"] = "/srv/shop"
    opened = claude_bash(1, "ls", **{"workspace.host_paths": ["/srv/shop"]})
    assert run_of(named).workspace == run_of(opened).workspace == "/srv/shop"
    assert calls_of(*codex_logs())[0].folder == "/home/dana/shop"


_ALL = [each for make in (*LOGS.values(), *SPANS.values()) for each in make()]
_LEAVES = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.binary()
_ODD = st.recursive(
    _LEAVES | st.text() | st.sampled_from(["9999-01-01", "1e400", "[" * 300, '"\\ud83d"', "[1]"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=10)
@given(_ODD)
def test_an_odd_value_in_any_attribute_loses_nothing(value):
    odd = [
        replace(each, attributes=each.attributes | {key: value})
        for each in _ALL
        for key in each.attributes
    ]
    read = with_sessions(odd)
    assert sum(isinstance(each, LogRecord) for each in read) == sum(
        isinstance(each, LogRecord) for each in odd
    )
    spans = [each for each in read if isinstance(each, Span)]
    assert all(0 <= each.start_ns <= each.end_ns < 2**63 for each in spans)
    assert {run.coding_agent for run in rebuild(read)} >= set(LOGS)
