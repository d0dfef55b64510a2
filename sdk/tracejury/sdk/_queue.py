"""The queue between the agent and the exporter.

OpenTelemetry's batch processor cannot say what it dropped, ignores the timeout of a flush, waits
30 seconds at exit, and makes batches of long prompts that pass gRPC's message limit.
"""

import logging
import os
import threading
import time
from collections import deque
from typing import NamedTuple

from opentelemetry import context
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult

from tracejury.redaction._exporter import plain_attributes
from tracejury.redaction._masking import mask_secrets
from tracejury.semconv._values import count

_QUEUE_CHARACTERS = 64_000_000
_BATCH_CHARACTERS = 1_000_000
_SPAN_OVERHEAD = 500
_EXIT_PATIENCE = 2.0
_EXIT_LIMIT = 10.0
_EXPORTER_LOGGERS = (
    "opentelemetry.exporter.otlp.proto.grpc.exporter",
    "opentelemetry.exporter.otlp.proto.http.trace_exporter",
)

_log = logging.getLogger("tracejury")


class ExportCounts(NamedTuple):
    """Every span that has ended is in one of these."""

    exported: int = 0
    dropped: int = 0
    pending: int = 0


class ExportQueue:
    """Exports in batches on a thread of its own. Only `flush` and `close` ever wait."""

    def __init__(self, exporter: SpanExporter, advice: str = "") -> None:
        self._exporter, self._advice = exporter, advice
        self._capacity = count(os.environ, "OTEL_BSP_MAX_QUEUE_SIZE") or 32_768
        batch_size = count(os.environ, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE") or 512
        self._batch_size = min(batch_size, self._capacity)
        self._delay = (count(os.environ, "OTEL_BSP_SCHEDULE_DELAY") or 1000) / 1000
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._spans: deque[tuple[ReadableSpan, int]] = deque()
        self._characters = 0
        self._accepted = self._exported = self._failed = self._refused = 0
        self._flush_up_to = self._dropped_at_last_flush = 0
        self._closed = self._warned = False
        self._last_error = "no answer"
        self._worker = threading.Thread(target=self._work, name="tracejury-export", daemon=True)
        for name in _EXPORTER_LOGGERS:
            logging.getLogger(name).addFilter(self._hold_back)
        self._worker.start()

    def put(self, span: ReadableSpan) -> None:
        values = plain_attributes(span).values()
        size = _SPAN_OVERHEAD + sum([len(value) for value in values if type(value) is str])
        with self._lock:
            full = len(self._spans) >= self._capacity or self._characters > _QUEUE_CHARACTERS
            if full or self._closed:
                self._refused += 1
                return
            self._spans.append((span, size))
            self._characters += size
            self._accepted += 1
            if self._is_due():
                self._changed.notify_all()

    def counts(self) -> ExportCounts:
        with self._changed:
            pending = self._accepted - self._exported - self._failed
            return ExportCounts(self._exported, self._failed + self._refused, pending)

    def flush(self, timeout: float) -> bool:
        """Whether all the spans that ended since the last flush were delivered in time."""
        with self._changed:
            drained = self._drain(timeout)
            before, self._dropped_at_last_flush = self._dropped_at_last_flush, self.counts().dropped
            return drained and before == self._dropped_at_last_flush

    def close(self) -> None:
        """Sends what is left while the collector keeps taking it. The rest is dropped."""
        with self._changed:
            if self._closed:
                return
            deadline, exported = time.monotonic() + _EXIT_LIMIT, -1
            while exported < self._exported and time.monotonic() + _EXIT_PATIENCE < deadline:
                exported = self._exported
                self._drain(_EXIT_PATIENCE)
            self._closed = True
            self._failed = self._accepted - self._exported
            self._spans.clear()
            self._changed.notify_all()
        if dropped := self.counts().dropped:
            cause = self._cause() if self._failed else "(the queue was full)"
            _log.warning("tracejury: %d spans did not reach the collector %s", dropped, cause)
        self._exporter.shutdown()
        self._worker.join(0.1)

    def _drain(self, timeout: float) -> bool:
        goal = self._flush_up_to = self._accepted
        self._changed.notify_all()
        return self._changed.wait_for(lambda: self._exported + self._failed >= goal, timeout)

    def _is_due(self) -> bool:
        return (
            len(self._spans) >= self._batch_size
            or self._characters >= _BATCH_CHARACTERS
            or self._exported + self._failed < self._flush_up_to
            or self._closed
        )

    def _work(self) -> None:
        # Or an instrumented HTTP client would make a span of each export, without end.
        context.attach(context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True))
        while not self._closed:
            if batch := self._next_batch():
                self._count(len(batch), delivered=self._export(batch))
        for name in _EXPORTER_LOGGERS:
            logging.getLogger(name).removeFilter(self._hold_back)

    def _next_batch(self) -> list[ReadableSpan]:
        batch: list[ReadableSpan] = []
        room = _BATCH_CHARACTERS
        with self._changed:
            self._changed.wait_for(self._is_due, self._delay)
            while self._spans and len(batch) < self._batch_size:
                if batch and self._spans[0][1] > room:
                    break
                span, size = self._spans.popleft()
                batch.append(span)
                room -= size
                self._characters -= size
        return batch

    def _export(self, batch: list[ReadableSpan]) -> bool:
        try:
            return self._exporter.export(batch) is SpanExportResult.SUCCESS
        except Exception as error:
            self._last_error = repr(error)
            return False

    def _count(self, spans: int, *, delivered: bool) -> None:
        with self._changed:
            if self._closed:
                return
            self._exported += spans if delivered else 0
            self._failed += 0 if delivered else spans
            self._changed.notify_all()
        if not delivered and not self._warned:
            _log.warning("tracejury: spans are being dropped %s", self._cause())
        self._warned = not delivered

    def _cause(self) -> str:
        return f"({self._last_error}){'' if self._exported else self._advice}"

    def _hold_back(self, record: logging.LogRecord) -> bool:
        """The exporter logs every retry. We say it once an outage, with its latest words."""
        if threading.current_thread() is not self._worker:
            return True
        self._last_error = mask_secrets(" ".join(record.getMessage().split()))[:200]
        return False
