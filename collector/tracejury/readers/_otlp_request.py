"""The body of an OTLP export request as spans or log records."""

from typing import Any

import orjson
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tracejury.readers._otlp import decode_spans, parse_json
from tracejury.readers._otlp_logs import decode_logs
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import LogRecord, Span


class TooManyError(TracejuryError):
    """The request passes a limit on how many things it may hold."""


def read_spans(body: bytes, *, is_json: bool) -> tuple[list[Span], list[str]]:
    """The spans kept, and a reason for each of the others."""
    return decode_spans(_parse(body, ExportTraceServiceRequest, is_json))


def read_logs(body: bytes, *, is_json: bool) -> tuple[list[LogRecord], list[str]]:
    """The log records kept, and a reason for each of the others."""
    return decode_logs(_parse(body, ExportLogsServiceRequest, is_json))


def _parse(body: bytes, request: Any, is_json: bool) -> Any:
    try:
        if is_json:
            return parse_json(orjson.loads(body or b"{}"), request())
        return request.FromString(body)
    except (DecodeError, orjson.JSONDecodeError) as error:
        raise TracejuryError(f"not valid OTLP: {error}") from error
