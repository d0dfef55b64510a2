"""The pages alone, on a store that is opened only while a page is made."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path

from starlette.applications import Starlette

from tracejury.collector._access import Access
from tracejury.collector._collector import access_at, reachable
from tracejury.collector._connect import connect, store_path
from tracejury.collector._connection import Connection
from tracejury.collector._direct import Direct
from tracejury.collector._http import authority, listen, resolve, serving_http
from tracejury.collector._remote import Remote
from tracejury.collector._settings import Settings, gather_settings
from tracejury.collector._tls import checked_tls
from tracejury.web._routes import routes
from tracejury.web._visit import Site

_LISTING_LASTS = 10.0
_LONGEST_HOLD = 2.0
# Longer than those who wait for the file leave between their tries.
_TURN = 0.25

Opener = Callable[[], AbstractContextManager[Connection]]


def settings_at(host: str) -> Settings:
    config = os.environ.get("TRACEJURY_CONFIG")
    return Settings.of(gather_settings(Path(config) if config else None, {"host": host}))


@contextmanager
def serving_pages(
    db: Path | None,
    url: str | None,
    settings: Settings,
    port: int = 0,
    lake: str | None = None,
    since: datetime | None = None,
) -> Iterator[str]:
    """Gives their address. They have the tokens and the certificate that a collector would."""
    ip, tls = resolve(settings.host), checked_tls(settings.tls_cert, settings.tls_key)
    access = access_at(ip, settings, receives=False)
    source = _of_a_store(db, url, access) if lake is None else _of_a_lake(lake, since)
    with source as opener, listen(ip, port, "HTTP") as listener:
        site = Site(opener, access, receives=False, is_a_lake=lake is not None)
        where = authority(reachable(ip), listener.getsockname()[1])
        with serving_http(listener, Starlette(routes=routes(site)), tls):
            yield f"{'https' if tls else 'http'}://{where}"


@contextmanager
def _of_a_lake(url: str, since: datetime | None) -> Iterator[Opener]:
    from tracejury.collector._of_a_lake import connect_to_lake

    with connect_to_lake(url, since) as lake:
        yield lambda: nullcontext(lake.no_older_than(_LISTING_LASTS))


@contextmanager
def _of_a_store(db: Path | None, url: str | None, access: Access) -> Iterator[Opener]:
    opener = partial(_opened, db if url else store_path(db), url, is_guarded=not access.is_open)
    with opener() as store:
        store.sql("SELECT 1")
    with closing(_Shared(opener)) as shared:
        yield shared.borrowed


@contextmanager
def _opened(db: Path | None, url: str | None, *, is_guarded: bool) -> Iterator[Connection]:
    with connect(db, url=url) as store:
        # The note beside the store holds a token, which must not open its collector to everyone.
        if isinstance(store, Remote) and not is_guarded:
            store.drop_token()
        yield store


class _Shared:
    """A process can open the file only once, so pages that overlap share it.

    They could go on overlapping for ever, so other processes are given a turn every few seconds.
    """

    def __init__(self, opener: Opener) -> None:
        self._opener, self._opened = opener, ExitStack()
        self._changed, self._borrowers = threading.Condition(), 0
        self._held_since = self._closed_at = -math.inf

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        with self._changed:
            self._changed.wait_for(lambda: not (self._borrowers and self._is_overdue()))
            if not self._borrowers:
                self._open()
            self._borrowers += 1
        try:
            yield self._store
        finally:
            with self._changed:
                self._borrowers -= 1
                if not self._borrowers:
                    self.close()

    def close(self) -> None:
        with self._changed:
            self._opened.close()
            self._closed_at = time.monotonic()
            self._changed.notify_all()

    def _is_overdue(self) -> bool:
        return (
            isinstance(self._store, Direct) and time.monotonic() > self._held_since + _LONGEST_HOLD
        )

    def _open(self) -> None:
        is_a_new_hold = time.monotonic() > self._closed_at + _TURN
        if not is_a_new_hold and self._is_overdue():
            time.sleep(_TURN)
            is_a_new_hold = True
        self._store = self._opened.enter_context(self._opener())
        if is_a_new_hold:
            self._held_since = time.monotonic()
