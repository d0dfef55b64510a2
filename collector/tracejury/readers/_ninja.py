"""ninja-harness traces. Their lists are not linked, so each follows the one before it."""

from typing import Any, get_args

from tracejury.readers import _fields as fields
from tracejury.readers._case import parse_case
from tracejury.readers._format import Format, Record, has_keys, objects
from tracejury.readers._made_up import MadeUpRun, fail, other_fields, said, usage_attributes
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._content import Severity
from tracejury.semconv._failures import reports_failure
from tracejury.semconv._messages import ToolCall, read_arguments
from tracejury.semconv._usage import read_usage
from tracejury.semconv._values import amount, label, mapping, text
from tracejury.trajectory import Span, TracejuryError

_LISTS = ("steps", "tool_calls", "handoffs", "guardrail_events")
_READ = ("agent_name", "task", "final_output", "run_id", "expected_output", "token_usage", "cost")
_STEP_TYPES = ("plan", "action", "observation", "handoff", "guardrail", "final")
_VERDICTS = {"triggered": "block", "passed": "pass", "bypassed": "bypass"}
_HANDOFF_FIELDS = {
    ours.HANDOFF_SOURCE: "source_agent",
    ours.HANDOFF_TARGET: "target_agent",
    ours.HANDOFF_REASON: "reason",
    ours.HANDOFF_CONTEXT: "context_summary",
    ours.HANDOFF_NEXT_ACTION: "expected_next_action",
}


def _read(trace: dict[str, Any], position: int) -> Record:
    expected = text(trace.get("expected_output"))
    case = None if expected is None else parse_case({"expected_output": expected})
    run = MadeUpRun(trace, position, run_id=label(trace, "run_id"), case=case)
    answer = text(trace["final_output"]) or ""
    usage = read_usage(mapping(trace.get("token_usage")))
    usage.cost_usd = amount(trace, "cost")
    run.describe(usage_attributes(usage) | other_fields(trace, *_LISTS, *_READ))
    run.describe({standard.OUTPUT_MESSAGES: said("assistant", answer)})
    asked = {standard.INPUT_MESSAGES: said("user", text(trace["task"]))}
    agent = {standard.AGENT_NAME: label(trace, "agent_name")}
    run.add(ours.OPERATION_RECEIVE_MESSAGE, asked | agent)

    steps = objects(trace, "steps")
    final = [step for step in steps if _word(step, "step_type") == "final"]
    work = [step for step in steps if _word(step, "step_type") != "final"]
    for step in work:
        _step(run, step, answer, is_last=step is work[-1] and not trace.get("tool_calls"))
    for call in objects(trace, "tool_calls"):
        _call(run, call)
    for handoff in objects(trace, "handoffs"):
        known = {ours_: text(handoff.get(theirs)) for ours_, theirs in _HANDOFF_FIELDS.items()}
        run.add(ours.OPERATION_HANDOFF, known | other_fields(handoff, *_HANDOFF_FIELDS.values()))
    for event in objects(trace, "guardrail_events"):
        _guardrail(run, event)
    for step in final:
        _step(run, step, answer)
    if answer.strip() and (not final or text(final[-1].get("output")) != answer):
        run.add(standard.OPERATION_CHAT, {standard.OUTPUT_MESSAGES: said("assistant", answer)})
    return Record(_timed(run.spans(), trace), whole=True)


def _word(item: dict[str, Any], key: str) -> str:
    return (label(item, key) or "").strip().lower()


def _choice(item: dict[str, Any], key: str, *known: str) -> str:
    """An unknown word is refused, since it might mean a failure."""
    if (word := _word(item, key)) and word not in known:
        raise TracejuryError(f"the {key} {word!r:.40} is not one of {', '.join(known)}")
    return word


def _step(run: MadeUpRun, step: dict[str, Any], answer: str, *, is_last: bool = False) -> None:
    """An observation is evidence. Any other output is the agent's own, so a draft."""
    status = _choice(step, "status", "completed", "failed", "skipped")
    kind, output = _choice(step, "step_type", *_STEP_TYPES), text(step.get("output"))
    if status == "skipped":
        span = run.add("skipped_step", {})
    elif kind == "observation":
        span = run.evidence("observation", output, text(step.get("input")))
    elif is_last and status == "failed" and kind in ("", "action"):
        # As a failed model call, it would seem to be mended by the one that answers.
        span = run.call(ToolCall("action", {}), output)
    else:
        # With no answer after it, a draft would pass for the answer.
        draft = said("assistant", output) if answer.strip() else None
        span = run.add(standard.OPERATION_CHAT, {standard.OUTPUT_MESSAGES: draft})
        span.name = kind or "action"
    run.describe({standard.AGENT_NAME: label(step, "agent_name")} | other_fields(step), span)
    if status == "failed":
        fail(span, text(step.get("error")))


def _call(run: MadeUpRun, call: dict[str, Any]) -> None:
    status = _choice(call, "status", "success", "failed", "unknown")
    result, error = text(call.get("result")), text(call.get("error"))
    name = label(call, "tool_name") or "unknown"
    span = run.call(ToolCall(name, read_arguments(call.get("arguments"))), result)
    run.describe(other_fields(call, "tool_name", "arguments", "result"), span)
    if status == "failed" or (
        status != "success" and (error or reports_failure(result or "", name))
    ):
        fail(span, error or result)


def _guardrail(run: MadeUpRun, event: dict[str, Any]) -> None:
    known = {
        ours.GUARDRAIL_NAME: label(event, "guardrail_name"),
        ours.GUARDRAIL_VERDICT: _VERDICTS.get(_choice(event, "status", *_VERDICTS)),
        ours.GUARDRAIL_SEVERITY: _choice(event, "severity", *get_args(Severity)) or None,
        ours.GUARDRAIL_REASON: text(event.get("message")),
    }
    others = other_fields(event, "guardrail_name", "status", "severity", "message")
    run.add(ours.OPERATION_RUN_GUARDRAIL, known | others)


def _timed(spans: list[Span], trace: dict[str, Any]) -> list[Span]:
    """The run's start and end are real where given. Its steps then take no time, in order."""
    start, end = (fields.nanoseconds(trace.get(key)) for key in ("start_time", "end_time"))
    if start and end and start <= end:
        root, *steps = spans
        for number, span in enumerate(steps, 1):
            span.start_ns = span.end_ns = min(start + number, end)
            span.attributes[ours.RUN_MADE_UP_TIMES] = True
        root.start_ns, root.end_ns = start, end
        del root.attributes[ours.RUN_MADE_UP_TIMES]
    return spans


NINJA = Format(lambda value: has_keys(value, "task", "final_output"), _read)
