"""A span for each event, in its session's trace. No state is kept, so batching cannot matter."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tracejury.readers._agent_otlp._acts import Act, Agent
from tracejury.readers._agent_otlp._claude_code import CLAUDE_CODE
from tracejury.readers._agent_otlp._codex import CODEX
from tracejury.readers._agent_otlp._gemini import GEMINI
from tracejury.readers._fields import nanoseconds
from tracejury.readers._made_up import fail, present
from tracejury.readers._otlp_common import LATEST_NS
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._values import amount, count, label, sequence
from tracejury.trajectory import LogRecord, Span, TracejuryError
from tracejury.trajectory._echoes import DECISIONS, EVENTS, REFUSED, SPANS
from tracejury.trajectory._span import Origin, Telemetry

_BY_PREFIX = {"claude_code": CLAUDE_CODE, "codex": CODEX, "gemini_cli": GEMINI}
_BY_SERVICE = {"claude-code": CLAUDE_CODE, "gemini-cli": GEMINI}
# The rest of a resource may name the user, or hold the command line.
_RESOURCE_KEYS = (
    *(standard.SERVICE_NAME, standard.SERVICE_VERSION),
    *(standard.ENVIRONMENT, "deployment.environment"),
)
_LONGEST_ID = 128
_NS_PER_MS = 10**6


class _Session(NamedTuple):
    agent: Agent
    id: str
    trace_id: str


def with_sessions(telemetry: Iterable[Telemetry]) -> list[Telemetry]:
    """All of it, and the spans that are made from a coding agent's. Nothing given is changed."""
    found: list[Telemetry] = []
    for item in telemetry:
        if isinstance(item, LogRecord):
            found += _of_record(item)
            continue
        found.append(item)
        if item.name.startswith("claude_code."):
            found += _of_span(item, CLAUDE_CODE)
        elif item.attributes.get(standard.AGENT_NAME) == "gemini-cli":
            found += _of_span(item, GEMINI)
    return found


def _of_record(record: LogRecord) -> list[Telemetry]:
    given = record.attributes
    # One that has been read is marked: once masked, it would give its span another id.
    if ours.CODING_AGENT in given or not (record.event_name or "event.name" in given):
        return [record]
    agent, name = _event(record)
    if not (session := agent and _session(agent, record)):
        return [record]
    # In the session's trace, it is exported and deleted with the run.
    marked = given | {ours.CODING_AGENT: session.agent.name}
    kept = replace(record, trace_id=record.trace_id or session.trace_id, attributes=marked)
    if not (act := session.agent.read_event(name, given)):
        return [kept]
    span = _span(session, act, record, DECISIONS if act.is_decision else EVENTS)
    # The counter orders the events of one millisecond.
    time = _time(record)
    span.end_ns = min(time + (count(given, "event.sequence") or 0) % _NS_PER_MS, LATEST_NS - 1)
    span.start_ns = max(span.end_ns - int((amount(given, "duration_ms") or 0) * _NS_PER_MS), 0)
    span.span_id = _digest(name, time, given)[:16]
    if not time:
        span.attributes[ours.RUN_MADE_UP_TIMES] = True
    return [kept, span]


def _of_span(own: Span, agent: Agent) -> list[Telemetry]:
    if not ((session := _session(agent, own)) and (act := agent.read_span(own))):
        return []
    span = _span(session, act, own, SPANS)
    span.span_id = _digest(own.trace_id, own.span_id)[:16]
    span.parent_id = None if act.operation else _digest(own.trace_id, own.parent_id)[:16]
    # The span that holds a prompt lasts for the whole turn.
    is_a_message = act.operation == ours.OPERATION_RECEIVE_MESSAGE
    span.start_ns, span.end_ns = own.start_ns, own.start_ns if is_a_message else own.end_ns
    return [span]


def _event(record: LogRecord) -> tuple[Agent | None, str]:
    """Claude Code writes the whole name in the body, and only its end in `event.name`."""
    bare = label(record.attributes, "event.name") or record.event_name
    for whole in (bare, record.event_name, record.body):
        if isinstance(whole, str):
            prefix, _, name = whole[:_LONGEST_ID].partition(".")
            if name and prefix in _BY_PREFIX:
                return _BY_PREFIX[prefix], name
    return _BY_SERVICE.get(label(record.origin.resource, standard.SERVICE_NAME) or ""), bare


def _session(agent: Agent, item: Telemetry) -> _Session | None:
    """Claude Code can be told to leave out the session's id. Each prompt then stands alone."""
    keys = (standard.SESSION_ID, "conversation.id", standard.CONVERSATION_ID)
    given = label(item.attributes, *keys) or label(item.origin.resource, *keys)
    if not (given := given or label(item.attributes, "prompt.id")):
        return None
    trace_id = _digest("otlp", agent.name, given)[:32]
    return _Session(agent, given if len(given) <= _LONGEST_ID else trace_id, trace_id)


def _span(session: _Session, act: Act, source: Telemetry, scope: str) -> Span:
    resource = source.origin.resource
    attributes = {
        standard.OPERATION_NAME: act.operation,
        standard.AGENT_NAME: session.agent.name,
        standard.CONVERSATION_ID: session.id,
        standard.ERROR_TYPE: REFUSED if act.refused else None,
        ours.RUN_ID: f"otlp-{session.id}",
        ours.CODING_AGENT: session.agent.name,
        ours.CODING_WORKSPACE: _workspace(source),
    }
    span = Span(
        session.trace_id,
        "",
        name=f"{act.operation or 'outcome'} {act.name or ''}".strip(),
        attributes=present(attributes | act.attributes),
        origin=Origin(present({key: resource.get(key) for key in _RESOURCE_KEYS}), "", scope),
    )
    if act.error:
        fail(span, act.error)
    return span


def _workspace(source: Telemetry) -> str | None:
    opened = sequence(source.attributes.get("workspace.host_paths"))
    named = label(source.origin.resource, ours.CODING_WORKSPACE)
    return named or next((path for path in opened if isinstance(path, str)), None)


def _time(record: LogRecord) -> int:
    """Codex leaves the record's own time at zero."""
    with suppress(TracejuryError):
        if time := nanoseconds(label(record.attributes, "event.timestamp")):
            return time
    return record.time_ns or record.observed_ns


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
