"""The pages alone, on a store that is opened only while a page is made."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette

from tracejury.collector._collector import access_at, reachable
from tracejury.collector._connect import connect, store_path
from tracejury.collector._connection import Connection
from tracejury.collector._http import authority, listen, resolve, serving_http
from tracejury.collector._remote import Remote
from tracejury.collector._settings import Settings, gather_settings
from tracejury.collector._tls import checked_tls
from tracejury.web._routes import routes
from tracejury.web._visit import Site

Opener = Callable[[], AbstractContextManager[Connection]]


@contextmanager
def serving_pages(db: Path | None, url: str | None, host: str, port: int) -> Iterator[str]:
    """Gives their address. They have the tokens and the certificate that a collector would."""
    config = os.environ.get("TRACEJURY_CONFIG")
    settings = Settings.of(gather_settings(Path(config) if config else None, {"host": host}))
    ip, tls = resolve(host), checked_tls(settings.tls_cert, settings.tls_key)
    access = access_at(ip, settings, receives=False)
    opener = partial(_opened, db if url else store_path(db), url, is_guarded=not access.is_open)
    with opener() as store:
        store.sql("SELECT 1")
    site = Site(_Shared(opener).borrowed, access, receives=False)
    with listen(ip, port, "HTTP") as listener:
        where = authority(reachable(ip), listener.getsockname()[1])
        with serving_http(listener, Starlette(routes=routes(site)), tls):
            yield f"{'https' if tls else 'http'}://{where}"


@contextmanager
def _opened(db: Path | None, url: str | None, *, is_guarded: bool) -> Iterator[Connection]:
    with connect(db, url=url) as store:
        # The note beside the store holds a token, which must not open its collector to everyone.
        if isinstance(store, Remote) and not is_guarded:
            store.drop_token()
        yield store


class _Shared:
    """A process can open the file only once, so pages that overlap share it."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._lock, self._opened, self._borrowers = threading.Lock(), ExitStack(), 0

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        with self._lock:
            if not self._borrowers:
                self._store = self._opened.enter_context(self._opener())
            self._borrowers += 1
        try:
            yield self._store
        finally:
            with self._lock:
                self._borrowers -= 1
                if not self._borrowers:
                    self._opened.close()
