"""The jurors' votes, a column for each juror."""

from dataclasses import dataclass, field

from tracejury.scoring._jury_report import Ballot, JuryResult


@dataclass(frozen=True, slots=True)
class Vote:
    score: float
    reason: str | None
    is_a_fail: bool
    before: float | None
    """Its score in an earlier round, if it has changed its mind."""


@dataclass(slots=True)
class Juror:
    ballot: Ballot
    """Its first."""
    votes: dict[str, Vote] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


def jurors(jury: JuryResult) -> list[Juror]:
    """A later round covers only what was disputed, so the other votes stand."""
    seats: dict[tuple[int, str], Juror] = {}
    for ballot in sorted(jury.ballots, key=lambda each: (each.sitting, each.round)):
        juror = seats.setdefault((ballot.sitting, ballot.persona), Juror(ballot))
        juror.errors += [ballot.error] if ballot.error else []
        for name, score in ballot.scores.items():
            earlier = juror.votes.get(name)
            before = earlier.score if earlier and earlier.score != score else None
            juror.votes[name] = Vote(score, ballot.reasons.get(name), name in ballot.fails, before)
    return list(seats.values())
