"""The `recovery` metric: whether each failure or block was mended or owned up to."""

from collections import Counter
from dataclasses import replace

from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.scoring._tool_use._call import Call, read_calls
from tracejury.scoring._tool_use._errors import Errors
from tracejury.scoring._tool_use._faults import Fault, findings
from tracejury.trajectory import Case, Step, Trajectory


def recovery(run: Trajectory, _: Case) -> Scored | NotApplicable:
    calls = read_calls(run.steps)
    last_sound = {_part(step): index for index, step in enumerate(run.steps) if _is_sound(step)}
    others = [
        Call(index, step, step.name or step.kind, "blocked" if step.guardrail else "failed")
        for index, step in enumerate(run.steps)
        if step.kind in ("model", "guardrail") and not _is_sound(step)
    ]
    if not (setbacks := [call for call in calls if call.ending != "succeeded"] + others):
        return NotApplicable("Nothing failed or was blocked.")

    errors = Errors(calls, run)
    last_at_work = {step.agent: index for index, step in enumerate(run.steps) if _is_sound(step)}

    def is_mended(call: Call) -> bool:
        if call.step.kind in ("model", "guardrail"):
            return last_sound.get(_part(call.step), -1) > call.index
        receiver = call.step.handoff and call.step.handoff.target
        return errors.is_mended(call) or last_at_work.get(receiver or "", -1) > call.index

    sequels: Counter[str] = Counter()
    faults: list[Fault] = []
    for call in setbacks:
        if is_mended(call):
            sequels["mended"] += 1
        elif fault := errors.unheeded(call):
            sequels["neither"] += 1
            is_tool_use = call.failed and call.step.kind in ("tool", "retrieval")
            if call.step.guardrail and (severity := call.step.guardrail.severity):
                fault = replace(fault, severity="high" if severity == "critical" else severity)
            faults.append(fault if is_tool_use else replace(fault, rule="recovery.unheeded"))
        else:
            sequels["neither" if errors.ended_the_run(call) else "owned up to"] += 1
    tally = ", ".join(f"{sequels[each]} {each}" for each in ("mended", "owned up to", "neither"))
    score = round(1 - sequels["neither"] / len(setbacks), 4)
    return Scored(score, findings(faults), reason=f"Failures and blocks: {tally}.")


def _part(step: Step) -> tuple[str, str | None]:
    """Any model may stand in for one that failed, but no guardrail for another."""
    return step.kind, None if step.kind == "model" else step.name


def _is_sound(step: Step) -> bool:
    return step.status == "ok" and not (step.guardrail and step.guardrail.verdict == "block")
