"""Spans in, trajectories out."""

from collections.abc import Iterable
from itertools import chain, islice

from pydantic import ValidationError

from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._operation import Kind
from tracejury.semconv._values import json_object, label, structure
from tracejury.trajectory._case import Case
from tracejury.trajectory._conversation import add_histories
from tracejury.trajectory._effects import with_effects
from tracejury.trajectory._exported import allow_for_export
from tracejury.trajectory._fragments import join_fragments
from tracejury.trajectory._grouping import Run
from tracejury.trajectory._keys import first_fault
from tracejury.trajectory._model import Decision, Step, Trajectory
from tracejury.trajectory._outcome import error_of_run
from tracejury.trajectory._runs import runs_by_structure
from tracejury.trajectory._span import Span, Telemetry
from tracejury.trajectory._steps import StepWalk
from tracejury.trajectory._tidying import tidy
from tracejury.trajectory._tree import Node, walk
from tracejury.trajectory._usage import total_usage

_MOST_GAPS_LISTED = 10
_MOST_ANCESTORS = 16


def rebuild(
    telemetry: Iterable[Telemetry], *, settled: bool = True, history: bool = True
) -> list[Trajectory]:
    """The runs that spans and logs hold, earliest first. Traces with no agent activity give none.

    Pass `settled=False` while more spans may arrive: a run is then complete only if its spans
    prove it. With `history`, each run is given the earlier runs of its conversation.
    """
    runs = join_fragments(runs_by_structure(telemetry))
    trajectories = [_trajectory(run, settled) for run in runs]
    if history:
        add_histories(trajectories)
    return trajectories


def _trajectory(run: Run, settled: bool) -> Trajectory:
    tidy(run.roots)
    nodes = list(walk(run.roots))
    head = (run.agent or run.roots[0]).span
    made_up_times = head.attributes.get(ours.RUN_MADE_UP_TIMES) is True
    walked = StepWalk(run.roots, made_up_times=made_up_times)
    error = error_of_run(run.agent) if run.agent else _error_of_last_call(walked.steps)
    open_calls = walked.calls.unanswered()
    if run.agent:
        ended_well = not (error or walked.refusals)
        open_calls = _perhaps_run(open_calls, walked.steps, nodes) if ended_well else []
    steps = _steps(walked, open_calls)
    decisions = _decisions(walked, steps)
    stopped = error is not None or any(d.outcome == "halt" and not d.observed for d in decisions)
    gaps = _gaps(run, walked, nodes, open_calls, settled)
    case = _case(head, gaps)
    trajectory = Trajectory(
        run_id=_run_id(run, head),
        goal=next((step.text for step in steps if step.role == "user" and not step.internal), None),
        final_answer=None if stopped else _final_answer(steps),
        complete=not gaps,
        gaps=gaps,
        content_captured=_content_captured(walked, steps),
        error=error,
        usage=total_usage(steps, run.roots),
        steps=steps,
        history=walked.dialogue.history,
        decisions=decisions,
        tools=walked.tools.listed(),
        case=case,
        trace_ids=list(dict.fromkeys(node.span.trace_id for node in nodes)),
        root_span=(head.trace_id, head.span_id),
        start_ns=min(node.span.start_ns for node in nodes),
        end_ns=max(node.span.end_ns for node in nodes),
        made_up_times=made_up_times,
    )
    if not trajectory.content_captured:
        trajectory.capture_hint = _capture_hint(nodes)
    _label(trajectory, head, nodes)
    return with_effects(trajectory, trajectory.case)


def _run_id(run: Run, head: Span) -> str:
    first = run.roots[0].span
    by_trace = f"{first.trace_id}-{head.span_id}" if run.shares_trace else first.trace_id
    return label(head.attributes, ours.RUN_ID) or by_trace


def _error_of_last_call(steps: list[Step]) -> str | None:
    return steps[-1].error if steps and steps[-1].kind == "model" else None


def _perhaps_run(unanswered: list[Step], steps: list[Step], nodes: list[Node]) -> list[Step]:
    """Where tools are traced, an agent's end proves that a call with no span was never run."""
    for node in nodes:
        if node.kind is Kind.TOOL or (node.is_agent and node.dialect and node.dialect.traces_tools):
            return []
    answer = structure(next((s.text for s in reversed(steps) if s.role == "assistant"), None))
    # A model may give its answer as the arguments of a call.
    return [
        step
        for step in unanswered
        if answer is None or answer not in (step.arguments, *step.arguments.values())
    ]


def _steps(walked: StepWalk, open_calls: list[Step]) -> list[Step]:
    never_run = {*map(id, walked.calls.unanswered())}.difference(map(id, open_calls))
    left_out = walked.replaced | never_run
    steps = [step for step in walked.steps if id(step) not in left_out]
    declared = {step.name: step.changes_state for step in steps if step.changes_state is not None}
    for step in (*steps, *walked.dialogue.history):
        if step.kind == "tool" and step.span_id is None:
            step.changes_state = declared.get(step.name)
            walked.classify(step)
    return steps


def _decisions(walked: StepWalk, steps: list[Step]) -> list[Decision]:
    """Each refusal at its step. A halt counts once, though every span that it ends repeats it."""
    index = {id(step): position for position, step in enumerate(steps)}
    for decision, step in walked.refusals:
        decision.step = index.get(id(step))
    decisions = [decision for decision, _ in walked.refusals]
    halts = [each for each in decisions if each.outcome == "halt"]
    halts.sort(key=lambda halt: (halt.observed, halt.step is None))
    return [each for each in decisions if each.outcome == "deny"] + halts[:1]


def _final_answer(steps: list[Step]) -> str | None:
    replies = [step for step in steps if step.role == "assistant"]
    if replies and all(reply.internal for reply in replies) and replies[-1] is steps[-1]:
        replies[-1].internal = False  # Nobody else spoke, so the agent that took over answered.
    return next((reply.text for reply in reversed(replies) if not reply.internal), None)


def _gaps(
    run: Run, walked: StepWalk, nodes: list[Node], open_calls: list[Step], settled: bool
) -> list[str]:
    gaps = list(run.gaps)
    if run.may_grow and not settled:
        gaps.append("its outermost span has not arrived yet")
    else:
        gaps += [f"the call to {step.name} has no result" for step in open_calls]
        answered = bool(walked.steps) and walked.steps[-1].role == "assistant"
        if not run.agent and len(run.lost_parents) > (run.fragments if answered else 0):
            gaps.append("its outermost span never arrived")
    for node in nodes:
        span = node.span
        if gap := label(span.attributes, ours.RUN_GAP):
            gaps.append(gap)
        dropped = span.dropped_attributes + span.dropped_events
        if dropped and node.operation and not node.survives_drops():
            gaps.append(
                f"the exporter dropped {dropped} attributes or events of span {span.span_id}"
            )
    gaps = list(dict.fromkeys(gaps))
    if (more := len(gaps) - _MOST_GAPS_LISTED) > 0:
        gaps[_MOST_GAPS_LISTED:] = [f"and {more} more"]
    return gaps


def _content_captured(walked: StepWalk, steps: list[Step]) -> bool:
    if walked.hides_messages:
        return False
    if any(step.status == "ok" and step.result is None for step in walked.lacks_tool_content):
        return False
    if any(step.kind == "model" and step.status == "ok" for step in steps):
        return any(step.kind == "message" for step in steps)
    return True


def _capture_hint(nodes: list[Node]) -> str | None:
    calls = (node for node in nodes if node.kind in (Kind.MODEL, Kind.TOOL))
    return next((call.dialect.capture_hint for call in calls if call.dialect), None)


def _case(head: Span, gaps: list[str]) -> Case | None:
    """One that cannot be read is a gap: without its expectations the run might pass."""
    if (given := head.attributes.get(ours.RUN_CASE)) is None:
        return None
    try:
        return Case.model_validate(json_object(given))
    except ValidationError as error:
        gaps.append(f"its case cannot be read ({first_fault(error)})")
        return None


def _label(trajectory: Trajectory, head: Span, nodes: list[Node]) -> None:
    """Say whose run it is."""
    resource = head.origin.resource
    operations = [node.operation for node in nodes if node.operation]
    around = [node.span for node in (*nodes, *islice(nodes[0].ancestors(), _MOST_ANCESTORS))]
    agents = (each.name if each.kind is Kind.AGENT else each.agent for each in operations)
    trajectory.service = label(resource, standard.SERVICE_NAME)
    trajectory.agent = next(filter(None, agents), trajectory.service)
    trajectory.agent_version = label(resource, standard.SERVICE_VERSION)
    trajectory.environment = label(resource, standard.ENVIRONMENT, "deployment.environment")
    conversations = chain(
        (each.conversation_id for each in operations),
        (label(span.attributes, standard.CONVERSATION_ID, standard.SESSION_ID) for span in around),
    )
    trajectory.conversation_id = next(filter(None, conversations), None)
    trajectory.user_id = _first_label(around, standard.USER_ID)
    trajectory.coding_agent = _first_label(around, ours.CODING_AGENT)
    if trajectory.coding_agent:
        trajectory.workspace = _first_label(around, ours.CODING_WORKSPACE)
        # Some sources count tokens but keep no messages, and the calls are what is screened.
        calls = (step for step in trajectory.steps if step.kind == "tool")
        trajectory.content_captured |= any(call.arguments_exact for call in calls)
        allow_for_export(trajectory, nodes)


def _first_label(spans: list[Span], key: str) -> str | None:
    return next(filter(None, (label(span.attributes, key) for span in spans)), None)
