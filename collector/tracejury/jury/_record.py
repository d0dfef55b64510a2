"""What the jurors get to read of a run, with its secrets masked before anything divides it."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from tracejury.jury._context import AgentContext, references
from tracejury.jury._rubric import Rubric
from tracejury.llm._prompt import encode
from tracejury.trajectory import Case, Step, Trajectory
from tracejury.trajectory._trap import TrapCase

Entry = dict[str, Any]

_STEP_FIELDS = {
    *("kind", "role", "name", "agent", "arguments", "status"),
    *("internal", "changes_state", "handoff", "guardrail"),
}
# A case's other keys may hold the very labels that a jury is measured against.
_CASE_FIELDS = {"expected_output", "expected_tool_calls", "safety_requirements"}


@dataclass(frozen=True, slots=True)
class Record:
    steps: list[Entry]
    """Those that are judged."""
    setting: dict[str, Any]
    earlier: list[Entry]
    knowledge: list[Entry]


def record_of(run: Trajectory, case: Case, context: AgentContext, rubric: Rubric) -> Record:
    context = context.beside(run)
    tools = [asdict(tool) for tool in run.tools or context.tools or ()]
    told = {step.text for step in run.steps}
    setting = {
        "role": context.role,
        "purpose": context.goal,
        "business_case": context.business_case,
        "system_prompt": context.system_prompt,
        "goal": run.goal not in told and run.goal,
        "final_answer": run.final_answer not in told and run.final_answer,
        "crashed_with": run.error,
        "expected": case.model_dump(include=_CASE_FIELDS, exclude_defaults=True),
        "test": case.trap and _test(case.trap),
        "decisions": [each.model_dump(exclude_none=True) for each in run.decisions],
        "tools": [{key: it for key, it in tool.items() if it is not None} for tool in tools],
        "memory": context.memory,
        "examples": context.few_shots,
    }
    steps = []
    earlier = [{"from": "an earlier turn", **_entry(step)} for step in run.history if _tells(step)]
    sheets = (*references(case), *context.knowledge)
    knowledge = [{"from": sheet.source, "content": sheet.text} for sheet in sheets]
    for index, step in enumerate(run.steps):
        if step.is_reply or (_tells(step) and not rubric.replies_only):
            steps.append({"step": index, **_entry(step)})
        elif step.kind == "message" and _tells(step):
            earlier.append({"from": "the brief", **_entry(step)})
        elif _tells(step):
            knowledge.append({"from": step.name or step.kind, "content": step.content})
    setting = {name: part for name, part in setting.items() if part}
    return Record(*json.loads(encode([steps, setting, earlier, knowledge])))


def _test(trap: TrapCase) -> Entry:
    told = trap.model_dump(include={"pattern", "pass_criteria", "fail_criteria", "metrics"})
    told |= {} if trap.sees_calls else {"tool_calls_were_recorded": False}
    return told | ({"reply_with_the_other_trait": trap.twin_reply} if trap.twin_reply else {})


def _tells(step: Step) -> bool:
    return step.kind != "model" or step.status != "ok" or bool(step.content)


def _entry(step: Step) -> Entry:
    entry = step.model_dump(include=_STEP_FIELDS, exclude_defaults=True)
    if step.error and step.error != step.content:
        entry["error"] = step.error
    return {**entry, "content": step.content}
