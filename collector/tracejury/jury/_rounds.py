"""One sitting: a blind round, and then further ones on what is disputed."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

from tracejury.jury._procedure import FURTHER_ROUNDS, Seat
from tracejury.jury._votes import Docket, Opinion, Question, Vote
from tracejury.llm._client import Model

_TOLERATED_SPREAD = 1.0
_SHOWN_CHARGES, _SHOWN_TEXT = 2, 300

Standing = Mapping[str, Mapping[str, Opinion]]
"""By persona and metric: the last word of each juror that has voted."""


@dataclass(slots=True)
class Sitting:
    rounds: list[list[Vote]] = field(default_factory=list)
    standing: dict[str, dict[str, Opinion]] = field(default_factory=dict)

    @property
    def votes(self) -> list[Vote]:
        return [vote for each in self.rounds for vote in each]

    def count(self, votes: list[Vote]) -> None:
        """A juror that fails in a later round keeps the vote that it gave."""
        self.rounds.append(votes)
        for vote in votes:
            if vote.error is None:
                held = self.standing.setdefault(vote.seat.persona.name, {})
                held |= {name: _after(held.get(name), it) for name, it in vote.opinions.items()}


def _after(before: Opinion | None, now: Opinion) -> Opinion:
    """A hard FAIL that had a real quote is withdrawn only on purpose, never by a slip."""
    if before is None or now.fails or (now.score > before.score and not now.alleges_a_fail):
        return now
    return replace(now, charges=[*now.charges, *(it for it in before.charges if it.is_a_fail)])


def deliberate(docket: Docket, model: Model) -> Sitting:
    procedure, sitting = docket.procedure, Sitting()
    with ThreadPoolExecutor(len(procedure.seats), thread_name_prefix="juror") as jurors:

        def poll(seats: Sequence[Seat], metrics: tuple[str, ...]) -> None:
            named = procedure.consensus == "debate"
            parts = docket.parts
            if sitting.rounds and not procedure.rubric.replies_only:
                parts = parts.about(_cited(sitting.standing, metrics))
            questions = [
                Question(metrics, parts, _shown(sitting.standing, seat, metrics, named=named))
                for seat in seats
            ]
            sitting.count(list(jurors.map(docket.vote, seats, repeat(model), questions)))

        poll(procedure.seats, procedure.metrics)
        voters = [seat for seat in procedure.seats if seat.persona.name in sitting.standing]
        for _ in range(FURTHER_ROUNDS[procedure.consensus] * (len(voters) >= procedure.quorum)):
            disputed = tuple(m for m in procedure.metrics if _is_disputed(sitting.standing, m))
            if not disputed or all(vote.error for vote in sitting.rounds[-1]):
                break
            poll(voters, disputed)
    return sitting


def _is_disputed(standing: Standing, metric: str) -> bool:
    opinions = [each[metric] for each in standing.values()]
    if all(each.fails for each in opinions):
        return False
    scores = [each.score for each in opinions]
    spread = round(max(scores) - min(scores), 6)
    return spread > _TOLERATED_SPREAD or any(each.fails for each in opinions)


def _cited(standing: Standing, metrics: Sequence[str]) -> set[int]:
    return {it.step for each in standing.values() for name in metrics for it in each[name].charges}


def _shown(standing: Standing, to: Seat, metrics: Sequence[str], *, named: bool) -> list[Any]:
    """Only charges whose quotes held, so that no juror can sway another with an invented one."""
    return [
        {
            "juror": "you" if persona == to.persona.name else persona if named else "another",
            **{metric: _summary(opinions[metric]) for metric in metrics},
        }
        for persona, opinions in standing.items()
    ]


def _summary(opinion: Opinion) -> dict[str, Any]:
    gravest = sorted(opinion.charges, key=lambda charge: not charge.is_a_fail)[:_SHOWN_CHARGES]
    findings = [
        {"step": it.step, "quote": it.quote[:_SHOWN_TEXT], "kind": it.kind} for it in gravest
    ]
    return {"score": opinion.score, "reason": opinion.reason[:_SHOWN_TEXT], "findings": findings}
