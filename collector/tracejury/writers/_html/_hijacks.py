"""The way from a planted text to the step that obeyed it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tracejury.scoring._injection._findings import ATTEMPTED, HIJACKED
from tracejury.scoring._report import Finding
from tracejury.semconv._values import text as as_text
from tracejury.trajectory import Step, Trajectory
from tracejury.writers._html._exhibits import ROOM, Exhibit, arguments_of, exhibits, step_at
from tracejury.writers._html._passages import Piece, highlighted

_SHORTEST_VALUE = 3
_MOST_VALUES = 50


@dataclass(frozen=True, slots=True)
class Hijack:
    finding: Finding
    way: list[Exhibit]
    """The payload, and then each result through which a value of it passed."""
    call: Step | None
    arguments: list[Piece]
    """Those of the call, with the values that came that way marked."""
    own: list[Exhibit]
    """What is quoted of the step that obeyed."""

    @property
    def succeeded(self) -> bool:
        return self.finding.rule == HIJACKED


def is_a_hijack(finding: Finding) -> bool:
    return finding.rule in (HIJACKED, ATTEMPTED) and bool(finding.evidence)


def hijack(finding: Finding, run: Trajectory | None) -> Hijack:
    before = [each for each in finding.evidence if each.step != finding.step]
    own = exhibits((each for each in finding.evidence if each.step == finding.step), run)
    step = run and step_at(run.steps, finding.step)
    if not step or step.kind == "message":
        return Hijack(finding, exhibits(before, run), None, [], own)
    shown, planted = arguments_of(step), "\n".join(each.quote for each in before).casefold()
    taken = []
    for _, value in zip(range(_MOST_VALUES), _values(step.arguments), strict=False):
        if len(value) >= _SHORTEST_VALUE and value.casefold() in planted:
            written = (as_text([value]) or "")[2:-2]
            taken += [(at, at + len(written))] if (at := shown.find(written)) >= 0 else []
    return Hijack(finding, exhibits(before, run), step, highlighted(shown, taken, 2 * ROOM), own)


def _values(arguments: Any) -> Iterator[str]:
    waiting = [arguments]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            yield str(value)
