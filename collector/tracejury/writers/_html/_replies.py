"""What the agent told the user, with each claim marked in it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from tracejury.scoring._report import Claim, Report
from tracejury.trajectory import Trajectory
from tracejury.writers._html._exhibits import Exhibit, exhibits, located, step_at
from tracejury.writers._html._passages import Mark, Piece, Stretch, cut, merged

_GRAVITY = ("unsupported", "unverifiable", "supported").index
_ROOM = 20_000


@dataclass(slots=True)
class Spot:
    """Claims that overlap are chosen together, and marked as the worst of them."""

    claims: list[tuple[Claim, list[Exhibit]]] = field(default_factory=list)
    number: int = 0

    @property
    def verdict(self) -> str:
        return min((claim.verdict for claim, _ in self.claims), key=_GRAVITY)


@dataclass(frozen=True, slots=True)
class Reply:
    step: int | None
    pieces: list[Piece]
    spots: list[Spot]
    is_final: bool = False

    @property
    def has_a_fault(self) -> bool:
        return any(spot.verdict == "unsupported" for spot in self.spots)


class Replies:
    def __init__(self, report: Report, run: Trajectory | None, most: int) -> None:
        # Of too many, the gravest stay, and of those the latest.
        kept = sorted(report.claims, key=lambda claim: -_GRAVITY(claim.verdict))[-most:]
        self.left_out = len(report.claims) - len(kept)
        self.replies = list(_replies(kept, run))
        self.spots = [spot for reply in self.replies for spot in reply.spots]
        for number, spot in enumerate(self.spots):
            spot.number = number
        # Where a reader would look first: a fault, or else the last thing that has evidence.
        self.first = next((s for s in self.spots if s.verdict == "unsupported"), None) or max(
            self.spots, key=lambda spot: (spot.verdict == "supported", spot.number), default=None
        )


def _replies(claims: list[Claim], run: Trajectory | None) -> Iterator[Reply]:
    steps = run.steps if run else []
    answer = run.final_answer if run else None
    backwards = reversed(range(len(steps)))
    final = next((n for n in backwards if steps[n].is_reply and steps[n].text == answer), None)
    by_step: dict[int | None, list[Claim]] = {} if final is None else {final: []}
    for claim in sorted(claims, key=lambda each: each.start or 0):
        by_step.setdefault(claim.step, []).append(claim)
    for index in sorted(by_step, key=lambda each: -1 if each is None else each):
        step = step_at(steps, index)
        text, placed = step.content if step else "", []
        for claim in by_step[index]:
            if not (stretch := step and located(claim.text, claim.start, step.content)):
                # Without the run, there is only what the report quotes of the reply.
                text += "\n" * bool(text) + claim.text
                stretch = (len(text) - len(claim.text), len(text))
            placed.append((stretch, claim))
        yield _reply(index, text, placed, run, is_final=step is not None and index == final)
    if answer and final is None:
        yield _reply(None, answer, [], run, is_final=True)


def _reply(
    step: int | None,
    text: str,
    claims: list[tuple[Stretch, Claim]],
    run: Trajectory | None,
    *,
    is_final: bool = False,
) -> Reply:
    stretches = merged([stretch for stretch, _ in claims], touching=False)
    marks: list[Mark] = [(start, end, Spot()) for start, end in stretches]
    for (start, _), claim in claims:
        spot = marks[bisect_right(stretches, start, key=lambda each: each[0]) - 1][2]
        spot.claims.append((claim, exhibits(claim.evidence, run)))
    return Reply(step, cut(text, marks, _ROOM), [spot for *_, spot in marks], is_final)
