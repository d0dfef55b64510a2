"""Finding the way to a store."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracejury.collector._access import TOKEN_VARIABLE
from tracejury.collector._address import Address, read_address, remove_address
from tracejury.collector._connection import Connection
from tracejury.collector._direct import Direct
from tracejury.collector._remote import Remote
from tracejury.store._database import WHOLE, Share, StoreHeldError
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError

_PATIENCE = 40.0


@contextmanager
def connect(
    db: str | os.PathLike[str] | None = None, *, url: str | None = None, create: bool = False
) -> Iterator[Connection]:
    """The store in the file `db`, through the collector that holds it if one does; or at `url`.

    With neither, the file is TRACEJURY_DB, or TRACEJURY_CONFIG's, or else `tracejury.duckdb`.
    """
    if url and db:
        raise TracejuryError("give the store's file or a collector's address, not both")
    if url:
        with Remote(url, os.environ.get(TOKEN_VARIABLE, "").strip()) as remote:
            yield remote
        return
    found = open_or_find(store_path(db), create=create, patience=_PATIENCE)
    if isinstance(found, Address):
        with Remote(found.url, found.token, nearby=found) as remote:
            yield remote
    else:
        with found:
            yield Direct(found)


def store_path(db: str | os.PathLike[str] | None) -> Path:
    name = db or os.environ.get("TRACEJURY_DB") or _configured_path() or "tracejury.duckdb"
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises for an unknown user.


def _configured_path() -> Path | None:
    if not (config := os.environ.get("TRACEJURY_CONFIG")):
        return None
    from tracejury.collector._settings import gather_settings

    return gather_settings(Path(config), {}).get("db")


def open_or_find(
    path: Path, *, create: bool, patience: float, share: Share = WHOLE
) -> Store | Address:
    """The open store, or the address of the collector that holds it.

    Any other holder is brief (a command, or a collector that is starting or stopping), so wait.
    """
    deadline = time.monotonic() + patience
    while True:
        try:
            store = Store(path, create=create, share=share)
        except StoreHeldError:
            if (address := read_address(path)) and _answers(address):
                return address
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.1)
        else:
            # Since we could open the file, whoever left an address is dead.
            with suppress(OSError):
                remove_address(path)
            return store


def _answers(address: Address) -> bool:
    with Remote(address.url, None, nearby=address) as remote:
        return remote.instance() == address.instance
