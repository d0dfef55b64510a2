"""The part of a report that tells what a coding agent was asked, and what it touched."""

from pydantic import BaseModel, Field

from tracejury.semconv._operation import Usage


class Use(BaseModel):
    name: str
    count: int


class AccessMap(BaseModel):
    """Each list is in the order of first use."""

    files_read: list[Use] = Field(default_factory=list)
    files_written: list[Use] = Field(default_factory=list)
    files_deleted: list[Use] = Field(default_factory=list)
    commands: list[Use] = Field(default_factory=list)
    hosts: list[Use] = Field(default_factory=list)
    packages: list[Use] = Field(default_factory=list)
    tools: list[Use] = Field(default_factory=list)


class Action(BaseModel):
    step: int
    tool: str
    target: str
    """The command, file or host, cut short."""
    agent: str | None = None
    """Set for a subagent's."""
    failed: bool = False


class Intent(BaseModel):
    """A request, and all that the agent did until the next."""

    step: int
    request: str | None
    """None for what came before any."""
    tool_calls: int = 0
    actions: list[Action] = Field(default_factory=list)
    findings: list[str] = Field(default_factory=list)
    """Their ids."""
    reply: str | None = None
    """The agent's last word on it, cut short."""


class Session(BaseModel):
    agent: str
    workspace: str | None = None
    steps: int = 0
    tool_calls: int = 0
    usage: Usage | None = None
    """None where no model call is recorded."""
    access: AccessMap = Field(default_factory=AccessMap)
    intents: list[Intent] = Field(default_factory=list)
    is_cut: bool = False
    """A list has reached its limit. The counts are still whole."""
    narrative: str | None = None
    """Written by a model, if one was asked to."""
