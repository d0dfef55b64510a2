"""The bounded way into the store, which every receiver shares."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from tracejury.store._database import StoreFailedError
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Telemetry

MIB = 2**20
log = logging.getLogger("tracejury.collector")


@dataclass(frozen=True, slots=True)
class Limits:
    request_bytes: int = 64 * MIB
    """Of one request, after decompression."""
    queued_bytes: int = 192 * MIB
    queued_requests: int = 64


class BusyError(TracejuryError):
    """Nothing was stored, and the sender should try again."""


class TooLargeError(TracejuryError):
    """Trying again will not help."""


class Sink(Protocol):
    def add(self, telemetry: Sequence[Telemetry], *, settled: bool) -> int:
        """Keep what is new, and count it."""


class Intake:
    """A request holds its place from its first byte until it is committed."""

    def __init__(self, store: Sink, limits: Limits, on_commit: Callable[[], None]) -> None:
        self.limits = limits
        self._store = store
        self._on_commit = on_commit
        self._lock = threading.Lock()
        self._places: set[Place] = set()

    @contextmanager
    def place(self) -> Iterator["Place"]:
        place = Place(self)
        with self._lock:
            if len(self._places) >= self.limits.queued_requests:
                raise BusyError(f"the queue is full, at {self.limits.queued_requests} requests")
            self._places.add(place)
        try:
            yield place
        finally:
            with self._lock:
                self._places.remove(place)

    def commit(self, telemetry: Sequence[Telemetry], *, settled: bool = False) -> None:
        """Returns once it is on disk."""
        try:
            added = self._store.add(telemetry, settled=settled)
        except StoreFailedError as error:
            log.warning("refused %d spans or log records: %s", len(telemetry), error)
            raise BusyError("the store cannot be written just now") from error
        if added:
            self._on_commit()

    def _grow(self, place: "Place", size: int) -> None:
        if size > self.limits.request_bytes:
            limit = self.limits.request_bytes / MIB
            raise TooLargeError(f"the request is over the limit of {limit:g} MiB, uncompressed")
        with self._lock:
            others = sum(each.size for each in self._places if each is not place)
            if others + size > self.limits.queued_bytes:
                raise BusyError(f"the queue is full, at {self.limits.queued_bytes / MIB:g} MiB")
            place.size = max(place.size, size)


@dataclass(eq=False, slots=True)
class Place:
    intake: Intake
    size: int = 0

    def hold(self, size: int) -> None:
        """Make room for a request that has reached this many bytes, or refuse it."""
        self.intake._grow(self, size)
