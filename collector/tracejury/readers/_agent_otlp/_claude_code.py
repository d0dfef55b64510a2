"""Claude Code's events, and the spans of its beta tracing."""

from typing import Any

from tracejury.readers._agent_otlp._acts import (
    Act,
    Agent,
    exported,
    has_failed,
    mcp_name,
    message,
    model_call,
    refusal,
    tool_call,
)
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import Attributes, amount, count, json_object, label
from tracejury.trajectory import Span
from tracejury.trajectory._span import STATUS_ERROR

# Other sources are subagents and chores, such as titles and summaries, which no user reads.
_MAIN_SOURCES = ("repl_main_thread", "sdk", "main")
_PARAMETERS = ("file_path", "skill_name", "subagent_type")


def _read_event(name: str, given: Attributes) -> Act | None:
    match name:
        case "user_prompt":
            return message("user", exported(given, "prompt"))
        case "assistant_response":
            is_main = (label(given, "query_source") or "main").startswith(_MAIN_SOURCES)
            return message("assistant", exported(given, "response")) if is_main else None
        case "api_request":
            return model_call(given, _usage(given))
        case "api_error":
            return model_call(given, error=_error(given))
        case "tool_result":
            return _logged_call(given)
        case "tool_decision" if _is_rejected(given):
            act = _logged_call(given)
            act.is_decision = True
            return act
    return None


def _read_span(span: Span) -> Act | None:
    given = span.attributes
    match span.name.removeprefix("claude_code."):
        case "interaction":
            return message("user", exported(given, "user_prompt"))
        case "llm_request" if has_failed(given) or span.status_code == STATUS_ERROR:
            return model_call(given, error=_error(given))
        case "llm_request":
            return model_call(given, _usage(given))
        case "tool":
            return _traced_call(span)
        case "tool.execution" if has_failed(given):
            return Act(error=_error(given))
        case "tool.blocked_on_user" if _is_rejected(given):
            return refusal(Act(), label(given, "source"))
    return None


def _usage(given: Attributes) -> Usage:
    fresh = count(given, "input_tokens")
    read, written = count(given, "cache_read_tokens"), count(given, "cache_creation_tokens")
    return Usage(
        input_tokens=None if fresh is None else fresh + (read or 0) + (written or 0),
        output_tokens=count(given, "output_tokens"),
        cost_usd=amount(given, "cost_usd"),
        cache_read_tokens=read,
        cache_write_tokens=written,
    )


def _logged_call(given: Attributes) -> Act:
    parameters = json_object(given.get("tool_parameters")) or {}
    name = mcp_name(label(parameters, "mcp_server_name"), label(parameters, "mcp_tool_name"))
    arguments, summary = json_object(given.get("tool_input")), _summary(parameters)
    if arguments is None:
        arguments = summary or None
    elif "command" in summary:  # The input's values are cut at 512 characters.
        arguments["command"] = summary["command"]
    act = tool_call(
        name or label(given, "tool_name", "name"), label(given, "tool_use_id"), arguments
    )
    act.error = _error(given) if has_failed(given) else None
    return refusal(act, label(given, "source", "decision_source")) if _is_rejected(given) else act


def _traced_call(span: Span) -> Act:
    given, name = span.attributes, label(span.attributes, "tool_name")
    output = next((each.attributes for each in span.events if each.name == "tool.output"), {})
    arguments = _summary(given)
    if name == "Write" and arguments and (written := exported(output, "content")):
        arguments["content"] = written
    result = exported(output, "output", *["content"] * (name != "Write"))
    return tool_call(name, label(given, "tool_use_id"), arguments or None, result)


def _summary(given: Attributes) -> dict[str, Any]:
    """`bash_command` is left out: it is only the command's first word."""
    found = {key: exported(given, key) for key in _PARAMETERS}
    found["command"] = exported(given, "full_command")
    return {key: value for key, value in found.items() if value}


def _is_rejected(given: Attributes) -> bool:
    return label(given, "decision", "decision_type") == "reject"


def _error(given: Attributes) -> str:
    return exported(given, "error", "error_type") or "error"


CLAUDE_CODE = Agent("claude-code", _read_event, _read_span)
