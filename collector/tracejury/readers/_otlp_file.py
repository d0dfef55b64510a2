"""OTLP traces and logs in files, also as Tempo and Jaeger's newer API wrap them."""

from typing import Any

from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tracejury.readers._format import Format, Record
from tracejury.readers._otlp import decode_spans
from tracejury.readers._otlp_json import json_logs, json_spans
from tracejury.readers._otlp_limits import UNLIMITED
from tracejury.readers._otlp_logs import decode_logs

# The Collector's file exporter may write metrics between the lines that we want.
_KEYS = {
    *("resourceSpans", "resource_spans", "batches"),
    *("resourceLogs", "resource_logs", "resourceMetrics"),
}


def _request(value: Any) -> dict[str, Any] | None:
    holders = (value, value.get("trace"), value.get("result")) if isinstance(value, dict) else ()
    return next((h for h in holders if isinstance(h, dict) and not _KEYS.isdisjoint(h)), None)


def _read_json(value: Any, _: int) -> Record:
    request = _request(value)
    spans, bad_spans = json_spans(request, UNLIMITED)
    logs, bad_logs = json_logs(request, UNLIMITED)
    return Record([*spans, *logs], problems=bad_spans + bad_logs)


def _read_message(request: ExportTraceServiceRequest | ExportLogsServiceRequest, _: int) -> Record:
    if isinstance(request, ExportLogsServiceRequest):
        logs, rejected = decode_logs(request)
        return Record(logs, problems=rejected)
    spans, rejected = decode_spans(request)
    return Record(spans, problems=rejected)


OTLP_JSON = Format(lambda value: _request(value) is not None, _read_json)
OTLP_PROTOBUF = Format(lambda value: isinstance(value, Message), _read_message)
