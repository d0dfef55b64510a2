"""Evidence, shown where it stands in the text that it quotes."""

from collections.abc import Iterable
from dataclasses import dataclass

from tracejury.scoring._report import Evidence
from tracejury.semconv._values import text as as_text
from tracejury.trajectory import Step, Trajectory
from tracejury.writers._html._passages import Piece, Stretch, highlighted

ROOM = 600
_MOST_SOURCES = 6
_OF_A_MESSAGE = {"user": "The user", "assistant": "The agent", "system": "The instructions"}


@dataclass(frozen=True, slots=True)
class Exhibit:
    title: str
    pieces: list[Piece]
    step: int | None = None
    call: Step | None = None
    source: str | None = None


def exhibits(evidence: Iterable[Evidence], run: Trajectory | None) -> list[Exhibit]:
    """One for each text that is quoted. A quote that is not found in it is shown alone."""
    by_text: dict[object, list[Evidence]] = {}
    for each in evidence:
        by_text.setdefault((each.step, each.history_step, each.reference), []).append(each)
    return [_exhibit(quotes, run) for quotes in list(by_text.values())[:_MOST_SOURCES]]


def located(quote: str, start: int | None, text: str) -> Stretch | None:
    """Masking may have moved it since the report was made."""
    if start is None or start < 0 or not text.startswith(quote, start):
        start = text.find(quote)
    return (start, start + len(quote)) if quote and start >= 0 else None


def arguments_of(step: Step) -> str:
    return (as_text(step.arguments) or "") if step.arguments else ""


def step_at(steps: list[Step], index: int | None) -> Step | None:
    return steps[index] if index is not None and 0 <= index < len(steps) else None


def _exhibit(quotes: list[Evidence], run: Trajectory | None) -> Exhibit:
    first = quotes[0]
    steps, history = (run.steps, run.history) if run else ([], [])
    step = step_at(steps, first.step) or step_at(history, first.history_step)
    text = step.content if step else ""
    if run and run.case and first.reference is not None:
        text = "".join(run.case.references[first.reference :][:1])
    found = [located(each.quote, each.start, text) for each in quotes]
    pieces = highlighted(text, list(filter(None, found)), ROOM) if any(found) else []
    lost = (each.quote for each, place in zip(quotes, found, strict=True) if not place)
    for quote in list(dict.fromkeys(lost))[:_MOST_SOURCES]:
        pieces += [Piece("\n")] * bool(pieces) + highlighted(quote, [(0, len(quote))], ROOM)
    call = step if step and step.kind in ("tool", "retrieval") else None
    return Exhibit(_title(first, step), pieces, first.step, call, first.source)


def _title(evidence: Evidence, step: Step | None) -> str:
    if evidence.reference is not None:
        return f"Reference {evidence.reference}"
    if step is None:
        return "An earlier turn" if evidence.step is None else "Quoted"
    title = _OF_A_MESSAGE.get(step.role or "") or f"Result of {step.name or step.kind}"
    return title if evidence.step is not None else f"{title}, in an earlier turn"
