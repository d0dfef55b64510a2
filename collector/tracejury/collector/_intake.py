"""The bounded way into the store, which every receiver shares."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from tracejury.collector._log import log
from tracejury.readers._agent_otlp import with_sessions
from tracejury.store._database import DiskFullError, StoreFailedError
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Telemetry
from tracejury.writers._plain import one_line

MIB = 2**20
_GROUP_BYTES = 8 * MIB
_NEARLY = 0.95

Mask = Callable[[Sequence[Telemetry]], list[Telemetry]]


@dataclass(frozen=True, slots=True)
class Limits:
    request_bytes: int = 64 * MIB
    """Of one request, after decompression."""
    queued_bytes: int = 128 * MIB
    queued_requests: int = 128


class BusyError(TracejuryError):
    """Nothing was stored, and the sender should try again."""


class TooLargeError(TracejuryError):
    """Trying again will not help."""


class Sink(Protocol):
    def add(self, *requests: Sequence[Telemetry], settled: bool) -> int:
        """Keep what is new, and count it."""


@dataclass(frozen=True, slots=True)
class _Request:
    telemetry: Sequence[Telemetry]
    size: int
    stored: Future[None] = field(default_factory=Future)


class Intake:
    """A request holds its place from its first byte until it is committed.

    Those that come during one commit share the next.
    """

    def __init__(self, store: Sink, limits: Limits, mask: Mask = list) -> None:
        self.limits = limits
        self.tally: Counter[str] = Counter()
        """Requests that were refused, by cause, and the items that were `rejected`."""
        self._held_requests = self._held_bytes = 0
        self._store = store
        self._mask = mask
        self._lock = threading.Lock()
        self._waiting: deque[_Request] = deque()
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="tracejury-writer")

    def close(self) -> None:
        self._writer.shutdown()

    @contextmanager
    def place(self) -> Iterator["Place"]:
        place = Place(self)
        with self._lock:
            self._held_requests += 1
            is_full = self._held_requests > self.limits.queued_requests
        try:
            if is_full:
                raise BusyError(f"the queue is full, at {self.limits.queued_requests} requests")
            yield place
        except MemoryError as error:
            self.count("busy")
            raise BusyError("the collector is short of memory") from error
        except TracejuryError as error:
            causes = {BusyError: "busy", TooLargeError: "too_large"}
            self.count(causes.get(type(error), "invalid"))
            raise
        finally:
            with self._lock:
                self._held_requests -= 1
                self._held_bytes -= place.size

    def is_full(self) -> bool:
        has_bytes = self._held_bytes < self.limits.queued_bytes * _NEARLY
        return not has_bytes or self._held_requests >= self.limits.queued_requests

    def count(self, what: str, number: int = 1) -> None:
        with self._lock:
            self.tally[what] += number

    def submit(self, telemetry: Sequence[Telemetry], size: int) -> Future[None]:
        """Done once it is on disk."""
        request = _Request(self._mask(with_sessions(telemetry)), size)
        # A sender that hangs up must not cancel what the writer is about to answer.
        request.stored.set_running_or_notify_cancel()
        self._waiting.append(request)
        self._writer.submit(self._commit_next_group)
        return request.stored

    def add_whole_traces(self, telemetry: Sequence[Telemetry]) -> None:
        self._commit([self._mask(with_sessions(telemetry))], settled=True)

    def _commit_next_group(self) -> None:
        group, size = [], 0
        while self._waiting and size < _GROUP_BYTES:
            group.append(self._waiting.popleft())
            size += group[-1].size
        if group:
            self._answer(group)

    def _answer(self, group: list[_Request]) -> None:
        try:
            self._commit([request.telemetry for request in group], settled=False)
        except TracejuryError as error:
            for request in group:
                if isinstance(error, BusyError) or len(group) == 1:
                    request.stored.set_exception(error)
                else:  # One request's fault is not to sink the others.
                    self._answer([request])
        else:
            for request in group:
                request.stored.set_result(None)

    def _commit(self, requests: list[Sequence[Telemetry]], *, settled: bool) -> None:
        try:
            self._store.add(*requests, settled=settled)
        except Exception as error:
            if isinstance(error, TracejuryError) and not isinstance(error, StoreFailedError):
                raise
            # Also for a fault of ours: told 500, a sender would throw the batch away.
            cause = one_line(str(error) or repr(error))
            log.warning("refused %d spans or log records: %s", sum(map(len, requests)), cause)
            if isinstance(error, DiskFullError):
                raise BusyError("the collector's disk is full") from error
            raise BusyError("the store cannot be written just now") from error

    def _grow(self, place: "Place", size: int) -> None:
        if size > self.limits.request_bytes:
            limit = self.limits.request_bytes / MIB
            raise TooLargeError(f"the request is over the limit of {limit:g} MiB, uncompressed")
        more = max(size - place.size, 0)
        with self._lock:
            if self._held_bytes + more > self.limits.queued_bytes:
                raise BusyError(f"the queue is full, at {self.limits.queued_bytes / MIB:g} MiB")
            self._held_bytes += more
        place.size += more


@dataclass(eq=False, slots=True)
class Place:
    intake: Intake
    size: int = 0

    def hold(self, size: int) -> None:
        """Make room for a request that has reached this many bytes, or refuse it."""
        self.intake._grow(self, size)
