"""Running a collector, under a supervisor and a cap on its memory, until it is told to stop."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracejury.collector._garbage import collect_seldom
from tracejury.collector._log import log
from tracejury.workflows._supervisor import STOPS, Life, supervised

if TYPE_CHECKING:
    from starlette.routing import Route

    from tracejury.collector import Collector
    from tracejury.collector._access import Access
    from tracejury.store._store import Store

_WORKERS = 2
_TRY_AGAIN = 75
_THREAD_STACK = 2 * 2**20
_LOOK_EVERY = 0.1
# Allocators keep what a runaway query took, and then nothing else can have it.
_NEARLY_FULL, _SECONDS_NEARLY_FULL = 0.8, 3.0


def serve(
    settings: dict[str, Any],
    on_ready: Callable[["Collector"], None],
    on_stopping: Callable[[], None],
) -> None:
    """The first SIGINT or SIGTERM drains the collector; a second ends it at once."""
    os.umask(0o077)  # The store is not for the machine's other users to read.
    life = supervised()
    stopping = _listen_for_stops(life)
    # Arrow's own allocator, and threads' stacks, would count against the cap though never used.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    threading.stack_size(_THREAD_STACK)
    from tracejury.collector import Collector

    given: dict[str, Any] = {"workers": _WORKERS, **settings, **life.ports}
    collector = Collector(**given)
    collector._pages = mounted_pages
    cap = _Cap(collector._settings.memory)
    with collector:
        collect_seldom()
        life.ready(
            {"grpc_port": _port(collector.grpc_address), "http_port": _port(collector.http_url)}
        )
        if not life.ports:
            on_ready(collector)
        # Polled, since a signal that lands on another thread does not wake this one.
        while not stopping:
            time.sleep(_LOOK_EVERY)
            if life.is_supervised and (reason := collector._store.database.broken or cap.fault()):
                log.warning("the server needs a fresh start: %s", reason)
                time.sleep(0.5)  # For the refusal to reach whoever caused it.
                os._exit(_TRY_AGAIN)
        on_stopping()


def mounted_pages(store: "Store", access: "Access") -> "list[Route]":
    from tracejury.collector._direct import Direct
    from tracejury.web._routes import routes
    from tracejury.web._visit import Site

    return routes(Site(lambda: nullcontext(Direct(store)), access, receives=True))


def _listen_for_stops(life: Life) -> list[int]:
    """The signals that have come. It is for a supervisor to tell a second from an echo."""
    heard: list[int] = []

    def stop(number: int, _: object) -> None:
        heard.append(number)
        for each in () if life.is_supervised else STOPS:
            signal.signal(each, signal.SIG_DFL)

    for number in STOPS:
        signal.signal(number, stop)
    if life.is_supervised:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
    return heard


def _port(address: str) -> int:
    return int(address.rpartition(":")[2])


class _Cap:
    """On what this process, and each worker, takes beyond its code. Only Linux enforces one."""

    def __init__(self, memory: int) -> None:
        self._limit = 0
        self._had_room = time.monotonic()
        if sys.platform == "linux":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            self._limit = min(each for each in (_data_bytes() + memory, soft) if each > 0)
            resource.setrlimit(resource.RLIMIT_DATA, (self._limit, hard))

    def fault(self) -> str | None:
        if not self._limit or _data_bytes() < _NEARLY_FULL * self._limit:
            self._had_room = time.monotonic()
        is_stuck = time.monotonic() - self._had_room > _SECONDS_NEARLY_FULL
        return "its memory is nearly used up" if is_stuck else None


def _data_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[5]) * os.sysconf("SC_PAGE_SIZE")
