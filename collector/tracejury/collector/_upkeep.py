"""The threads that delete what has aged, and make room on a disk that is nearly full."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

from tracejury.collector._background import in_background
from tracejury.collector._log import log
from tracejury.collector._settings import Settings
from tracejury.store._deleting import Deleted, Doomed, expired, without_agents
from tracejury.store._statements import Cursor
from tracejury.store._store import Store

_SWEEP_EVERY = 600.0
_MAKE_ROOM_EVERY = 2.0
# A trace may show its first agent span long after its first span.
_IDLE_PERIODS_BEFORE_DROPPING = 20


@contextmanager
def upkeep(
    store: Store, settings: Settings, on_deleted: Callable[[str, Deleted], None]
) -> Iterator[None]:
    def sweep(cause: str, choose: Callable[[Cursor, float], Doomed], age: float) -> bool:
        if gone := store.sweep(choose, time.time() - age):
            on_deleted(cause, gone)
        return bool(gone)

    patience = _IDLE_PERIODS_BEFORE_DROPPING * settings.idle_timeout
    rules = [("retention", expired, settings.retention)] if settings.retention else []
    rules += [("non_agent", without_agents, patience)] if settings.drop_non_agent else []
    with ExitStack() as chores:
        chores.enter_context(_repeating("make room", store.database.make_room, _MAKE_ROOM_EVERY))
        for cause, choose, age in rules:
            chore, pause = partial(sweep, cause, choose, age), min(_SWEEP_EVERY, age / 4)
            chores.enter_context(_repeating("delete old traces", chore, pause))
        yield


def _repeating(
    aim: str, chore: Callable[[], bool | None], pause: float
) -> AbstractContextManager[None]:
    """Without the pause, while the chore says that there is more to do."""
    stopping = threading.Event()

    def repeat() -> None:
        while not stopping.is_set():
            try:
                if chore():
                    continue
            except Exception as error:
                log.warning("could not %s: %s", aim, error)
            stopping.wait(pause)

    return in_background("upkeep", repeat, stopping.set)
