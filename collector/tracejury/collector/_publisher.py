"""The thread that seals the store into its lake."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from tracejury.collector._background import in_background
from tracejury.collector._log import log
from tracejury.collector._outlets import OutletStatus
from tracejury.collector._settings import Settings
from tracejury.lake._files import Files, LakeError, lake_url
from tracejury.store import _unpublished as unpublished
from tracejury.store._database import Database
from tracejury.writers._plain import one_line

if TYPE_CHECKING:
    from tracejury.lake._sealing import Sealer

_LONGEST_PAUSE_AFTER_ERROR = 10.0
_SECONDS_TO_FINISH = 10.0


@contextmanager
def publishing(database: Database, settings: Settings) -> "Iterator[Publisher | None]":
    if settings.lake == "off":
        unpublished.set_lake(database, None)
    elif settings.lake:
        publisher = Publisher(database, settings.lake, settings.lake_every)
        with publisher.running():
            yield publisher
        return
    elif earlier := unpublished.lake_of(database)[0]:
        log.warning(
            "this store was published to %s, and retention keeps what is not there yet: "
            "give --lake again, or --lake off",
            one_line(earlier),
        )
    yield None


class Publisher:
    def __init__(self, database: Database, url: str, every: float) -> None:
        self._database, self.url, self._every = database, lake_url(url), every
        self._files = Files(self.url)
        self._sealer: Sealer | None = None
        self._last_error: str | None = None
        self._stopping, self._deadline = threading.Event(), math.inf
        try:
            self._open()
        except LakeError as error:  # An outage must not stop us from receiving.
            self._note(error)
            if unpublished.lake_of(database)[0] != self.url:
                unpublished.set_lake(database, self.url)

    def running(self) -> AbstractContextManager[None]:
        """On leaving, it has a few seconds for what is left. The rest waits for the next start."""
        return in_background("lake", self._work, self._stop)

    def _stop(self) -> None:
        self._deadline = time.monotonic() + _SECONDS_TO_FINISH
        self._stopping.set()

    def status(self) -> OutletStatus:
        with self._database.snapshot() as cursor:
            waiting = unpublished.waiting(cursor)
        sealed = self._sealer.sealed if self._sealer else 0
        return OutletStatus("lake", waiting.items, waiting.size, sealed, 0, self._last_error)

    def _open(self) -> "Sealer":
        """Anew before each sealing."""
        # Loaded late, since Parquet would slow every start.
        from tracejury.lake._layout import Lake, Layout
        from tracejury.lake._sealing import Sealer

        # A lake that was here and is gone may be a volume that is not mounted: none is made.
        url, lake_id = unpublished.lake_of(self._database)
        lake = Lake.among(self._files, None if url == self.url and lake_id else Layout())
        unpublished.set_lake(self._database, self.url, lake.layout.id)
        if not self._sealer or self._sealer.lake != lake:
            self._sealer = Sealer(self._database, lake)
        return self._sealer

    def _work(self) -> None:
        is_the_last = False
        while not is_the_last:
            is_the_last = self._stopping.is_set()
            try:
                while self._open().seal_some() and time.monotonic() < self._deadline:
                    pass
                self._last_error = None
            except Exception as error:
                self._note(error)
            after_error = _LONGEST_PAUSE_AFTER_ERROR if self._last_error else self._every
            self._stopping.wait(min(self._every, after_error))

    def _note(self, error: Exception) -> None:
        if self._last_error is None:
            log.warning("cannot publish for now, and nothing is lost: %s", one_line(str(error)))
        self._last_error = one_line(str(error) or repr(error))
