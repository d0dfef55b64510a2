"""Spans to rows and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from tracejury.semconv import _standard as standard
from tracejury.semconv._content import Event
from tracejury.semconv._lookup import identify
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._values import label
from tracejury.store._json import dumps, loads
from tracejury.store._statements import Row
from tracejury.trajectory._span import Link, Origin, Span

# Longer values are kept in a column apart, so that a query on the others need not read them.
_SHORT_TEXT = 256
_SHORT_LIST = 16

_VERBATIM = (
    "trace_id",
    "span_id",
    "parent_id",
    "name",
    "start_ns",
    "end_ns",
    "status_code",
    "status_message",
    "flags",
    "trace_state",
    "dropped_attributes",
    "dropped_events",
    "dropped_links",
)
_OF_ANY_LENGTH = (
    *("name", "status_message", "trace_state", "short_attributes", "long_attributes"),
    *("events", "links", "resource", "resource_schema_url", "scope"),
)
_USAGE = tuple(field.name for field in fields(Usage))
SPAN_COLUMNS = f"""{", ".join(_VERBATIM)}, span_kind, short_attributes, long_attributes,
    events, links, resource, resource_schema_url, scope"""
"""Those that `read_spans` needs."""


def span_columns(spans: Sequence[Span]) -> dict[str, list[Any]]:
    """Made a column at a time, which is quicker both here and in Arrow."""
    columns = {name: list(map(attrgetter(name), spans)) for name in _VERBATIM}
    short, long = zip(*(_split(span.attributes) for span in spans), strict=True)
    columns |= {
        "span_kind": [span.kind for span in spans],
        "short_attributes": list(short),
        "long_attributes": list(long),
        "events": [_records(span.events) for span in spans],
        "links": [_records(span.links) for span in spans],
    }
    origins = {id(span.origin): span.origin for span in spans}
    shared = {key: origin_columns(origin) for key, origin in origins.items()}
    of_origin = [shared[id(span.origin)] for span in spans]
    columns |= {name: [row[name] for row in of_origin] for name in of_origin[0]}
    texts = zip(*(columns[name] for name in _OF_ANY_LENGTH), strict=True)
    columns["size"] = [sum(map(len, filter(None, row))) for row in texts]
    return columns | _typed_columns([identify(span.attributes, span.name) for span in spans])


def read_spans(rows: Iterable[Row]) -> Iterator[Span]:
    origin = lru_cache(maxsize=256)(read_origin)
    for row in rows:
        yield Span(
            **{name: row[name] for name in _VERBATIM},
            kind=row["span_kind"],
            attributes=loads(row["short_attributes"]) | loads(row["long_attributes"] or "{}"),
            events=[Event(**event) for event in loads(row["events"])],
            links=[Link(**link) for link in loads(row["links"])],
            origin=origin(row["resource"], row["resource_schema_url"], row["scope"]),
        )


def usage_columns(usage: Usage | None) -> Row:
    return {name: getattr(usage, name) for name in _USAGE} if usage else {}


def _split(attributes: dict[str, Any]) -> tuple[str, str | None]:
    short: dict[str, Any] = {}
    long: dict[str, Any] = {}
    for key, value in attributes.items():
        is_short = len(value) <= _SHORT_TEXT if type(value) is str else _is_short(value)
        (short if is_short else long)[key] = value
    # As text, since orjson's bytes keep hold of up to sixteen times their length.
    return dumps(short), dumps(long) if long else None


def _is_short(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return len(value) <= _SHORT_TEXT
    if isinstance(value, list):
        return len(value) <= _SHORT_LIST and all(map(_is_short, value))
    return not isinstance(value, dict)


def _records(records: list[Event] | list[Link]) -> str:
    if not records:
        return "[]"
    names = [field.name for field in fields(records[0])]
    return dumps([{name: getattr(record, name) for name in names} for record in records])


def _typed_columns(operations: list[Operation | None]) -> dict[str, list[Any]]:
    def names(kind: Kind) -> list[str | None]:
        return [each.name if each and each.kind is kind else None for each in operations]

    usages = [each and each.usage for each in operations]
    return {
        "operation": [each and str(each.kind) for each in operations],
        "agent": [
            each and (each.name if each.kind is Kind.AGENT else each.agent) for each in operations
        ],
        "model": names(Kind.MODEL),
        "tool": names(Kind.TOOL),
        "provider": [each and each.provider for each in operations],
        "conversation_id": [each and each.conversation_id for each in operations],
        **{name: [usage and getattr(usage, name) for usage in usages] for name in _USAGE},
    }


def origin_columns(origin: Origin) -> Row:
    scope: Row = {
        "name": origin.scope_name,
        "version": origin.scope_version,
        "attributes": origin.scope_attributes,
        "schema_url": origin.scope_schema_url,
    }
    # Few senders set these. `resource` holds attributes alone, so the resource's go here too.
    seldom = {
        "dropped_attributes": origin.scope_dropped_attributes,
        "resource_dropped_attributes": origin.resource_dropped_attributes,
        "resource_entities": origin.resource_entities,
    }
    scope |= {name: value for name, value in seldom.items() if value}
    return {
        "service": label(origin.resource, standard.SERVICE_NAME),
        "resource": dumps(origin.resource),
        "resource_schema_url": origin.resource_schema_url,
        "scope": dumps(scope),
    }


def read_origin(resource: str, schema_url: str, scope: str) -> Origin:
    others = {
        name if name.startswith("resource_") else f"scope_{name}": value
        for name, value in loads(scope).items()
    }
    return Origin(loads(resource), schema_url, **others)
