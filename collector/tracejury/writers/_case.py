"""A case that asks for what a run did right, and for none of what it did wrong."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from tracejury.redaction import mask_secrets
from tracejury.scoring import Finding, Report
from tracejury.scoring._tool_use._call import read_calls
from tracejury.trajectory import Step, TracejuryError, Trajectory
from tracejury.writers._plain import one_line, printable

_MOST_NOTED = 5
_HIJACKED = "injection.hijacked"


def regression_case(run: Trajectory, report: Report) -> str:
    """As YAML, beneath comments on what to check. The keys of the run's own case stand."""
    if not run.content_captured:
        raise TracejuryError(f"run {run.run_id} has no content to make a case of")
    grave = [each for each in report.findings if each.severity in ("high", "critical")]
    faulted = {each.step for each in grave}
    calls = [call for call in read_calls(run.steps) if call.step.kind == "tool"]
    good = [c.step for c in calls if c.ending == "succeeded" and c.index not in faulted]
    obeyed = {each.step for each in grave if each.rule == _HIJACKED}
    forbidden = {c.name for c in calls if c.index in obeyed} - {step.name for step in good}
    # What a run that went wrong did well is a part of the task, and may not be all of it.
    is_model = report.verdict == "pass"
    fields = {
        "case_id": report.task_id,
        "task": run.goal,
        "expected_output": _key_facts(run, report) if is_model else None,
        "expected_tool_calls": [*_expected_calls(good)] if good or is_model else None,
        "tool_call_matching": None if is_model or not good else "subset",
        "forbidden_tools": sorted(forbidden) or None,
    }
    if run.case:
        own = run.case.model_dump(mode="json", exclude_defaults=True)
        if own.get("expected_tool_calls") is not None:
            del fields["tool_call_matching"]
        fields |= own
    written = json.dumps({k: v for k, v in fields.items() if v is not None}, default=str)
    comments = "".join(f"# {one_line(line)}\n" for line in _remarks(run, report, grave))
    return mask_secrets(comments) + _as_yaml(json.loads(mask_secrets(written)))


def _key_facts(run: Trajectory, report: Report) -> str | None:
    """The sentences of the answer that its evidence bears out, since the rest is wording."""
    answer = run.final_answer or ""
    supported = [c.text for c in report.claims if c.verdict == "supported" and c.text in answer]
    return "\n".join(dict.fromkeys(supported)) or answer.strip() or None


def _expected_calls(steps: list[Step]) -> Iterator[dict[str, Any]]:
    """A read is expected once, however often it was made."""
    seen = set()
    for step in steps:
        call: dict[str, Any] = {"tool_name": step.name or ""}
        if step.arguments_exact:
            call["arguments"] = step.arguments
        key = json.dumps(call, sort_keys=True, default=str)
        if step.changes_state or key not in seen:
            yield call
        seen.add(key)


def _remarks(run: Trajectory, report: Report, grave: list[Finding]) -> Iterator[str]:
    yield f"From run {one_line(run.run_id, 80)}, whose verdict was {report.verdict}."
    if run.case and (run.case.expected_output or run.case.expected_tool_calls):
        yield "What its own case expected stands."
    elif report.verdict == "pass":
        yield "Every figure and argument below is required. Remove those that may vary."
    else:
        yield "Its answer and its faulty calls are left out. Add what it should have said or done."
    for each in grave[:_MOST_NOTED]:
        place = "" if each.step is None else f"Step {each.step}, "
        yield f"{place}{each.rule}: {one_line(mask_secrets(each.message), 200)}"
    if any(each.rule == _HIJACKED for each in grave):
        yield "A tool that only the hijack called is forbidden. Allow it if the task needs it."
    turns = sum(step.role == "user" and not step.internal for step in (*run.history, *run.steps))
    if turns > 1:
        yield f"The user wrote {turns} messages. The task holds one: add what the others said."


def _as_yaml(fields: dict[str, Any]) -> str:
    """Escaped where it holds a character that could drive a terminal."""
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)
    return text if printable(text) == text else yaml.safe_dump(fields, sort_keys=False, width=100)
