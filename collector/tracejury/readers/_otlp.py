"""OTLP's protobuf messages to spans and back."""

import base64
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1 import trace_pb2

from tracejury.readers._otlp_common import (
    check_times,
    decode_attributes,
    encode_attributes,
    encode_origin,
    gather,
    message_groups,
)
from tracejury.readers._otlp_limits import UNLIMITED, Allowance, Counted
from tracejury.semconv._content import Event
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Link, Origin, Span

_ID_KEYS = ("traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id")
_HOLDER_KEYS = (
    *("resourceSpans", "scopeSpans", "spans", "links", "resourceLogs", "scopeLogs", "logRecords"),
    *("resource_spans", "scope_spans", "resource_logs", "scope_logs", "log_records"),
)
_NO_TRACE, _NO_SPAN = bytes(16), bytes(8)


def to_json(request: Message) -> dict[str, Any]:
    document = json_format.MessageToDict(request, use_integers_for_enums=True)
    holders = [document]
    while holders:
        holder = holders.pop()
        for key in holder.keys() & _ID_KEYS:
            holder[key] = base64.b64decode(holder[key]).hex()
        holders += (child for key in _HOLDER_KEYS for child in holder.get(key, ()))
    return document


def decode_spans(
    request: ExportTraceServiceRequest, allowance: Allowance = UNLIMITED
) -> tuple[list[Span], list[str]]:
    """The request's spans, and a reason for each one that cannot be kept."""
    groups = message_groups(request.resource_spans, "scope_spans", "spans", allowance)
    return gather(groups, decode_span, "span", attrgetter("name"), allowance)


def span_ids(trace: bytes, span: bytes, parent: bytes) -> tuple[str, str, str | None]:
    if len(trace) != 16 or trace == _NO_TRACE:
        raise TracejuryError("its trace id must be 32 hex digits, not all zero")
    if len(span) != 8 or span == _NO_SPAN:
        raise TracejuryError("its span id must be 16 hex digits, not all zero")
    if len(parent) not in (0, 8):
        raise TracejuryError("its parent's id must be 16 hex digits")
    return trace.hex(), span.hex(), parent.hex() if parent and parent != _NO_SPAN else None


def decode_span(span: trace_pb2.Span, origin: Origin, allowance: Allowance) -> Span:
    trace_id, span_id, parent_id = span_ids(span.trace_id, span.span_id, span.parent_span_id)
    start, end = span.start_time_unix_nano, span.end_time_unix_nano
    check_times(start, end)
    status, events, links = span.status, span.events, span.links
    if events or links:
        allowance.take(Counted.EVENTS, len(events) + len(links))
    return Span(
        trace_id,
        span_id,
        parent_id,
        span.name,
        start,
        end,
        decode_attributes(span.attributes, allowance),
        status.code,
        status.message,
        [_decode_event(event, allowance) for event in events] if events else [],
        [_decode_link(link, allowance) for link in links] if links else [],
        origin,
        span.kind,
        span.flags,
        span.trace_state,
        span.dropped_attributes_count,
        span.dropped_events_count,
        span.dropped_links_count,
    )


def _decode_event(event: trace_pb2.Span.Event, allowance: Allowance) -> Event:
    attributes = decode_attributes(event.attributes, allowance)
    return Event(event.name, event.time_unix_nano, attributes, event.dropped_attributes_count)


def _decode_link(link: trace_pb2.Span.Link, allowance: Allowance) -> Link:
    return Link(
        link.trace_id.hex(),
        link.span_id.hex(),
        decode_attributes(link.attributes, allowance),
        link.trace_state,
        link.flags,
        link.dropped_attributes_count,
    )


def encode_spans(spans: Iterable[Span]) -> ExportTraceServiceRequest:
    request = ExportTraceServiceRequest()
    origin = None
    for span in spans:
        if span.origin is not origin and span.origin != origin:
            origin = span.origin
            resource_spans = request.resource_spans.add()
            scope_spans = resource_spans.scope_spans.add()
            encode_origin(origin, resource_spans, scope_spans)
        _encode_span(span, scope_spans.spans.add())
    return request


def _encode_span(span: Span, target: Any) -> None:
    target.trace_id = bytes.fromhex(span.trace_id)
    target.span_id = bytes.fromhex(span.span_id)
    target.parent_span_id = bytes.fromhex(span.parent_id or "")
    target.name = span.name
    target.start_time_unix_nano = span.start_ns
    target.end_time_unix_nano = span.end_ns
    encode_attributes(span.attributes, target.attributes)
    status = target.status
    status.code, status.message = span.status_code, span.status_message
    for event in span.events:
        added = target.events.add(
            name=event.name,
            time_unix_nano=event.time_ns,
            dropped_attributes_count=event.dropped_attributes,
        )
        encode_attributes(event.attributes, added.attributes)
    for link in span.links:
        added = target.links.add(
            trace_id=bytes.fromhex(link.trace_id),
            span_id=bytes.fromhex(link.span_id),
            trace_state=link.trace_state,
            flags=link.flags,
            dropped_attributes_count=link.dropped_attributes,
        )
        encode_attributes(link.attributes, added.attributes)
    target.kind = span.kind
    target.flags = span.flags
    target.trace_state = span.trace_state
    target.dropped_attributes_count = span.dropped_attributes
    target.dropped_events_count = span.dropped_events
    target.dropped_links_count = span.dropped_links
