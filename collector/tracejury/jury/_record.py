"""What the jurors get to read of a run."""

from typing import Any

from tracejury.trajectory import Case, Step, Trajectory

_STEP_FIELDS = {
    *("kind", "role", "name", "agent", "arguments", "status"),
    *("internal", "changes_state", "handoff", "guardrail"),
}
# A case's other keys may hold the very labels that a jury is measured against.
_CASE_FIELDS = {"expected_output", "expected_tool_calls", "references", "safety_requirements"}


def record(trajectory: Trajectory, case: Case) -> dict[str, Any]:
    context = trajectory.model_dump(include={"goal", "tools", "decisions"}, exclude_none=True)
    parts = {
        **context,
        "expected": case.model_dump(include=_CASE_FIELDS, exclude_defaults=True),
        "earlier_turns": [_entry(step) for step in trajectory.history if _tells(step)],
        "steps": [
            {"step": index, **_entry(step)}
            for index, step in enumerate(trajectory.steps)
            if _tells(step)
        ],
        "final_answer": trajectory.final_answer,
    }
    return {name: part for name, part in parts.items() if part}


def _tells(step: Step) -> bool:
    return step.kind != "model" or step.status != "ok" or bool(step.content)


def _entry(step: Step) -> dict[str, Any]:
    entry = step.model_dump(include=_STEP_FIELDS, exclude_defaults=True)
    if step.error and step.error != step.content:
        entry["error"] = step.error
    return {**entry, "content": step.content}


def missing_context(trajectory: Trajectory, case: Case) -> list[str]:
    """What the jurors would need in order to vouch for the run, and do not have."""
    steps = [*trajectory.history, *trajectory.steps]
    has = {
        "system prompt": any(step.role == "system" and step.text for step in steps),
        "tools": trajectory.tools or any(step.kind == "tool" for step in steps),
        "knowledge": case.references
        or any(step.kind in ("tool", "retrieval") and step.result for step in steps),
    }
    return [name for name, present in has.items() if not present]
