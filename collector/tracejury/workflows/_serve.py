"""Running a collector, under a supervisor and a cap on its memory, until it is told to stop."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from tracejury.collector._garbage import collect_seldom
from tracejury.collector._log import log
from tracejury.workflows._memory import Cap, reserve_little
from tracejury.workflows._supervisor import STOPS, Life, supervised

if TYPE_CHECKING:
    from starlette.routing import Route

    from tracejury.collector import Collector
    from tracejury.collector._access import Access
    from tracejury.scoring._masker import Masker
    from tracejury.store._store import Store

_WORKERS = 2
_TRY_AGAIN = 75
_LOOK_EVERY = 0.1


def serve(
    settings: dict[str, Any],
    on_ready: Callable[["Collector"], None],
    on_stopping: Callable[[], None],
) -> None:
    """The first SIGINT or SIGTERM drains the collector; a second ends it at once."""
    os.umask(0o077)  # The store is not for the machine's other users to read.
    life = supervised()
    stopping = _listen_for_stops(life)
    reserve_little()
    from tracejury.collector import Collector

    given: dict[str, Any] = {"workers": _WORKERS, **settings, **life.ports}
    collector = Collector(**given)
    collector._pages = mounted_pages
    cap = Cap(collector._settings.memory)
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


def mounted_pages(store: "Store", access: "Access", masker: "Masker | None") -> "list[Route]":
    from tracejury.collector._direct import Direct
    from tracejury.web._routes import routes
    from tracejury.web._visit import Site

    masked = masker.text if masker else str
    return routes(Site(lambda: nullcontext(Direct(store)), access, receives=True, masked=masked))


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
