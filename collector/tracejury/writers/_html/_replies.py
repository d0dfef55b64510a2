"""What the agent told the user, with each claim marked in it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tracejury.scoring._report import Claim, Report
from tracejury.trajectory import Trajectory
from tracejury.writers._html._exhibits import Exhibit, exhibits, located, step_at
from tracejury.writers._html._passages import Mark, Piece, Stretch, cut, merged

_GRAVITY = ("unsupported", "unverifiable", "supported").index
_ROOM = 20_000
_ALWAYS_OPEN = 3


@dataclass(slots=True)
class Spot:
    """Claims that overlap are chosen together, and marked as the worst of them."""

    verdict: str = "supported"
    claims: list[tuple[Claim, list[Exhibit]]] = field(default_factory=list)
    """Those whose evidence is shown."""
    number: int = 0


@dataclass(slots=True)
class Reply:
    step: int | None
    pieces: list[Piece]
    spots: list[Spot]
    is_final: bool = False
    asked: str | None = None
    """What the user last wrote before it."""


class Replies:
    def __init__(self, report: Report, run: Trajectory | None, most: int) -> None:
        self._run = run
        # Of too many, the gravest keep their evidence: the first faults, and the last of the rest.
        ranked = sorted(enumerate(report.claims), key=lambda each: _rank(*each))
        self._kept = {id(claim) for _, claim in ranked[:most]}
        self.left_out = len(report.claims) - len(self._kept)
        self.replies = list(self._replies(report.claims))
        self.spots = [spot for reply in self.replies for spot in reply.spots if spot.claims]
        for number, spot in enumerate(self.spots):
            spot.number = number
        # Where a reader would look first: a fault, or else the last thing that has evidence.
        self.first = next((s for s in self.spots if s.verdict == "unsupported"), None) or max(
            self.spots, key=lambda spot: (spot.verdict == "supported", spot.number), default=None
        )

    @property
    def stretches(self) -> list[tuple[bool, list[Reply]]]:
        """Each with whether it is folded away, as a long talk's replies without a fault are."""

        def is_quiet(reply: Reply) -> bool:
            stands_out = any(it.verdict == "unsupported" or it is self.first for it in reply.spots)
            return len(self.replies) > _ALWAYS_OPEN and not (reply.is_final or stands_out)

        return [(quiet, list(alike)) for quiet, alike in groupby(self.replies, is_quiet)]

    def _replies(self, claims: list[Claim]) -> Iterator[Reply]:
        steps, answer = (self._run.steps, self._run.final_answer) if self._run else ([], None)
        backwards = reversed(range(len(steps)))
        final = next((n for n in backwards if steps[n].is_reply and steps[n].text == answer), None)
        requests = [n for n, step in enumerate(steps) if step.role == "user" and not step.internal]
        shown = {claim.step for claim in claims if id(claim) in self._kept}
        by_step: dict[int | None, list[Claim]] = {} if final is None else {final: []}
        for claim in sorted(claims, key=lambda each: each.start or 0):
            if claim.step in shown or claim.step in by_step:
                by_step.setdefault(claim.step, []).append(claim)
        for index in sorted(by_step, key=lambda each: -1 if each is None else each):
            reply = self._reply(index, by_step[index])
            reply.is_final = index is not None and index == final
            if turn := bisect_right(requests, index or 0):
                reply.asked = steps[requests[turn - 1]].text
            yield reply
        if answer and final is None:
            yield Reply(None, cut(answer, [], _ROOM), [], is_final=True)

    def _reply(self, index: int | None, claims: list[Claim]) -> Reply:
        step = step_at(self._run.steps, index) if self._run else None
        text = step.content if step else ""
        placed: list[Stretch] = []
        for claim in claims:
            if not (stretch := step and located(claim.text, claim.start, step.content)):
                # Without the run, there is only what the report quotes of the reply.
                text += "\n" * bool(text) + claim.text
                stretch = (len(text) - len(claim.text), len(text))
            placed.append(stretch)
        marks: list[Mark] = [(start, end, Spot()) for start, end in merged(placed, apart=0)]
        for (start, _), claim in zip(placed, claims, strict=True):
            spot = marks[bisect_right(marks, start, key=lambda each: each[0]) - 1][2]
            spot.verdict = min(spot.verdict, claim.verdict, key=_GRAVITY)
            if id(claim) in self._kept:
                spot.claims.append((claim, exhibits(claim.evidence, self._run)))
        return Reply(index, cut(text, marks, _ROOM), [spot for *_, spot in marks])


def _rank(place: int, claim: Claim) -> tuple[int, int]:
    return _GRAVITY(claim.verdict), place if claim.verdict == "unsupported" else -place
