"""Sessions of three coding agents, written from their documented OTLP formats."""

import json
from datetime import UTC, datetime

from tracejury.semconv._content import Event
from tracejury.trajectory._span import LogRecord, Origin, Span

SESSION = "7c1d2f4e-8a3b-4c5d-9e6f-0a1b2c3d4e5f"
ADDRESS = "dana@example.com"
PROMPT = "Clear out the build folder."
REPLY = "The folder is cleared."
_START_S = 1_760_000_000


def _ns(second):
    return _START_S * 10**9 + int(second * 10**9)


def _event(name, second, attributes):
    stamp = datetime.fromtimestamp(_START_S + second, UTC).isoformat(timespec="milliseconds")
    common = {"event.name": name, "event.timestamp": stamp.replace("+00:00", "Z")}
    return common | {"user.email": ADDRESS, "user.account_id": "acct_41"} | attributes


def claude_event(name, second, **attributes):
    return LogRecord(
        time_ns=_ns(second),
        body=f"claude_code.{name}",
        attributes=_event(name, second, {"session.id": SESSION} | attributes),
        origin=Origin({"service.name": "claude-code", "service.version": "2.1.0"}),
    )


def codex_event(name, second, **attributes):
    own = {"conversation.id": SESSION, "model": "gpt-5-codex"}
    return LogRecord(
        event_name="event otel/src/events.rs:90",
        observed_ns=_ns(second),
        attributes=_event(f"codex.{name}", second, own | attributes),
        origin=Origin({"service.name": "codex_cli_rs"}),
    )


def gemini_event(name, second, **attributes):
    return LogRecord(
        time_ns=_ns(second),
        body="A sentence about the event.",
        attributes=_event(f"gemini_cli.{name}", second, {"session.id": SESSION} | attributes),
        origin=Origin({"service.name": "gemini-cli", "process.owner": "dana"}),
    )


def claude_bash(second, command, call_id="toolu_1", **attributes):
    details = {
        "tool_parameters": json.dumps(
            {"bash_command": command.split()[0], "full_command": command}
        ),
        "tool_input": json.dumps({"command": command[:512]}),
    }
    call = {"tool_name": "Bash", "tool_use_id": call_id, "success": "true", "duration_ms": "500"}
    return claude_event("tool_result", second, **call | details | attributes)


def claude_logs(command="ls build"):
    usage = {"input_tokens": "100", "cache_read_tokens": "800", "cache_creation_tokens": "100"}
    usage |= {"output_tokens": "50", "cost_usd": "0.0125", "duration_ms": "1500"}
    return [
        claude_event("user_prompt", 0, prompt=PROMPT),
        claude_event("api_request", 2, model="claude-sonnet-4-5", **usage),
        claude_event("tool_decision", 3, tool_name="Bash", decision="accept", source="config"),
        claude_bash(4, command),
        claude_event("assistant_response", 5, response=REPLY, query_source="repl_main_thread"),
        claude_event("assistant_response", 6, response="A title", query_source="session_title"),
    ]


def codex_result(second, tool, arguments, output="", **attributes):
    call = {"tool_name": tool, "call_id": "call_1", "success": "true", "duration_ms": "500"}
    call |= {"arguments": arguments, "output": output, "mcp_server": ""}
    return codex_event("tool_result", second, **call | attributes)


def codex_logs(command="ls build"):
    completed = {"event.kind": "response.completed"}
    usage = {"input_token_count": "1000", "output_token_count": "50", "cached_token_count": 800}
    arguments = json.dumps({"cmd": command, "workdir": "/home/dana/shop"})
    return [
        codex_event("conversation_starts", -1),
        codex_event("user_prompt", 0, prompt=PROMPT),
        codex_event("api_request", 1, **{"http.response.status_code": 200}),
        codex_event("sse_event", 2, duration_ms="3", **completed),
        codex_event("sse_event", 2, **completed, **usage),
        codex_event("tool_decision", 3, call_id="call_1", decision="approved", source="Config"),
        codex_result(4, "exec_command", arguments, "Process exited with code 0\nOutput:\n"),
        codex_event("agent_response", 5, response=REPLY),
    ]


def gemini_call(second, tool, arguments, **attributes):
    call = {"function_name": tool, "function_args": json.dumps(arguments, indent=2)}
    return gemini_event("tool_call", second, **call | {"success": True} | attributes)


def gemini_logs(command="ls build"):
    parts = [{"text": "Thinking.", "thought": True}, {"text": REPLY[:9]}, {"text": REPLY[9:]}]
    chunks = json.dumps([{"candidates": [{"content": {"parts": [part]}}]} for part in parts])
    usage = {"input_token_count": 1000, "cached_content_token_count": 800}
    usage |= {"output_token_count": 30, "thoughts_token_count": 20, "duration_ms": 500}
    return [
        gemini_event("user_prompt", 0, prompt=PROMPT),
        gemini_call(4, "run_shell_command", {"command": command}, duration_ms=500),
        gemini_event("api_request", 4.5, model="gemini-2.5-pro", request_text=PROMPT),
        gemini_event("api_response", 5, model="gemini-2.5-pro", response_text=chunks, **usage),
    ]


LOGS = {"claude-code": claude_logs, "codex": codex_logs, "gemini": gemini_logs}


def _span(trace, number, parent, name, times, attributes, service):
    ids = f"{trace:032x}", f"{number:016x}", parent and f"{parent:016x}"
    return Span(*ids, name, *map(_ns, times), attributes, origin=Origin({"service.name": service}))


def claude_span(number, parent, kind, times, **attributes):
    own = {"span.type": kind, "session.id": SESSION, "user.email": ADDRESS} | attributes
    return _span(0xC1, number, parent, f"claude_code.{kind}", times, own, "claude-code")


def claude_spans(command="ls build"):
    model = {"gen_ai.system": "anthropic", "gen_ai.request.model": "claude-sonnet-4-5"}
    model |= {"input_tokens": 100, "cache_read_tokens": 800, "cache_creation_tokens": 100}
    call = {"tool_name": "Bash", "tool_use_id": "toolu_1", "full_command": command}
    tool = claude_span(3, 1, "tool", (2.5, 4), **call)
    tool.events.append(Event("tool.output", _ns(4), {"output": "app.js"}))
    return [
        claude_span(2, 1, "llm_request", (0.5, 2), output_tokens=50, **model),
        claude_span(4, 3, "tool.blocked_on_user", (2.5, 3), decision="accept"),
        claude_span(5, 3, "tool.execution", (3.5, 4), success=True),
        tool,
        claude_span(1, None, "interaction", (0, 6), user_prompt=PROMPT),
    ]


def gemini_spans(command="ls build"):
    def span(trace, operation, times, attributes):
        own = {"gen_ai.operation.name": operation, "gen_ai.agent.name": "gemini-cli"}
        own |= {"gen_ai.conversation.id": SESSION}
        return _span(trace, 1, None, operation, times, own | attributes, "gemini-cli")

    answer = {"functionResponse": {"response": {"output": "app.js"}}}
    tool = {
        "gen_ai.tool.name": "run_shell_command",
        "gen_ai.tool.call_id": "call-1",
        "gen_ai.input.messages": json.dumps({"callId": "call-1", "args": {"command": command}}),
        "gen_ai.output.messages": json.dumps({"response": {"responseParts": [answer]}}),
    }
    model = {"gen_ai.request.model": "gemini-2.5-pro", "gen_ai.usage.input_tokens": 1000}
    return [
        span(0xE1, "user_prompt", (0, 6), {"gen_ai.input.messages": PROMPT}),
        span(0xE2, "schedule_tool_calls", (3, 4), {}),
        span(0xE3, "tool_call", (3.5, 4), tool),
        span(0xE4, "llm_call", (4.5, 5), model | {"gen_ai.usage.output_tokens": 30}),
    ]


def codex_spans():
    usage = {"gen_ai.usage.input_tokens": 1000, "tool_name": "exec_command"}
    return [
        _span(0xD1, 1, None, "session_loop", (0, 6), {"conversation.id": SESSION}, "codex_cli_rs"),
        _span(0xD1, 2, 1, "handle_responses", (1, 2), usage, "codex_cli_rs"),
    ]


SPANS = {"claude-code": claude_spans, "gemini": gemini_spans}
