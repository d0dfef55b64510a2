"""Codex's events. Its spans time its own functions, and hold nothing that the events lack."""

import posixpath
import re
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
from tracejury.readers._transcripts._codex import read_output
from tracejury.semconv import attributes as ours
from tracejury.semconv._messages import read_arguments
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import Attributes, count, label

_REFUSALS = ("denied", "abort", "timed_out", "timedout")
_SHELLS = ("local_shell", "shell", "container.exec")
_WRAPPER = re.compile(r"\A\S*sh -l?c ")


def _read_event(name: str, given: Attributes) -> Act | None:
    error = label(given, "error.message")
    match name:
        case "user_prompt":
            return message("user", exported(given, "prompt"))
        case "agent_response":
            return message("assistant", exported(given, "response"))
        case "api_request" if (status := count(given, "http.response.status_code") or 0) >= 400:
            return _failed_request(given, error or f"HTTP {status}")
        case "api_request" if error:
            return _failed_request(given, error)
        # Each event of the stream is logged too, the last with this kind and no tokens.
        case "sse_event" if label(given, "event.kind") == "response.completed":
            usage = _usage(given)
            return model_call(given, usage, error) if error or usage != Usage() else None
        case "tool_result":
            return _result(given)
        case "tool_decision" if (label(given, "decision") or "").lower().startswith(_REFUSALS):
            act = tool_call(label(given, "tool_name"), label(given, "call_id"), None)
            act.is_decision = True
            return refusal(act, (label(given, "source") or "").lower())
    return None


def _failed_request(given: Attributes, error: str) -> Act | None:
    is_a_list = (label(given, "endpoint") or "").endswith("models")
    return None if is_a_list else model_call(given, error=error)


def _usage(given: Attributes) -> Usage:
    return Usage(
        input_tokens=count(given, "input_token_count"),
        output_tokens=count(given, "output_token_count"),
        cache_read_tokens=count(given, "cached_token_count"),
        reasoning_tokens=count(given, "reasoning_token_count"),
    )


def _result(given: Attributes) -> Act:
    tool, output = label(given, "tool_name"), exported(given, "output")
    arguments = _arguments(tool, given.get("arguments"))
    name = mcp_name(label(given, "mcp_server"), tool)
    act = tool_call(name, label(given, "call_id"), arguments, output)
    # A command that ran counts as a success, however it ended.
    if has_failed(given) or read_output(output)[1]:
        act.error = output or "error"
    if posixpath.isabs(folder := label(arguments or {}, "workdir") or ""):
        act.attributes[ours.TOOL_FOLDER] = folder
    return act


def _arguments(tool: str | None, given: Any) -> dict[str, Any] | None:
    if given is None:
        return None
    arguments = read_arguments(given)
    if tool in _SHELLS and arguments == {"input": given} and isinstance(given, str):
        # Its words were joined with spaces, so the script has lost its quotes.
        return {"command": _WRAPPER.sub("", given) if _WRAPPER.match(given) else given.split()}
    return arguments


CODEX = Agent("codex", _read_event)
