"""Gemini CLI's events, and its spans, which have GenAI attributes with values of its own."""

from collections.abc import Iterator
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
from tracejury.semconv import _standard as standard
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import (
    Attributes,
    count,
    json_object,
    label,
    mapping,
    sequence,
    structure,
    text,
)
from tracejury.trajectory import Span
from tracejury.trajectory._span import STATUS_ERROR


def _read_event(name: str, given: Attributes) -> Act | None:
    match name:
        case "user_prompt":
            return message("user", exported(given, "prompt"))
        case "api_response":
            return model_call(given, _usage(given), reply=_reply(given))
        case "api_error":
            return model_call(given, error=label(given, "error", "error.message") or "error")
        case "tool_call":
            tool = mcp_name(label(given, "mcp_server_name"), label(given, "function_name"))
            act = tool_call(tool, None, json_object(given.get("function_args")))
            if has_failed(given):
                act.error = label(given, "error", "error_type") or "error"
            if label(given, "error_type") == "policy_violation":
                return refusal(act, "policy")
            return refusal(act, "user") if label(given, "decision") == "reject" else act
    return None


def _read_span(span: Span) -> Act | None:
    given = span.attributes
    error = (span.status_message or "error") if span.status_code == STATUS_ERROR else None
    match label(given, standard.OPERATION_NAME):
        case "user_prompt":
            return message("user", _prompt(given))
        case "llm_call":
            usage = Usage(count(given, standard.INPUT_TOKENS), count(given, standard.OUTPUT_TOKENS))
            return model_call(given, usage, error)
        case "tool_call":
            arguments = json_object(mapping(given.get(standard.INPUT_MESSAGES)).get("args"))
            response = mapping(mapping(given.get(standard.OUTPUT_MESSAGES)).get("response"))
            name, call_id = label(given, standard.TOOL_NAME), label(given, "gen_ai.tool.call_id")
            act = tool_call(name, call_id, arguments, _result(response))
            act.error = error or (None if response.get("error") is None else "error")
            return act
    return None


def _usage(given: Attributes) -> Usage:
    written, thought = count(given, "output_token_count"), count(given, "thoughts_token_count")
    return Usage(
        input_tokens=count(given, "input_token_count"),
        output_tokens=None if written is None else written + (thought or 0),
        cache_read_tokens=count(given, "cached_content_token_count"),
        reasoning_tokens=thought,
    )


def _reply(given: Attributes) -> str:
    """What the user reads is streamed, as a list of chunks. A chore gets one object."""
    chunks = structure(given.get("response_text"))
    if not isinstance(chunks, list) or (label(given, "role") or "main") != "main":
        return ""
    candidates = (each for chunk in chunks for each in _listed(chunk, "candidates"))
    return _words([part for each in candidates for part in _listed(each.get("content"), "parts")])


def _prompt(given: Attributes) -> str:
    typed = given.get(standard.INPUT_MESSAGES)
    return _words(sequence(typed)) or (typed if isinstance(typed, str) else "")


def _result(response: Attributes) -> str | None:
    for part in _listed(response, "responseParts"):
        if answer := mapping(mapping(part.get("functionResponse")).get("response")):
            return label(answer, "output", "error") or text(answer)
    return None


def _words(parts: list[Any]) -> str:
    spoken = (part for part in parts if isinstance(part, dict) and not part.get("thought"))
    return "".join(label(part, "text") or "" for part in spoken)


def _listed(holder: Any, key: str) -> Iterator[Attributes]:
    return map(mapping, sequence(mapping(holder).get(key)))


GEMINI = Agent("gemini", _read_event, _read_span)
