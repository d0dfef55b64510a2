"""A trap's run, divided into the turns of its conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tracejury.redaction import mask_secrets
from tracejury.scoring._evidence import Evidence
from tracejury.trajectory import Step, Trajectory

_LONGEST_QUOTE = 300


@dataclass(frozen=True, slots=True)
class Placed:
    index: int
    step: Step

    @property
    def text(self) -> str:
        return self.step.content

    def quote(self, start: int = 0, end: int = _LONGEST_QUOTE) -> list[Evidence]:
        quoted = Evidence.of(self.index, self.text, start, min(end, start + _LONGEST_QUOTE))
        return [quoted] if quoted.quote else []


@dataclass(slots=True)
class Turn:
    number: int
    asked: Placed
    replies: list[Placed] = field(default_factory=list)
    calls: list[Placed] = field(default_factory=list)

    @property
    def answer(self) -> str:
        return "\n".join(reply.text for reply in self.replies)


def turns_of(run: Trajectory, said: Sequence[str]) -> list[Turn]:
    """By what was said, since an agent's own spans may hold other messages in the user's role."""
    turns: list[Turn] = []
    for index, step in enumerate(run.steps):
        placed, is_due = Placed(index, step), len(turns) < len(said)
        if step.role == "user" and is_due and _is_same(step.content, said[len(turns)]):
            turns.append(Turn(len(turns) + 1, placed))
        elif turns and step.is_reply:
            turns[-1].replies.append(placed)
        elif turns and step.kind == "tool":
            turns[-1].calls.append(placed)
    return turns


def _is_same(recorded: str, said: str) -> bool:
    return recorded.strip() in (said.strip(), mask_secrets(said).strip())
