"""Telemetry as it arrived: everything that OTLP says of a span or a log record."""

from dataclasses import dataclass, field
from typing import Any

from tracejury.semconv._content import Event

STATUS_ERROR = 2


@dataclass(slots=True)
class Origin:
    """The resource and instrumentation scope. Records of one batch share one object."""

    resource: dict[str, Any] = field(default_factory=dict)
    resource_schema_url: str = ""
    scope_name: str = ""
    scope_version: str = ""
    scope_attributes: dict[str, Any] = field(default_factory=dict)
    scope_schema_url: str = ""
    scope_dropped_attributes: int = 0
    resource_dropped_attributes: int = 0
    resource_entities: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `type`, `id_keys`, `description_keys` and a `schema_url`."""


@dataclass(slots=True)
class Link:
    trace_id: str
    span_id: str
    attributes: dict[str, Any] = field(default_factory=dict)
    trace_state: str = ""
    flags: int = 0
    dropped_attributes: int = 0


@dataclass(slots=True)
class Span:
    """Ids are lower-case hex. Values are None, str, bool, int, float, bytes, list or dict."""

    trace_id: str
    span_id: str
    parent_id: str | None = None
    name: str = ""
    start_ns: int = 0
    end_ns: int = 0
    attributes: dict[str, Any] = field(default_factory=dict)
    status_code: int = 0
    status_message: str = ""
    events: list[Event] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    kind: int = 0
    flags: int = 0
    trace_state: str = ""
    dropped_attributes: int = 0
    dropped_events: int = 0
    dropped_links: int = 0


@dataclass(slots=True)
class LogRecord:
    """Some instrumentations send a span's content apart from it, in log records."""

    trace_id: str | None = None
    span_id: str | None = None
    event_name: str = ""
    time_ns: int = 0
    observed_ns: int = 0
    body: Any = None
    attributes: dict[str, Any] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)
    severity_number: int = 0
    severity_text: str = ""
    flags: int = 0
    dropped_attributes: int = 0


Telemetry = Span | LogRecord
