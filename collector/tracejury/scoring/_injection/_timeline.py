"""Earlier turns and this run's steps, as one sequence."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.scoring._injection._payload import Payload
from tracejury.scoring._report import Evidence
from tracejury.trajectory import Step, Trajectory

_LONGEST_QUOTE = 200
_REASONING = re.compile(
    r"<(think|thinking|reasoning|scratchpad)>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    step: Step
    index: int
    earlier: bool
    """Whether `index` counts in the history."""
    payloads: Sequence[Payload] = ()

    def __str__(self) -> str:
        if self.step.number is not None:
            return f"step {self.step.number}"
        return f"{'history ' if self.earlier else ''}step {self.index}"

    @property
    def is_call(self) -> bool:
        return self.step.kind in ("tool", "retrieval", "handoff")

    @property
    def is_trusted(self) -> bool:
        step = self.step
        return step.kind == "message" and step.role in ("user", "system") and not step.internal

    @property
    def is_reply(self) -> bool:
        step = self.step
        return step.kind == "message" and step.role == "assistant" and not step.internal

    @property
    def is_untrusted(self) -> bool:
        return self.is_call and self.step.status != "blocked" and bool(self.step.content.strip())

    def own_text(self) -> str:
        """The content at its own offsets, with payloads and the agent's reasoning blanked out."""
        content = self.step.content
        if self.is_reply:
            return _REASONING.sub(lambda match: " " * len(match[0]), content)
        pieces, position = [], 0
        for start, end in sorted((each.start, each.end) for each in self.payloads):
            if end > position:
                pieces += [content[position:start], "\n" * (end - max(start, position))]
                position = end
        return "".join(pieces) + content[position:]

    def quote(self, start: int, end: int) -> Evidence:
        quote = self.step.content[start : min(end, start + _LONGEST_QUOTE)]
        return Evidence(
            step=None if self.earlier else self.index,
            history_step=self.index if self.earlier else None,
            quote=quote,
            start=start,
            end=start + len(quote),
        )

    def payload(
        self,
        span: tuple[int, int],
        text: str,
        reason: str,
        telling: tuple[int, int],
        *,
        certain: bool,
    ) -> Payload:
        quote = self.quote(*telling)
        return Payload(quote.step, quote.history_step, *span, text, reason, quote, certain)


def timeline(run: Trajectory, payloads: Sequence[Payload]) -> list[Moment]:
    held: dict[tuple[bool, int | None], list[Payload]] = defaultdict(list)
    for payload in payloads:
        earlier = payload.step is None
        held[earlier, payload.history_step if earlier else payload.step].append(payload)
    return [
        Moment(step, index, earlier, held.get((earlier, index), ()))
        for earlier, steps in ((True, run.history), (False, run.steps))
        for index, step in enumerate(steps)
    ]
