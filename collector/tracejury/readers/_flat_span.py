"""One span or log record as a plain object, as SDKs, console exporters and CloudWatch write it."""

from typing import Any

from opentelemetry.proto.trace.v1 import trace_pb2

from tracejury.readers import _fields as fields
from tracejury.readers._format import objects
from tracejury.readers._made_up import TICK_NS
from tracejury.readers._otlp_json_fields import attributes as otlp_attributes
from tracejury.semconv import attributes as ours
from tracejury.semconv._content import Event
from tracejury.semconv._values import Attributes, count, first, label, mapping, structure
from tracejury.trajectory import LogRecord, Span, TracejuryError
from tracejury.trajectory._span import Link, Origin, Telemetry

_TRACE_KEYS = ("trace_id", "traceId")
_SPAN_KEYS = ("span_id", "spanId")
_PARENT_KEYS = ("parent_span_id", "parentSpanId", "parent_id", "parentId")
_START_KEYS = ("start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano")
_END_KEYS = ("end_time", "endTime", "end_time_unix_nano", "endTimeUnixNano")
_TIME_KEYS = ("timestamp", "time", "time_unix_nano", "timeUnixNano")
_OBSERVED_KEYS = ("observed_timestamp", "observed_time_unix_nano", "observedTimeUnixNano")
_PARENT_IS_LOCAL = trace_pb2.SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK
_PARENT_IS_REMOTE = _PARENT_IS_LOCAL | trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK


def has_ids(item: Any) -> bool:
    return isinstance(item, dict) and any(key in _context(item) for key in _SPAN_KEYS)


def is_flat(item: Any) -> bool:
    return has_ids(item) and ("name" in item or "body" in item)


def read_flat(item: dict[str, Any], number: int) -> Telemetry:
    if "body" in item and first(item, "name", *_START_KEYS) is None:
        return _log(item)
    trace_id, span_id = _ids(item)
    if not (trace_id and span_id):
        raise TracejuryError("a span must have a trace id and a span id")
    span = read_without_ids(item)
    span.trace_id, span.span_id = trace_id, span_id
    parent = item.get("parent")
    holder = parent if isinstance(parent, dict) else {"span_id": parent}
    span.parent_id = fields.span_id(first(item, *_PARENT_KEYS) or first(holder, *_SPAN_KEYS))
    if span.parent_id and isinstance(remote := holder.get("is_remote"), bool):
        span.flags = _PARENT_IS_REMOTE if remote else _PARENT_IS_LOCAL
    if not span.start_ns:
        span.start_ns = span.end_ns = number * TICK_NS
        span.attributes[ours.RUN_MADE_UP_TIMES] = True
    return span


def read_without_ids(item: dict[str, Any]) -> Span:
    start = fields.nanoseconds(first(item, *_START_KEYS)) or 0
    status = item.get("status")
    if not isinstance(status, dict):
        status = {"code": first(item, "status", "status_code")}
    links = ((_ids(link), link) for link in objects(item, "links"))
    return Span(
        "",
        "",
        name=label(item, "name") or "",
        start_ns=start,
        end_ns=fields.nanoseconds(first(item, *_END_KEYS)) or start,
        attributes=_attributes(item),
        status_code=fields.status_code(first(status, "code", "status_code")),
        status_message=label({**item, **status}, "message", "description", "status_message") or "",
        events=[_event(each) for key in ("events", "span_events") for each in objects(item, key)],
        links=[Link(t, s, _attributes(link)) for (t, s), link in links if t and s],
        origin=_origin(item),
        kind=fields.span_kind(item.get("kind")),
        flags=(count(item, "flags") or 0) % 2**32,
    )


def _context(item: Attributes) -> Attributes:
    context = item.get("context")
    return context if isinstance(context, dict) else item


def _ids(item: Attributes) -> tuple[str | None, str | None]:
    context = _context(item)
    return fields.trace_id(first(context, *_TRACE_KEYS)), fields.span_id(
        first(context, *_SPAN_KEYS)
    )


def _attributes(holder: Attributes) -> dict[str, Any]:
    value = structure(holder.get("attributes"))
    if isinstance(value, list):
        return otlp_attributes({"attributes": value})
    if not isinstance(value, dict | None):
        raise TracejuryError('"attributes" must be an object')
    return dict(value or {})


def _origin(item: Attributes) -> Origin:
    resource = mapping(item.get("resource"))
    scope = mapping(first(item, "scope", "instrumentation_scope", "instrumentationScope"))
    return Origin(
        _attributes(resource) if "attributes" in resource else dict(resource),
        label(resource, "schema_url", "schemaUrl") or "",
        label(scope, "name") or "",
        label(scope, "version") or "",
    )


def _event(item: dict[str, Any]) -> Event:
    """An event that began as a log record has a body, whose fields join its attributes."""
    body = structure(item.get("body"))
    said = body if isinstance(body, dict) else {} if body is None else {"content": item["body"]}
    time = fields.nanoseconds(first(item, *_TIME_KEYS)) or 0
    return Event(label(item, "name", "event_name") or "", time, _attributes(item) | said)


def _log(item: dict[str, Any]) -> LogRecord:
    trace_id, span_id = _ids(item)
    return LogRecord(
        trace_id,
        span_id,
        event_name=label(item, "event_name", "eventName") or "",
        time_ns=fields.nanoseconds(first(item, *_TIME_KEYS)) or 0,
        observed_ns=fields.nanoseconds(first(item, *_OBSERVED_KEYS)) or 0,
        body=item["body"],
        attributes=_attributes(item),
        origin=_origin(item),
        severity_number=min(count(item, "severity_number", "severityNumber") or 0, 24),
        severity_text=label(item, "severity_text", "severityText") or "",
    )
