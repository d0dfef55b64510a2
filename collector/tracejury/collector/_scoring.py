"""The thread that works through the store's backlog."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from tracejury.collector._background import in_background
from tracejury.collector._crew import Crew
from tracejury.collector._log import log
from tracejury.collector._round import Round
from tracejury.store._store import Store
from tracejury.writers._plain import one_line

_LOOK_EVERY = 1.0
_PAUSE_AFTER_ERROR = 5.0
# Supervisors such as Kubernetes allow 30 s in all.
_SECONDS_TO_FINISH = 15.0


class Scorer:
    """Leads its crew from a thread of its own, so that no sender waits for it."""

    def __init__(self, store: Store, crew: Crew, idle_timeout: float) -> None:
        self.held_up: str | None = None
        self._crew = crew
        self._round = Round(store, crew, self._is_late)
        self._idle_timeout = idle_timeout
        self._started_at = time.time()
        self._deadline = math.inf
        self._woken = threading.Event()
        self._stopping = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, it has a few seconds to score what is due. The rest stays queued."""
        with closing(self._crew), in_background("scorer", self._work, self._stop):
            yield

    def _stop(self) -> None:
        self._deadline = time.monotonic() + _SECONDS_TO_FINISH
        self._stopping.set()
        self.wake()

    def _work(self) -> None:
        last_round = False
        while not last_round:
            self._woken.clear()
            last_round = self._stopping.is_set()
            try:
                while not self._is_late() and self._work_once():
                    self.held_up = None
                self.held_up = None
            except Exception as error:
                self.held_up = one_line(str(error) or repr(error))
                log.warning("scoring is held up, and its work stays queued: %s", self.held_up)
                self._stopping.wait(_PAUSE_AFTER_ERROR)
            if not self._stopping.is_set():
                self._woken.wait(min(_LOOK_EVERY, self._idle_timeout / 2))

    def _work_once(self) -> bool:
        """New runs and old ones take turns, so that neither kind can starve the other."""
        scored = self._round.score_some(self._quiet_before())
        return (not self._stopping.is_set() and self._round.rescore_some()) or scored

    def _is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    def _quiet_before(self) -> float:
        """Time while we were down does not count as quiet: senders may be about to retry."""
        moment = time.time() - self._idle_timeout
        return moment if moment >= self._started_at else -math.inf
