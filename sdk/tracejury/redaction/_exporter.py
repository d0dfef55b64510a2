"""Masking spans on their way out. Ended spans are read-only, so the exporter gets copies."""

from collections.abc import Mapping, Sequence
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.trace import Link, Status

from tracejury.redaction._masking import SECRETS


class MaskingExporter(SpanExporter):
    """Passes spans to `exporter` with their secrets masked, and `resource` laid over their own."""

    def __init__(self, exporter: SpanExporter, resource: Resource | None = None) -> None:
        self._exporter = exporter
        self._resource = resource or Resource.get_empty()

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        resources = {id(span.resource): span.resource for span in spans}
        masked = {key: self._mask_resource(resource) for key, resource in resources.items()}
        same = {key for key, mine in resources.items() if masked[key].attributes == mine.attributes}
        return self._exporter.export(
            [
                span
                if id(span.resource) in same and _is_plainly_clean(span)
                else _Masked(span, masked[id(span.resource)])
                for span in spans
            ]
        )

    def force_flush(self, timeout_millis: int = 30000) -> bool:
        return self._exporter.force_flush(timeout_millis)

    def shutdown(self) -> None:
        self._exporter.shutdown()

    def _mask_resource(self, resource: Resource) -> Resource:
        merged = resource.merge(self._resource)
        return Resource(SECRETS.attributes(merged.attributes), merged.schema_url)


def plain_attributes(span: ReadableSpan) -> Mapping[str, Any]:
    """As a dict, since reading the SDK's own mapping item by item is ten times slower."""
    attributes = span.attributes or {}
    return attributes.copy() if hasattr(attributes, "copy") else attributes


def _is_plainly_clean(span: ReadableSpan) -> bool:
    if span.events or span.links:
        return False
    texts = (span.name, span.status.description or "")
    return SECRETS.is_plainly_clean(texts, plain_attributes(span))


class _Masked(ReadableSpan):
    def __init__(self, span: ReadableSpan, resource: Resource) -> None:
        status = span.status
        if status.description:
            status = Status(status.status_code, SECRETS.value(status.description))
        super().__init__(
            name=SECRETS.value(span.name),
            context=span.context,
            parent=span.parent,
            resource=resource,
            attributes=SECRETS.attributes(span.attributes),
            events=[
                Event(
                    SECRETS.value(event.name), SECRETS.attributes(event.attributes), event.timestamp
                )
                for event in span.events
            ],
            links=[Link(link.context, SECRETS.attributes(link.attributes)) for link in span.links],
            kind=span.kind,
            status=status,
            start_time=span.start_time,
            end_time=span.end_time,
            instrumentation_scope=span.instrumentation_scope,
        )
        self._original = span

    @property
    def dropped_attributes(self) -> int:
        return self._original.dropped_attributes

    @property
    def dropped_events(self) -> int:
        return self._original.dropped_events

    @property
    def dropped_links(self) -> int:
        return self._original.dropped_links
