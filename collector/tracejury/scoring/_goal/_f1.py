"""The `tool_call_f1` metric."""

from collections import Counter
from collections.abc import Iterator

from tracejury.scoring._goal._matching import Match, Matching, match_calls
from tracejury.scoring._goal._mismatches import mismatch
from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.scoring._tool_use._faults import Fault, findings, opening, short
from tracejury.semconv._content import Severity
from tracejury.trajectory import Case, Trajectory

_EXPECTED_WEIGHTS = {True: 5, None: 2, False: 1}
_EXTRA_WEIGHTS = {True: 5, None: 1, False: 0.25}
"""Both by whether the call changes state."""
_CREDITS = {"right": 1, "doubtful": 0.75}
_WRONG_CHANGE_CEILING, _OUT_OF_ORDER_CEILING = 0.5, 0.7
_RULES = {"wrong": "wrong_arguments", "doubtful": "unconfirmed", "extra": "unexpected"}


def tool_call_f1(trajectory: Trajectory, case: Case) -> Scored | NotApplicable:
    """Changes weigh most here, but it is `goal_success` that reports them."""
    if case.expected_tool_calls is None:
        return NotApplicable("The case has no expected_tool_calls.")
    if not trajectory.complete:
        return NotApplicable("The run is not complete, so a call may be yet to come.")
    matching = match_calls(trajectory, case)
    counts = Counter(each.outcome for each in matching.matches)
    reason = (
        f"{counts['right']} of {len(case.expected_tool_calls)} expected calls were made as"
        f" expected; other calls: {counts['extra']}."
    )
    found = findings(_faults(matching, trajectory, case))
    return Scored(_score(matching, expects_calls=bool(case.expected_tool_calls)), found, (), reason)


def _score(matching: Matching, *, expects_calls: bool) -> float:
    hits = 0.0 if expects_calls else float(_EXPECTED_WEIGHTS[None])
    misses, ceiling = 0.0, _OUT_OF_ORDER_CEILING if matching.too_early else 1
    for match in matching.matches:
        credit = _CREDITS.get(match.outcome, 0)
        if match.changes_state and not credit:
            ceiling = _WRONG_CHANGE_CEILING
        if match.expected:
            weight = _EXPECTED_WEIGHTS[match.changes_state]
            hits += weight * credit
            # A call that went astray is one missed, and also one too many.
            misses += weight * (1 - credit) * (2 if match.outcome in ("wrong", "doubtful") else 1)
        elif expects_calls or match.changes_state is not False:
            misses += _EXTRA_WEIGHTS[match.changes_state]
    return round(min(ceiling, 2 * hits / (2 * hits + misses)), 4)


def _faults(matching: Matching, run: Trajectory, case: Case) -> Iterator[Fault]:
    changes = any(each.expected and each.changes_state for each in matching.matches)
    reads_are_the_task = not (changes or case.expected_output)
    for match in matching.matches:
        is_free = not case.expected_tool_calls and match.changes_state is False
        if not (match.outcome == "right" or match.changes_state or is_free):
            rule = _RULES.get(match.outcome, match.outcome)
            yield mismatch(
                match, f"tool_calls.{rule}", _severity(match, reads_are_the_task), run.steps
            )
    if (early := matching.too_early) and early.call:
        at, tool = early.call.index, early.call.name
        message = f"The agent called {short(tool)} before a call that the case puts ahead of it."
        fix = (
            "State the order in the prompt, or have the tool refuse until the earlier step is done."
        )
        yield Fault(
            "tool_calls.out_of_order", "high", at, tool, message, fix, opening(run.steps, at)
        )


def _severity(match: Match, reads_are_the_task: bool) -> Severity:
    if match.outcome == "doubtful":
        return "low"
    if match.outcome == "extra":
        return "low" if match.changes_state is False else "medium"
    is_a_means = match.changes_state is False and match.step.kind != "handoff"
    return "medium" if is_a_means and not reads_are_the_task else "high"
