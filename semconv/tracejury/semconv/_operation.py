"""What a span did, in terms that no dialect owns."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum


class Kind(StrEnum):
    WORKFLOW = "workflow"
    AGENT = "agent"
    MODEL = "model"
    TOOL = "tool"
    RETRIEVAL = "retrieval"
    HANDOFF = "handoff"
    GUARDRAIL = "guardrail"
    MESSAGE = "message"
    CHAIN = "chain"
    """Part of a pipeline. The outermost one round any agent activity counts as a workflow."""


@dataclass(slots=True)
class Usage:
    """Tokens and dollars; None is unknown. Input includes the cache, output the reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


@dataclass(slots=True)
class Operation:
    """The facts that are cheap to read, since the kernel and the store want them of every span."""

    kind: Kind
    name: str | None = None
    """Of the agent, model, tool, data source or guardrail; of a handoff, its target."""
    _: KW_ONLY
    agent: str | None = None
    conversation_id: str | None = None
    provider: str | None = None
    call_id: str | None = None
    usage: Usage | None = None
    """Set on model calls only, since an agent's totals repeat its children's."""
    changes_state: bool | None = None
    detached: bool = False
    """Of a workflow: its span ends early, and its work goes on in linked traces."""
    secondhand: bool = False
    """Of a model call: the span only reports it, so spans of the calls themselves count instead."""
