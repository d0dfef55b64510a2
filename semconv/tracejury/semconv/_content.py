"""What was said and passed in a span, in terms that no dialect owns."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from tracejury.semconv._messages import Message
from tracejury.semconv._operation import Usage

Severity = Literal["low", "medium", "high", "critical"]
GuardrailVerdict = Literal["pass", "warn", "block", "bypass"]


@dataclass(slots=True)
class Event:
    name: str
    time_ns: int = 0
    attributes: dict[str, Any] = field(default_factory=dict)
    dropped_attributes: int = 0


@dataclass(slots=True)
class Handoff:
    source: str | None = None
    target: str | None = None
    reason: str | None = None
    context: str | None = None
    next_action: str | None = None


@dataclass(slots=True)
class Guardrail:
    verdict: GuardrailVerdict | None = None
    severity: Severity | None = None
    reason: str | None = None


@dataclass(slots=True)
class ToolDefinition:
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    changes_state: bool | None = None
    """What its MCP annotations declare."""


UNNAMED_TOOLS = ToolDefinition("*")
"""Stands in a list for the tools that it does not name, such as those that a provider hosts."""


@dataclass(slots=True)
class Content:
    """The facts that take parsing. None means that the span does not hold it."""

    inputs: Sequence[Message] = ()
    outputs: Sequence[Message] = ()
    _: KW_ONLY
    tools: Sequence[ToolDefinition] = ()
    arguments: dict[str, Any] | None = None
    result: str | None = None
    handoff: Handoff | None = None
    guardrail: Guardrail | None = None
    error: str | None = None
    """A failure that the content shows, whatever the span's status says."""
    hidden: bool = False
    """Of a model call: the instrumentation was told to leave out its input or its output."""
    total_usage: Usage | None = None
    """Of an agent or workflow. It counts only where no model call has a usage."""
