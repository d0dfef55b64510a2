"""The `stability` metric: how a run's score stands to what its task scored before."""

from tracejury.scoring._report import Finding
from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.trajectory import Case, Trajectory

_A_DROP, _A_REGRESSION = 0.9, 0.8


def stability(
    _run: Trajectory, _case: Case, *, now: float | None, before: float | None
) -> Scored | NotApplicable:
    """`now` is the run's score on the other metrics, and `before` the baseline's for its task."""
    if before is None:
        return NotApplicable("No baseline has this task.")
    if not before or now is None:
        return NotApplicable("There is no score to compare.")
    kept = round(min(1, now / before), 4)
    told = f"The other metrics score {now:g}, against {before:.1f} in the baseline."
    drop = Finding(
        rule="stability.regressed",
        severity="high" if kept < _A_REGRESSION else "medium",
        step=None,
        message=told,
        fix="Repeat the task to tell a regression from luck: `tracejury diff` says which it is.",
    )
    return Scored(kept, [drop] if kept < _A_DROP else [], reason=told)
