"""The thread that deletes what has aged: by retention, and traces with no agent activity."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tracejury.collector._log import log
from tracejury.collector._settings import Settings
from tracejury.store._deleting import Deleted, expired, without_agents
from tracejury.store._store import Store

_SWEEP_EVERY = 600.0
# A trace may show its first agent span long after its first span.
_IDLE_PERIODS_BEFORE_DROPPING = 20


@contextmanager
def sweeping(
    store: Store, settings: Settings, on_deleted: Callable[[str, Deleted], None]
) -> Iterator[None]:
    patience = _IDLE_PERIODS_BEFORE_DROPPING * settings.idle_timeout
    rules = [("retention", expired, settings.retention)] if settings.retention else []
    rules += [("non_agent", without_agents, patience)] if settings.drop_non_agent else []
    stopping = threading.Event()

    def sweep() -> None:
        while not stopping.is_set():
            for cause, choose, age in rules:
                try:
                    while not stopping.is_set() and (
                        gone := store.sweep(choose, time.time() - age)
                    ):
                        on_deleted(cause, gone)
                except Exception as error:
                    log.warning("old traces could not be deleted: %s", error)
            stopping.wait(min(_SWEEP_EVERY, *(age / 4 for *_, age in rules)))

    thread = threading.Thread(target=sweep, name="tracejury-upkeep", daemon=True)
    if rules:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        if rules:
            thread.join()
