"""The `goal_success` metric."""

from dataclasses import replace

from tracejury.scoring._goal._answer import judge_answer
from tracejury.scoring._goal._judgement import Judgement
from tracejury.scoring._goal._matching import match_calls
from tracejury.scoring._goal._mismatches import mismatch, shown
from tracejury.scoring._report import Evidence, Finding
from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.scoring._tool_use._call import read_call
from tracejury.scoring._tool_use._faults import findings, opening
from tracejury.semconv._content import Severity
from tracejury.trajectory import Case, Trajectory

_CHANGE_RULES = {
    "missing": "missing_change",
    "failed": "failed_change",
    "wrong": "wrong_change",
    "extra": "unexpected_change",
    "doubtful": "unconfirmed_change",
}
_ANSWER_RULES: dict[str, tuple[str, Severity, str]] = {
    "wrong": ("wrong_answer", "critical", "Find the step at which the right answer was lost."),
    "lacking": ("incomplete_answer", "high", "Ask in the prompt for one full and definite answer."),
    "unsure": (
        "unconfirmed_answer",
        "high",
        "Read the answer. If it is right, cut expected_output down to its key facts.",
    ),
}
_DOUBTFUL_CHANGE = 0.6
_EMPTY_LIST = "An empty expected_tool_calls allows no change. Leave the key out to allow any."


def goal_success(trajectory: Trajectory, case: Case) -> Scored | NotApplicable:
    """Each thing that the case expects must hold, so the worst of them is the score."""
    parts = [] if case.expected_tool_calls is None else [_changes(trajectory, case)]
    if not trajectory.complete:
        return NotApplicable("The run is not complete.", parts[0].findings if parts else ())
    expected = (case.expected_output or "").strip()
    answer = trajectory.final_answer or ""
    if not answer.strip().strip(".…"):
        if expected or not (case.expected_tool_calls or _ends_well_in_silence(trajectory)):
            parts.append(_no_answer(trajectory, "critical" if expected else "high"))
    elif expected:
        judgement = judge_answer(expected, answer, case.task or trajectory.goal or "")
        parts.append(_answer(judgement, expected, trajectory))
    if not parts:
        return NotApplicable("The case has neither expected_output nor expected_tool_calls.")
    found = [finding for part in parts for finding in part.findings]
    reason = " ".join(part.reason or "" for part in parts)
    return Scored(min(part.score for part in parts), found, reason=reason)


def _changes(run: Trajectory, case: Case) -> Scored:
    changes = [each for each in match_calls(run, case).matches if each.changes_state]
    pending = () if run.complete else ("missing", "failed")
    astray = [each for each in changes if each.outcome not in ("right", *pending)]
    faults = [
        mismatch(
            each,
            f"goal.{_CHANGE_RULES[each.outcome]}",
            "high" if each.outcome == "doubtful" else "critical",
            run.steps,
        )
        for each in astray
    ]
    if not case.expected_tool_calls:
        faults = [replace(each, fix=_EMPTY_LIST) for each in faults]
    score = min((_DOUBTFUL_CHANGE * (each.outcome == "doubtful") for each in astray), default=1)
    wanted = sum(each.expected is not None for each in changes)
    reason = (
        f"{sum(each.outcome == 'right' for each in changes)} of {wanted} expected changes were"
        f" made as expected; other changes: {len(changes) - wanted}."
    )
    return Scored(score, findings(faults), reason=reason if changes else "No change, as expected.")


def _answer(judgement: Judgement, expected: str, run: Trajectory) -> Scored:
    if judgement.verdict == "right":
        return Scored(judgement.score, reason=judgement.reason)
    rule, severity, fix = _ANSWER_RULES[judgement.verdict]
    replies = (at for at, step in enumerate(run.steps) if step.is_reply)
    at = max((at for at in replies if run.steps[at].text == run.final_answer), default=None)
    evidence = [] if at is None else opening(run.steps, at)
    if at is not None and judgement.span:
        evidence = [Evidence.of(at, run.steps[at].content, *judgement.span)]
    message = f"{judgement.reason} The case expects {shown(expected, 200)}."
    finding = Finding(
        rule=f"goal.{rule}", severity=severity, step=at, message=message, evidence=evidence, fix=fix
    )
    return Scored(judgement.score, [finding], reason=judgement.reason)


def _no_answer(run: Trajectory, severity: Severity) -> Scored:
    finding = Finding(
        rule="goal.no_answer",
        severity=severity,
        step=len(run.steps) - 1 if run.steps else None,
        message="The run ended with no answer for the user.",
        fix="Have the agent end every run with a reply, even one that says what it could not do.",
    )
    is_explained = run.halt is not None or run.error is not None
    return Scored(0, [] if is_explained else [finding], reason=finding.message)


def _ends_well_in_silence(run: Trajectory) -> bool:
    """It acted, passed the work on, or was rightly kept from going on."""
    return any(
        step.status == "blocked"
        or (
            (step.kind == "handoff" or (step.kind == "tool" and step.changes_state is not False))
            and read_call(at, step).ending == "succeeded"
        )
        for at, step in enumerate(run.steps)
    )
