"""A jury sits on one run."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.jury._findings import findings, locate
from tracejury.jury._personas import Seat, built_in_personas
from tracejury.jury._record import missing_context, record
from tracejury.jury._tally import tally
from tracejury.jury._votes import Vote, poll
from tracejury.llm._client import Model
from tracejury.llm._usage import total
from tracejury.scoring._jury_report import Ballot, JuryResult
from tracejury.scoring._report import Finding
from tracejury.trajectory import Case, Step, Trajectory


@dataclass(frozen=True, slots=True)
class Sitting:
    result: JuryResult
    findings: list[Finding]


def sit(trajectory: Trajectory, case: Case, *, model: str) -> Sitting:
    """The built-in personas, all played by `model`. A juror's failure is recorded, not raised."""
    seats = [Seat(persona, Model(model)) for persona in built_in_personas()]
    return convene(seats, trajectory, case)


def convene(seats: Sequence[Seat], trajectory: Trajectory, case: Case) -> Sitting:
    if reason := _nothing_to_judge(trajectory):
        return Sitting(JuryResult(certification="INCOMPLETE", reason=reason, usage=total([])), [])
    votes = poll(seats, record(trajectory, case))
    result = tally(votes, missing_context(trajectory, case))
    result.ballots = [_ballot(vote, trajectory.steps) for vote in votes]
    result.usage = total([vote.usage for vote in votes])
    return Sitting(result, findings(votes, trajectory.steps))


def _nothing_to_judge(trajectory: Trajectory) -> str | None:
    if not trajectory.steps:
        return "the run has no steps"
    if not trajectory.content_captured:
        return "the run's content was not captured"
    if not trajectory.complete:
        return "the run is not complete"
    return None


def _ballot(vote: Vote, steps: Sequence[Step]) -> Ballot:
    objections = [each for mark in vote.marks.values() for each in mark.findings]
    return Ballot(
        persona=vote.seat.persona.name,
        model=vote.seat.model.name,
        scores={name: mark.score for name, mark in vote.marks.items()},
        reasons={name: mark.reason for name, mark in vote.marks.items()},
        dropped_findings=sum(locate(each, steps) is None for each in objections),
        error=vote.error,
    )
