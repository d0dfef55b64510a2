"""What one of a coding agent's events or spans tells of, in standard attributes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tracejury.readers._made_up import said, usage_attributes
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._messages import Role
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import Attributes, label, text
from tracejury.trajectory import Span

_WITHHELD = ("<REDACTED>", "[REDACTED]")


@dataclass(slots=True)
class Act:
    operation: str | None = None
    """None for a span that only tells how its parent ended."""
    name: str | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    refused: bool = False
    is_decision: bool = False
    """Another event may tell of the same call."""


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    read_event: Callable[[str, Attributes], Act | None]
    """Takes the event's name without its prefix. Must not raise on odd values."""
    read_span: Callable[[Span], Act | None] = lambda _: None


def message(role: Role, words: str | None) -> Act | None:
    if not words:
        return None
    return Act(ours.OPERATION_RECEIVE_MESSAGE, None, {standard.INPUT_MESSAGES: said(role, words)})


def model_call(
    given: Attributes, usage: Usage | None = None, error: str | None = None, reply: str = ""
) -> Act:
    model = label(given, "model", standard.REQUEST_MODEL)
    attributes = {standard.REQUEST_MODEL: model, standard.OUTPUT_MESSAGES: said("assistant", reply)}
    return Act(standard.OPERATION_CHAT, model, attributes | usage_attributes(usage), error)


def tool_call(
    name: str | None,
    call_id: str | None,
    arguments: dict[str, Any] | None,
    result: str | None = None,
) -> Act:
    """`arguments` is None where they were not exported."""
    attributes = {
        standard.TOOL_NAME: name or "unknown",
        standard.TOOL_CALL_ID: call_id,
        standard.TOOL_ARGUMENTS: text(arguments),
        standard.TOOL_RESULT: result,
    }
    return Act(standard.OPERATION_EXECUTE_TOOL, name, attributes)


def refusal(act: Act, source: str | None) -> Act:
    act.refused, act.error = True, f"permission was refused ({source or 'user'})"
    return act


def mcp_name(server: str | None, tool: str | None) -> str | None:
    is_bare = server and tool and not tool.startswith("mcp__")
    return f"mcp__{server}__{tool}" if is_bare else tool


def exported(given: Attributes, *keys: str) -> str | None:
    """The first of `keys` that holds text which the agent has not withheld."""
    words = label(given, *keys)
    return None if words in _WITHHELD else words


def has_failed(given: Attributes) -> bool:
    return (label(given, "success") or "").lower() in ("false", "0")
