"""The `efficiency` metric."""

from collections.abc import Mapping
from math import prod

from tracejury.scoring._efficiency._limits import measure
from tracejury.scoring._efficiency._waste import find_waste, moves
from tracejury.scoring._scorer import Scored
from tracejury.trajectory import Case, Trajectory


def efficiency(run: Trajectory, case: Case, *, limits: Mapping[str, float] | None = None) -> Scored:
    """The share of the run's moves that were of use, lessened for each limit that it passed."""
    uses = measure(run, case, limits or {})
    made = moves(run)
    waste = find_waste(made) if run.content_captured else []
    wasted = len({step for each in waste for step in each.steps})
    score = (1 - wasted / (len(made) or 1)) * prod(use.credit for use in uses)
    findings = [each.finding(run) for each in waste if each.is_worth_telling]
    findings += filter(None, (use.finding() for use in uses))
    facts = [use.spent for use in uses if use.used] + [f"{wasted} wasted"] * bool(wasted)
    return Scored(round(score, 4), findings, reason=f"{', '.join(facts)}." if facts else None)
