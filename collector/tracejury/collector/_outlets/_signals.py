"""Spans and log records as OTLP requests. Requests joined end to end are one request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError, EncodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from tracejury.collector._log import log
from tracejury.collector._outlets._outbox import Message
from tracejury.collector._outlets._sender import Answer
from tracejury.readers._otlp import encode_spans
from tracejury.readers._otlp_logs import encode_logs

_MOST_ITEMS = 512


@dataclass(frozen=True, slots=True)
class Signal:
    lane: str
    http_path: str
    grpc_method: str
    request: Any
    response: Any
    encode: Callable[[Any], Any]
    levels: tuple[str, str, str]
    """The fields that lead from a request to its items."""

    def messages(self, items: Sequence[Any]) -> list[Message]:
        """Leaves out any item that OTLP cannot carry, as one added through the API may be."""
        if 0 < len(items) <= _MOST_ITEMS:
            try:
                return [Message(self.encode(items).SerializeToString(), len(items))]
            except (ValueError, TypeError, RecursionError, EncodeError, DecodeError) as error:
                if len(items) == 1:
                    log.warning("dropped 1 of the %s: %s", self.lane, type(error).__name__)
        if len(items) <= 1:
            return []
        middle = len(items) // 2
        return self.messages(items[:middle]) + self.messages(items[middle:])

    def halve(self, message: Message) -> tuple[Message, Message]:
        middle = message.items // 2
        return self._part(message, 0, middle), self._part(message, middle, message.items)

    def taken(self, response: bytes) -> Answer:
        try:
            partial = self.response.FromString(response).partial_success
        except DecodeError:
            return Answer("taken")
        rejected = getattr(partial, f"rejected_{self.levels[-1]}")
        return Answer("taken", partial.error_message or "no reason given", rejected=rejected)

    def _part(self, message: Message, start: int, end: int) -> Message:
        request, part, seen = self.request.FromString(message.body), self.request(), 0
        resources, scopes, records = self.levels
        for resource in getattr(request, resources):
            kept = 0
            for scope in getattr(resource, scopes):
                items = getattr(scope, records)
                first, last = max(0, start - seen), max(0, end - seen)
                seen += len(items)
                del items[last:], items[:first]
                kept += len(items)
            if kept:
                getattr(part, resources).append(resource)
        return Message(part.SerializeToString(), end - start)


SPANS = Signal(
    "spans",
    "/v1/traces",
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    traces.ExportTraceServiceRequest,
    traces.ExportTraceServiceResponse,
    encode_spans,
    ("resource_spans", "scope_spans", "spans"),
)
LOGS = Signal(
    "log records",
    "/v1/logs",
    "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
    logs.ExportLogsServiceRequest,
    logs.ExportLogsServiceResponse,
    encode_logs,
    ("resource_logs", "scope_logs", "log_records"),
)
