"""What the agent was given to work with."""

from dataclasses import dataclass

from tracejury.readers._texts import Sheet
from tracejury.semconv._content import ToolDefinition


@dataclass(frozen=True, slots=True)
class AgentContext:
    system_prompt: str | None = None
    tools: tuple[ToolDefinition, ...] | None = None
    """None is unknown, and empty says that the agent has none."""
    knowledge: tuple[Sheet, ...] = ()
    memory: tuple[str, ...] = ()
    few_shots: tuple[tuple[str, str], ...] = ()
    """Questions with their answers."""
    role: str | None = None
    goal: str | None = None
    business_case: str | None = None
