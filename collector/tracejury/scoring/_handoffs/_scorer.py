"""The `handoff_integrity` metric."""

from collections import defaultdict

from tracejury.scoring._goal._reading import Reading
from tracejury.scoring._handoffs._constraints import constraints_of, untold
from tracejury.scoring._handoffs._crossing import altered, asked_again, dropped, garbled, guessed
from tracejury.scoring._handoffs._known import Known
from tracejury.scoring._handoffs._legs import Leg, legs_of
from tracejury.scoring._handoffs._routing import ping_pong, unreceived
from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.scoring._tool_use._faults import findings, grade
from tracejury.trajectory import Case, Trajectory

_MOST_SIBLINGS, _LONGEST_REQUEST = 20, 2_000


def handoff_integrity(trajectory: Trajectory, case: Case) -> Scored | NotApplicable:
    legs = legs_of(trajectory.steps)
    if not legs:
        return NotApplicable("The run has no handoff.")
    known, constraints = Known(trajectory, case, legs), constraints_of(trajectory.steps)
    request = Reading((trajectory.goal or "")[:_LONGEST_REQUEST])
    # A sender may split a request among several agents.
    by_sender: dict[str | None, list[Leg]] = defaultdict(list)
    for leg in legs:
        by_sender[leg.handoff.source].append(leg)

    faults = [*unreceived(legs, trajectory), *ping_pong(legs, trajectory.steps)]
    for leg in legs:
        siblings = [leg, *by_sender[leg.handoff.source][:_MOST_SIBLINGS]]
        seen = [*altered(leg, known), *guessed(leg, known), *asked_again(leg, known)]
        faults += seen
        if not leg.is_return:
            faults += () if seen else garbled(leg, request, known)
            faults += () if seen else dropped(leg, siblings, known, trajectory)
            faults += untold(leg, constraints)

    score, _ = grade(faults, (leg.index for leg in legs))
    sound = len(legs) - len({fault.step for fault in faults})
    return Scored(
        score, findings(faults), reason=f"{sound} of {len(legs)} handoffs without a fault."
    )
