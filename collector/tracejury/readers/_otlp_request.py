"""The body of an OTLP export request as spans or log records.

Both functions raise TracejuryError if the body cannot be decoded at all, and TooManyError if it
passes one of the limits in `_otlp_limits`.
"""

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from tracejury.readers._otlp import decode_span, decode_spans
from tracejury.readers._otlp_common import gather
from tracejury.readers._otlp_json import json_logs, json_spans
from tracejury.readers._otlp_json_text import load
from tracejury.readers._otlp_limits import Allowance
from tracejury.readers._otlp_limits import TooManyError as TooManyError
from tracejury.readers._otlp_logs import decode_log, decode_logs
from tracejury.readers._otlp_wire import parse, parse_at_once, text_field, wire_groups
from tracejury.trajectory._span import LogRecord, Origin, Span


def read_spans(body: bytes, *, is_json: bool) -> tuple[list[Span], list[str]]:
    """The spans kept, and a reason for each of the others."""
    allowance = Allowance()
    if is_json:
        return json_spans(load(body), allowance)
    if (request := parse_at_once(ExportTraceServiceRequest, body)) is not None:
        return decode_spans(request, allowance)
    groups = wire_groups(body, trace_pb2.ResourceSpans, trace_pb2.ScopeSpans, allowance)
    name_of = text_field(trace_pb2.Span.NAME_FIELD_NUMBER, allowance)
    return gather(groups, _span, "span", name_of, allowance)


def read_logs(body: bytes, *, is_json: bool) -> tuple[list[LogRecord], list[str]]:
    """The log records kept, and a reason for each of the others."""
    allowance = Allowance()
    if is_json:
        return json_logs(load(body), allowance)
    if (request := parse_at_once(ExportLogsServiceRequest, body)) is not None:
        return decode_logs(request, allowance)
    groups = wire_groups(body, logs_pb2.ResourceLogs, logs_pb2.ScopeLogs, allowance)
    name_of = text_field(logs_pb2.LogRecord.EVENT_NAME_FIELD_NUMBER, allowance)
    return gather(groups, _log, "log record", name_of, allowance)


def _span(data: memoryview, origin: Origin, allowance: Allowance) -> Span:
    return decode_span(parse(trace_pb2.Span, data, allowance), origin, allowance)


def _log(data: memoryview, origin: Origin, allowance: Allowance) -> LogRecord:
    return decode_log(parse(logs_pb2.LogRecord, data, allowance), origin, allowance)
