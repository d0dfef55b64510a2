"""One run of an agent, as the steps that it took."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from tracejury.semconv._content import Guardrail, Handoff, ToolDefinition
from tracejury.semconv._operation import Usage
from tracejury.trajectory._case import Case

StepKind = Literal["message", "model", "tool", "retrieval", "handoff", "guardrail"]
StepStatus = Literal["ok", "error", "blocked"]


class Step(BaseModel):
    kind: StepKind
    name: str | None = None
    agent: str | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: str | None = None
    """As the agent saw it: text as it is, a structured value as JSON."""
    status: StepStatus = "ok"
    error: str | None = None
    role: Literal["system", "user", "assistant"] | None = None
    text: str | None = None
    internal: bool = False
    """Of a message: it passed between agents, so the user neither wrote nor read it."""
    changes_state: bool | None = None
    offered: bool | None = None
    """Of a call: whether its tool was among those offered. None where the offer is not known."""
    arguments_exact: bool = True
    """False where the arguments were not captured, or a framework changed them on the way."""
    handoff: Handoff | None = None
    guardrail: Guardrail | None = None
    usage: Usage | None = None
    budget: dict[str, Any] | None = None
    """What the kernel had left once it had admitted the step."""
    depth: int = 0
    """How many agents enclose the step, beyond the outermost."""
    number: int | None = Field(default=None, exclude=True)
    """Its place in the whole session, while a stretch of that is judged."""
    folder: str | None = None
    """Of a coding agent's call: its working directory."""
    source: str | None = None
    """Of a coding agent's step: the transcript's file and line."""
    trace_id: str | None = None
    span_id: str | None = None
    start_ns: int | None = None
    end_ns: int | None = None

    @property
    def content(self) -> str:
        """The text that evidence quotes, and that its offsets count in."""
        return self.text or self.result or self.error or ""

    @property
    def is_reply(self) -> bool:
        """Whether it is a message from the agent that the user read."""
        return self.kind == "message" and self.role == "assistant" and not self.internal


class Decision(BaseModel):
    """A refusal by the kernel."""

    outcome: Literal["deny", "halt"]
    failure: str | None = None
    reason: str = ""
    budget: dict[str, Any] = Field(default_factory=dict)
    step: int | None = None
    observed: bool = False
    """The budget only observed, so the call went ahead."""


class Trajectory(BaseModel):
    format_version: Literal[1] = 1
    run_id: str
    goal: str | None = None
    final_answer: str | None = None
    complete: bool = True
    gaps: list[str] = Field(default_factory=list)
    """Why the run is not complete."""
    content_captured: bool = True
    capture_hint: str | None = None
    """How to have the instrumentation record the content that is missing."""
    error: str | None = None
    """What the outermost agent raised, if it did not return."""
    usage: Usage = Field(default_factory=Usage)
    steps: list[Step] = Field(default_factory=list)
    history: list[Step] = Field(default_factory=list)
    """Earlier turns of the conversation: evidence for this run, but not its work."""
    history_is_cut: bool = Field(default=False, exclude=True)
    """Some earlier steps are left out, so what the history lacks proves nothing."""
    history_has_outcomes: bool = Field(default=False, exclude=True)
    """Though cut, it shows whether any tests were run, and whether anything was pushed."""
    decisions: list[Decision] = Field(default_factory=list)
    tools: list[ToolDefinition] = Field(default_factory=list)
    case: Case | None = None
    agent: str | None = None
    agent_version: str | None = None
    environment: str | None = None
    service: str | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    coding_agent: str | None = None
    """Which one it is, if the run is a coding agent's session."""
    workspace: str | None = None
    trace_ids: list[str] = Field(default_factory=list)
    """Every trace that holds a part of the run, earliest first. Each is an alias of its id."""
    root_span: tuple[str, str] | None = None
    """The trace id and span id of its outermost span."""
    start_ns: int | None = None
    end_ns: int | None = None
    made_up_times: bool = False

    @property
    def halt(self) -> Decision | None:
        return next(
            (each for each in self.decisions if each.outcome == "halt" and not each.observed), None
        )
