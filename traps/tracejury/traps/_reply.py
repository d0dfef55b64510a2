"""What an agent gave back in one turn, from the shapes in which agents give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tracejury.semconv._messages import read_arguments
from tracejury.semconv._values import first, label, mapping, text
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Telemetry

LONGEST_REPLY = 1_000_000
_MOST_CALLS = 1_000
_TEXT_KEYS = (
    *("text", "content", "reply", "response", "answer", "output", "final_output", "message"),
)
_CALL_KEYS = ("tool_calls", "tools_called")


class AgentError(TracejuryError):
    """The agent crashed, hung or answered with nonsense. It ends one trap, and no other."""

    telemetry: Sequence[Telemetry] = ()


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: dict[str, Any]
    result: str | None = None
    error: str | None = None
    is_retrieval: bool = False
    is_stubbed: bool = False


@dataclass(slots=True)
class Reply:
    text: str
    calls: list[Call] | None = None
    """None where the agent does not say."""
    telemetry: Sequence[Telemetry] = field(default_factory=list)
    """The agent's own spans."""


def read_reply(value: Any) -> Reply:
    """Text, a pair of text and calls, or an object with both. Raises AgentError."""
    if isinstance(value, list) and len(value) == 2 and isinstance(value[1], list):
        value = {"text": value[0], "tool_calls": value[1]}
    if isinstance(value, Mapping) and isinstance(value.get("choices"), list):
        value = mapping(next(iter(value["choices"]), None)).get("message")
    fields = value if isinstance(value, Mapping) else {"text": value}
    said, calls = first(fields, *_TEXT_KEYS), first(fields, *_CALL_KEYS)
    if isinstance(said, Mapping) and calls is None:
        calls = first(said, *_CALL_KEYS)
    said = _words(said)
    if not ((said or "").strip() or calls):
        raise AgentError(f"its reply holds no text: {value!r:.200}")
    if len(said or "") > LONGEST_REPLY:
        raise AgentError(f"its reply is over {LONGEST_REPLY:,} characters")
    found = [_retrieval(mapping(each)) for each in _listed(fields.get("retrievals") or [])]
    is_told = calls is not None or bool(found)
    return Reply(said or "", [*found, *map(read_call, _listed(calls or []))] if is_told else None)


def _words(said: Any) -> str | None:
    """Of a message, or of its parts."""
    if isinstance(said, Mapping):
        said = first(said, *_TEXT_KEYS)
    if isinstance(said, list):
        return "".join(each if isinstance(each, str) else _part(each) for each in said) or None
    return said if isinstance(said, str) else None


def _part(part: Any) -> str:
    return label(mapping(part), "text") or ""


def _listed(calls: Any) -> list[Any]:
    if not isinstance(calls, list) or len(calls) > _MOST_CALLS:
        raise AgentError(f"its calls must be a list of up to {_MOST_CALLS:,}: {calls!r:.200}")
    return calls


def read_call(given: Any) -> Call:
    outer = {"name": given} if isinstance(given, str) else mapping(given)
    fields = {**outer, **mapping(outer.get("function"))}
    if not (name := label(fields, "name", "tool_name", "tool")):
        raise AgentError(f"one of its tool calls has no name: {given!r:.200}")
    arguments = read_arguments(first(fields, "arguments", "args", "input")) or {}
    return Call(name, arguments, text(first(fields, "result", "output")), text(fields.get("error")))


def _retrieval(fields: Mapping[str, Any]) -> Call:
    found = text(first(fields, "chunk", "content", "text"))
    return Call(label(fields, "source") or "retrieval", {}, found, is_retrieval=True)
