"""Log records as events of the spans that they belong to."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from tracejury.semconv._content import Event
from tracejury.semconv._values import label, structure
from tracejury.trajectory._echoes import without_echoes
from tracejury.trajectory._span import LogRecord, Span, Telemetry

_DETAILS = "gen_ai.client.inference.operation.details"


def spans_with_their_logs(telemetry: Iterable[Telemetry]) -> list[Span]:
    """Each span once. Records with equal times keep the order in which they came."""
    spans: dict[tuple[str | None, str | None], Span] = {}
    logs: defaultdict[tuple[str | None, str | None], dict[str, LogRecord]] = defaultdict(dict)
    for item in telemetry:
        key = (item.trace_id, item.span_id)
        if isinstance(item, Span):
            spans.setdefault(key, item)
        elif item.span_id:
            said = (item.time_ns, item.observed_ns, item.event_name, item.body, item.attributes)
            logs[key].setdefault(repr(said), item)
    for key in logs.keys() & spans.keys():
        records = sorted(logs[key].values(), key=lambda log: log.time_ns or log.observed_ns)
        spans[key] = replace(spans[key], events=[*spans[key].events, *map(_event, records)])
    return without_echoes([_with_details(span) if span.events else span for span in spans.values()])


def _with_details(span: Span) -> Span:
    """Some events exist to carry attributes that are too large or too private for the span."""
    names = (_DETAILS, span.attributes.get("event.name"), span.origin.scope_name or None)
    details = [event.attributes for event in span.events if event.name in names]
    return replace(span, attributes=dict(ChainMap(span.attributes, *details))) if details else span


def _event(log: LogRecord) -> Event:
    body = structure(log.body)
    fields = body if isinstance(body, dict) else {} if body is None else {"content": log.body}
    name = log.event_name or label(log.attributes, "event.name") or ""
    return Event(name, log.time_ns or log.observed_ns, log.attributes | fields)
