"""OTLP's protobuf messages to log records and back."""

from collections.abc import Iterable
from operator import attrgetter

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.logs.v1 import logs_pb2

from tracejury.readers._otlp_common import (
    check_times,
    decode_attributes,
    decode_value,
    encode_attributes,
    encode_origin,
    encode_value,
    gather,
    message_groups,
)
from tracejury.readers._otlp_limits import UNLIMITED, Allowance
from tracejury.trajectory._span import LogRecord, Origin


def decode_logs(
    request: ExportLogsServiceRequest, allowance: Allowance = UNLIMITED
) -> tuple[list[LogRecord], list[str]]:
    """The request's log records, and a reason for each one that cannot be kept."""
    groups = message_groups(request.resource_logs, "scope_logs", "log_records", allowance)
    return gather(groups, decode_log, "log record", attrgetter("event_name"), allowance)


def decode_log(record: logs_pb2.LogRecord, origin: Origin, allowance: Allowance) -> LogRecord:
    check_times(record.time_unix_nano, record.observed_time_unix_nano)
    return LogRecord(
        trace_id=log_id(record.trace_id, 16),
        span_id=log_id(record.span_id, 8),
        event_name=record.event_name,
        time_ns=record.time_unix_nano,
        observed_ns=record.observed_time_unix_nano,
        body=decode_value(record.body, allowance),
        attributes=decode_attributes(record.attributes, allowance),
        origin=origin,
        severity_number=record.severity_number,
        severity_text=record.severity_text,
        flags=record.flags,
        dropped_attributes=record.dropped_attributes_count,
    )


def log_id(raw: bytes, size: int) -> str | None:
    """The specification reads an invalid id on a log record as no id."""
    return raw.hex() if len(raw) == size and any(raw) else None


def encode_logs(logs: Iterable[LogRecord]) -> ExportLogsServiceRequest:
    request = ExportLogsServiceRequest()
    origin = None
    for log in logs:
        if log.origin is not origin and log.origin != origin:
            origin = log.origin
            resource_logs = request.resource_logs.add()
            scope_logs = resource_logs.scope_logs.add()
            encode_origin(origin, resource_logs, scope_logs)
        record = scope_logs.log_records.add(
            trace_id=bytes.fromhex(log.trace_id or ""),
            span_id=bytes.fromhex(log.span_id or ""),
            event_name=log.event_name,
            time_unix_nano=log.time_ns,
            observed_time_unix_nano=log.observed_ns,
            severity_number=logs_pb2.SeverityNumber.ValueType(log.severity_number),
            severity_text=log.severity_text,
            flags=log.flags,
            dropped_attributes_count=log.dropped_attributes,
        )
        encode_attributes(log.attributes, record.attributes)
        if log.body is not None:
            encode_value(log.body, record.body)
    return request
