"""An OTLP/JSON document to spans and log records, for the collector and the file reader alike.

protobuf's own JSON parser is ten times slower, and reads hex ids as base64.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from opentelemetry.proto.logs.v1.logs_pb2 import SeverityNumber

from tracejury.readers._fields import span_kind, status_code
from tracejury.readers._format import listed
from tracejury.readers._otlp import span_ids
from tracejury.readers._otlp_common import Group, attempt, check_times, gather
from tracejury.readers._otlp_json_fields import (
    INT32,
    UINT32,
    UINT64,
    Fields,
    any_value,
    attributes,
    fields_of,
    identifier,
    text,
    whole,
)
from tracejury.readers._otlp_limits import Allowance, Counted
from tracejury.readers._otlp_logs import log_id
from tracejury.semconv._content import Event
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Link, LogRecord, Origin, Span

# The names of OTLP's three nested lists, with those of older versions and of Tempo.
_Lists = tuple[tuple[str, ...], tuple[str, ...], str]
_OF_SPANS = ("resourceSpans", "batches"), ("scopeSpans", "instrumentationLibrarySpans"), "spans"
_OF_LOGS = ("resourceLogs",), ("scopeLogs", "instrumentationLibraryLogs"), "logRecords"
_DROPPED = "droppedAttributesCount"
_SEVERITIES = dict(SeverityNumber.items())


def json_spans(request: Any, allowance: Allowance) -> tuple[list[Span], list[str]]:
    groups = _groups(request, _OF_SPANS, allowance)
    return gather(groups, _span, "span", _name, allowance)


def json_logs(request: Any, allowance: Allowance) -> tuple[list[LogRecord], list[str]]:
    groups = _groups(request, _OF_LOGS, allowance)
    return gather(groups, _log, "log record", _name, allowance)


def _name(record: Any) -> str | None:
    name = isinstance(record, dict) and (record.get("name") or record.get("eventName"))
    return name if isinstance(name, str) else None


def _groups(request: Any, lists: _Lists, allowance: Allowance) -> Iterator[Group]:
    resource_keys, scope_keys, record_key = lists
    if not isinstance(request, dict):
        raise TracejuryError("not OTLP: the top level must be a JSON object")
    if isinstance(resources := _items(request, resource_keys), str):
        raise TracejuryError(f"not valid OTLP: {resources}")
    allowance.take(Counted.SCOPES, len(resources))
    for holder in resources:
        if isinstance(scopes := _items(holder, scope_keys), str):
            # How many records it stood for is unknown, so it counts as one.
            yield f"in its resource, {scopes}", [None]
            continue
        allowance.take(Counted.SCOPES, len(scopes))
        resource = attempt("resource", _resource, holder, allowance)
        for scope in scopes:
            if isinstance(records := _items(scope, (record_key,)), str):
                yield f"in its scope, {records}", [None]
                continue
            allowance.take(Counted.RECORDS, len(records))
            is_sound = isinstance(resource, Origin)
            yield attempt("scope", _scope, scope, resource) if is_sound else resource, records


def _items(holder: Any, keys: tuple[str, ...]) -> list[Any] | str:
    """The lists under the keys, or what is wrong with them."""
    try:
        fields = fields_of(holder, f'what holds "{keys[0]}"')
        return [item for key in keys for item in listed(fields, key)]
    except TracejuryError as fault:
        return str(fault)


def _resource(holder: Any, allowance: Allowance) -> Origin:
    outer = fields_of(holder)
    resource = fields_of(outer.get("resource"), '"resource"')
    entities = listed(resource, "entityRefs")
    allowance.take(Counted.SCOPES, len(entities))
    return Origin(
        attributes(resource),
        text(outer, "schemaUrl"),
        resource_dropped_attributes=whole(resource, _DROPPED, UINT32),
        resource_entities=[_entity(fields_of(each, "an entity")) for each in entities],
    )


def _entity(entity: Fields) -> dict[str, Any]:
    def keys(name: str) -> list[str]:
        return [text({name: each}, name) for each in listed(entity, name)]

    return {
        "type": text(entity, "type"),
        "id_keys": keys("idKeys"),
        "description_keys": keys("descriptionKeys"),
        "schema_url": text(entity, "schemaUrl"),
    }


def _scope(holder: Any, resource: Origin) -> Origin:
    outer = fields_of(holder)
    scope = fields_of(outer.get("scope") or outer.get("instrumentationLibrary"), '"scope"')
    return replace(
        resource,
        scope_name=text(scope, "name"),
        scope_version=text(scope, "version"),
        scope_attributes=attributes(scope),
        scope_schema_url=text(outer, "schemaUrl"),
        scope_dropped_attributes=whole(scope, _DROPPED, UINT32),
    )


def _span(item: Any, origin: Origin, allowance: Allowance) -> Span:
    span = fields_of(item)
    trace_id, span_id, parent_id = span_ids(
        identifier(span, "traceId"), identifier(span, "spanId"), identifier(span, "parentSpanId")
    )
    start, end = whole(span, "startTimeUnixNano", UINT64), whole(span, "endTimeUnixNano", UINT64)
    check_times(start, end)
    status = fields_of(span.get("status"), '"status"')
    events, links = listed(span, "events"), listed(span, "links")
    if events or links:
        allowance.take(Counted.EVENTS, len(events) + len(links))
    return Span(
        trace_id,
        span_id,
        parent_id,
        text(span, "name"),
        start,
        end,
        attributes(span),
        _enum(status, "code", status_code),
        text(status, "message"),
        [_event(fields_of(each, "an event")) for each in events],
        [_link(fields_of(each, "a link")) for each in links],
        origin,
        _enum(span, "kind", span_kind),
        whole(span, "flags", UINT32),
        text(span, "traceState"),
        whole(span, _DROPPED, UINT32),
        whole(span, "droppedEventsCount", UINT32),
        whole(span, "droppedLinksCount", UINT32),
    )


def _enum(fields: Fields, key: str, by_name: Callable[[str], int]) -> int:
    value = fields.get(key)
    if type(value) is str and not value.isdecimal():
        return by_name(value[:80])
    return whole(fields, key, INT32)


def _event(event: Fields) -> Event:
    time = whole(event, "timeUnixNano", UINT64)
    return Event(text(event, "name"), time, attributes(event), whole(event, _DROPPED, UINT32))


def _link(link: Fields) -> Link:
    return Link(
        identifier(link, "traceId").hex(),
        identifier(link, "spanId").hex(),
        attributes(link),
        text(link, "traceState"),
        whole(link, "flags", UINT32),
        whole(link, _DROPPED, UINT32),
    )


def _log(item: Any, origin: Origin, _: Allowance) -> LogRecord:
    if item is None:
        raise TracejuryError("it must be an object")
    log = fields_of(item)
    time, observed = whole(log, "timeUnixNano", UINT64), whole(log, "observedTimeUnixNano", UINT64)
    check_times(time, observed)
    return LogRecord(
        _log_id(log, "traceId", 16),
        _log_id(log, "spanId", 8),
        text(log, "eventName"),
        time,
        observed,
        any_value(log.get("body")),
        attributes(log),
        origin,
        _enum(log, "severityNumber", lambda name: _SEVERITIES.get(name, 0)),
        text(log, "severityText"),
        whole(log, "flags", UINT32),
        whole(log, _DROPPED, UINT32),
    )


def _log_id(log: Fields, key: str, size: int) -> str | None:
    with suppress(TracejuryError):
        return log_id(identifier(log, key), size)
    return None
