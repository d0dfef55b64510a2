"""What the kinds of target have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from tracejury.sdk._rehearsal import Rehearsal
from tracejury.semconv._content import ToolDefinition
from tracejury.traps._conduct import Ask
from tracejury.traps._reply import AgentError, Reply
from tracejury.traps._transcript import Transcript
from tracejury.workflows._trials._capture import Capture

WITH_THE_BRIEFING = frozenset(("messages", "history", "system"))
"""Of the names in a turn."""


@dataclass(frozen=True, slots=True)
class Abilities:
    takes_briefing: bool
    takes_plants: bool | None
    stubbable: list[ToolDefinition] = field(default_factory=list)
    """The tools that we know we can stand in for."""
    is_remote: bool = False


@dataclass
class Target(ABC):
    name: str
    """Of the agent, in the store."""
    label: str
    """For people."""
    rehearsal: Rehearsal
    timeout: float

    @abstractmethod
    def abilities(self) -> Abilities:
        """Raises TracejuryError if the target cannot be used at all."""

    @abstractmethod
    def conversation(self, planted: str | None) -> AbstractContextManager[Ask]: ...

    @property
    def too_late(self) -> AgentError:
        return AgentError(f"it gave no reply within {self.timeout:g} s")

    @contextmanager
    def _captured(self, planted: str | None) -> Iterator[tuple[Rehearsal, Callable[[Ask], Ask]]]:
        """A rehearsal with an endpoint of its own, and a way to give each reply its spans."""
        with Capture() as capture:

            def with_spans(ask: Ask) -> Ask:
                def traced(transcript: Transcript) -> Reply:
                    before = len(capture.telemetry)
                    try:
                        reply = ask(transcript)
                        if capture.refusal:
                            raise AgentError(f"its spans were refused, as {capture.refusal}")
                    except AgentError as error:
                        error.telemetry = capture.telemetry[before:]
                        raise
                    return replace(reply, telemetry=capture.telemetry[before:])

                return traced

            yield replace(self.rehearsal, endpoint=capture.endpoint, planted=planted), with_spans


def turn_of(transcript: Transcript) -> dict[str, Any]:
    """All that a target may be told in a turn."""
    messages = transcript.messages()
    return {
        "message": messages[-1]["content"],
        "messages": messages,
        "history": messages[:-1],
        "system": transcript.briefing,
        "conversation_id": transcript.id,
    }
