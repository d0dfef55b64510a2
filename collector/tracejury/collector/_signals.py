"""What OTLP can carry to us, apart from how it travels."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import (
    ExportMetricsServiceResponse,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from tracejury.collector._intake import Intake, TooLargeError
from tracejury.collector._log import log
from tracejury.readers._otlp_request import TooManyError, read_logs, read_spans
from tracejury.trajectory._span import Telemetry
from tracejury.writers._plain import one_line

# More would not be quicker, and each takes many times its body's size.
DECODED_AT_ONCE = 2

Exported = tuple[Message, Future[None] | None]
"""The answer, which may be given once the future is done."""


class _Reader(Protocol):
    def __call__(self, body: bytes, *, is_json: bool) -> tuple[Sequence[Telemetry], list[str]]: ...


@dataclass(frozen=True, slots=True)
class Signal:
    http_path: str
    grpc_service: str
    export: Callable[[Intake, bytes, bool], Exported]
    """Takes a body, and whether that is JSON."""


@dataclass(frozen=True, slots=True)
class _Storing:
    read: _Reader
    response: Any
    rejected_field: str

    def __call__(self, intake: Intake, body: bytes, is_json: bool) -> Exported:
        try:
            telemetry, rejected = self.read(body, is_json=is_json)
        except TooManyError as error:
            raise TooLargeError(str(error)) from error
        response = self.response()
        if rejected:
            intake.count("rejected", len(rejected))
            log.warning(
                "rejected %d items, the first being %s", len(rejected), one_line(rejected[0])
            )
            setattr(response.partial_success, self.rejected_field, len(rejected))
            response.partial_success.error_message = "; ".join(rejected[:3])
        return response, intake.submit(telemetry, len(body)) if telemetry else None


def _discard_metrics(_: Intake, body: bytes, is_json: bool) -> Exported:
    """An error would be retried, or logged for ever. This is OTLP's success with a warning."""
    response = ExportMetricsServiceResponse()
    if body:
        response.partial_success.error_message = "tracejury keeps no metrics; these were not read"
    return response, None


SIGNALS = (
    Signal(
        "/v1/traces",
        "opentelemetry.proto.collector.trace.v1.TraceService",
        _Storing(read_spans, ExportTraceServiceResponse, "rejected_spans"),
    ),
    Signal(
        "/v1/logs",
        "opentelemetry.proto.collector.logs.v1.LogsService",
        _Storing(read_logs, ExportLogsServiceResponse, "rejected_log_records"),
    ),
    Signal(
        "/v1/metrics", "opentelemetry.proto.collector.metrics.v1.MetricsService", _discard_metrics
    ),
)
