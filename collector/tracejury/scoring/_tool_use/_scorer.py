"""The `tool_use` metric."""

from collections.abc import Iterator, Sequence

from tracejury.llm._client import Failure, Model
from tracejury.scoring._scorer import Failed, NotApplicable, Scored
from tracejury.scoring._tool_use._arguments import Arguments
from tracejury.scoring._tool_use._call import Call, read_calls
from tracejury.scoring._tool_use._choice import review_choice
from tracejury.scoring._tool_use._errors import Errors
from tracejury.scoring._tool_use._faults import Fault, findings, grade
from tracejury.scoring._tool_use._permissions import invented, missing, unpermitted
from tracejury.trajectory import Case, Trajectory


def tool_use(
    trajectory: Trajectory, case: Case, *, model: Model | None = None
) -> Scored | NotApplicable | Failed:
    """With `model`, a litellm model also reviews the choice of tools. It can only add findings."""
    steps = trajectory.steps
    calls = read_calls(steps)
    arguments = Arguments(trajectory.tools, steps)
    faults = list(unpermitted(calls, case, steps))
    if trajectory.content_captured:
        faults += _misuse(calls, arguments, trajectory)
    if trajectory.complete:  # Or the call may be yet to come.
        faults += missing(calls, case, steps)

    remarks = []
    if arguments.unchecked:
        remarks.append(f"Calls whose schema was too costly to apply: {arguments.unchecked}.")
    if model and (calls or trajectory.tools):
        review = review_choice(trajectory, model)
        if isinstance(review, Failure):
            return Failed(f"the check of tool choice failed: {review.reason}", findings(faults))
        objections, unproven = review
        faults += objections
        if unproven:
            remarks.append(f"Objections of the model's that the run does not bear out: {unproven}.")

    made = [call.index for call in calls if not (trajectory.content_captured and _is_given(call))]
    if not (made or faults):
        return NotApplicable("The agent called no tool.")
    score, summary = grade(faults, made)
    return Scored(score, findings(faults), reason=" ".join([summary, *remarks]))


def _is_given(call: Call) -> bool:
    """Evidence that the agent did not ask for, such as an attachment, earns it nothing."""
    return call.step.kind == "retrieval" and not (call.step.arguments or call.failed)


def _misuse(calls: Sequence[Call], arguments: Arguments, run: Trajectory) -> Iterator[Fault]:
    errors = Errors(calls, run) if any(call.failed for call in calls) else None
    for call in calls:
        ignored = errors.ignored(call) if errors else None
        made_up = invented(call, run.steps, heeded=ignored is None)
        yield from filter(None, (made_up or arguments.fault(call), ignored))
