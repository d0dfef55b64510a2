"""Starting and stopping the SDK."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider

from tracejury.governance._budget import Budget, check_budget
from tracejury.governance._context import OWN_SCOPE
from tracejury.redaction._exporter import MaskingExporter
from tracejury.sdk._destination import Destination
from tracejury.sdk._queue import ExportCounts, ExportQueue
from tracejury.sdk._rehearsal import Rehearsal, stage
from tracejury.sdk._state import captures_content, is_importing, state
from tracejury.semconv import _standard as standard


@dataclass(frozen=True)
class _Settings:
    provider: Any = None
    resource: Mapping[str, str] = field(default_factory=dict)
    destination: Destination = field(default_factory=Destination)
    capture_content: bool | None = None
    diverted_to: str | None = None
    """A red-team test's own endpoint."""

    def names_a_destination(self) -> bool:
        return bool(self.diverted_to) or self.destination.is_named()

    def new_queue(self) -> ExportQueue | None:
        test = self.diverted_to and Destination(self.diverted_to, "http/protobuf")
        destination = test or self.destination
        if not (exporter := destination.exporter()):
            return None
        return ExportQueue(MaskingExporter(exporter, Resource(self.resource)), destination.advice())


class _OwnProvider(TracerProvider):
    """One that `init` made, so that no exporter of anyone else's was on it."""


class _Hook(SpanProcessor):
    """Our one processor on a provider. None can be removed, so it is switched off instead."""

    active = True

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if self.active:
            state.processor.on_start(span, parent_context)

    def on_end(self, span: ReadableSpan) -> None:
        state.processor.on_end(span)
        if state.in_test and not _settings.names_a_destination():
            return
        if self.active and (queue := _queue) and (ids := span.context) and ids.trace_flags.sampled:
            queue.put(span)

    def force_flush(self, timeout_millis: int = 30000) -> bool:
        return not self.active or flush(timeout_millis / 1000)

    def shutdown(self) -> None:
        if self.active and _queue:
            _queue.close()


_lock = threading.RLock()
_hooks: WeakKeyDictionary[Any, _Hook] = WeakKeyDictionary()
_settings = _Settings(diverted_to=stage.everywhere.endpoint if stage.everywhere else None)
_queue: ExportQueue | None = None


def init(
    service_name: str | None = None,
    *,
    service_version: str | None = None,
    environment: str | None = None,
    endpoint: str | None = None,
    protocol: Literal["grpc", "http/protobuf"] | None = None,
    headers: Mapping[str, str] | None = None,
    budget: Budget | None = None,
    capture_content: bool | None = None,
    tracer_provider: trace.TracerProvider | None = None,
) -> None:
    """Joins the tracer provider or makes one, exports its spans, and gives each run `budget`.

    Calling it again changes what the new call names, and keeps the rest.
    """
    if budget is not None:
        check_budget(budget)
    if tracer_provider is not None and not hasattr(tracer_provider, "add_span_processor"):
        raise TypeError("tracer_provider must be a TracerProvider of the OpenTelemetry SDK")
    described = {
        standard.SERVICE_NAME: service_name,
        standard.SERVICE_VERSION: service_version,
        standard.ENVIRONMENT: environment,
    }
    destination = Destination(endpoint, protocol, headers)
    lasts = not state.in_test or is_importing()

    def change() -> None:
        resource = {**_settings.resource, **{k: v for k, v in described.items() if v}}
        settings = _Settings(
            tracer_provider or _settings.provider or _global_provider(resource if lasts else {}),
            resource,
            # As a whole, so that one collector's headers never go to another.
            _settings.destination if destination == Destination() else destination,
            _settings.capture_content if capture_content is None else capture_content,
            _settings.diverted_to,
        )
        _apply(settings)
        state.governor.budget = budget or state.governor.budget

    with _lock:
        change()
        if state.in_test and lasts:
            state.after_test.append(change)


def flush(timeout: float = 5.0) -> bool:
    """Waits up to `timeout` seconds. True if every span since the last flush was delivered."""
    return _queue is None or _queue.flush(timeout)


def export_counts() -> ExportCounts:
    """How many spans were `exported`, were `dropped`, and are `pending`."""
    return _queue.counts() if _queue else ExportCounts()


def shutdown() -> None:
    """Sends the last spans and undoes `init`. The same is done for the spans at exit."""
    global _settings
    with _lock:
        _close_queue()
        for hook in _hooks.values():
            hook.active = False
        _settings = _Settings(diverted_to=_settings.diverted_to)
        state.reset()


@contextmanager
def rehearsing(rehearsal: Rehearsal) -> Iterator[None]:
    """For a test in the agent's own process. Afterwards the spans go where they went before."""
    global _settings
    threads = set(threading.enumerate())
    with _lock:
        was_on, stage.everywhere = _settings.provider is not None, rehearsal
        provider = _settings.provider or _global_provider({})
        _apply(replace(_settings, provider=provider, diverted_to=rehearsal.endpoint))
    try:
        yield
    finally:
        with _lock:
            stubs_alone = replace(rehearsal, planted=None)
            stage.stragglers |= dict.fromkeys(set(threading.enumerate()) - threads, stubs_alone)
            stage.everywhere = None
            if was_on and _settings.provider:
                _apply(replace(_settings, diverted_to=None))
            else:
                budget, _settings = state.governor.budget, _Settings()
                shutdown()
                state.governor.budget = budget


def _global_provider(resource: Mapping[str, str]) -> Any:
    provider = trace.get_tracer_provider()
    if hasattr(provider, "add_span_processor"):
        return provider
    made = _OwnProvider(resource=Resource.create(resource))
    if isinstance(provider, trace.ProxyTracerProvider):
        trace.set_tracer_provider(made)
    return made


def _apply(settings: _Settings) -> None:
    global _settings, _queue
    if settings != _settings:
        previous, _queue = _queue, settings.new_queue()
        if previous:
            previous.close()
    _settings, provider = settings, settings.provider
    if provider not in _hooks:
        _hooks[provider] = _Hook()
        provider.add_span_processor(_hooks[provider])
    for hooked, hook in _hooks.items():
        hook.active = hooked is provider
    state.tracer = provider.get_tracer(OWN_SCOPE)
    asked = settings.capture_content
    wanted = captures_content(isinstance(provider, _OwnProvider) if asked is None else asked)
    # A test turns content on, but never for a collector that was told to get none.
    withheld = state.in_test and asked is False and settings.destination.is_named()
    state.capture_content = bool(settings.diverted_to) or (wanted and not withheld)


@atexit.register
def _close_queue() -> None:
    if _queue:
        _queue.close()


def _restart_in_child() -> None:
    """A forked child has neither the parent's thread nor a right to its connection or spans."""
    global _lock, _queue
    _lock = threading.RLock()
    _queue = _settings.new_queue() if _settings.provider else None
    if _queue and (workers := sys.modules.get("multiprocessing.util")):
        # Its workers skip `atexit`, and clear the finalizers that were made before they started.
        workers.register_after_fork(
            _queue, lambda _: workers.Finalize(None, _close_queue, exitpriority=0)
        )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_in_child)
