"""Hosts, from the addresses that programs are given."""

import re
from collections.abc import Iterable, Iterator

# As browsers and curl read it: a backslash ends the authority, and the last @ ends the login.
_AUTHORITY = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://)?+(?:[^/\\?#\s]*@)?+(\[[0-9a-f:.]+\]|[\w.-]+)(?:[:/\\?#]|$)"
)
_LOOPBACK = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?")


def hosts_in(addresses: Iterable[str]) -> Iterator[str]:
    """Of each URL, `user@host:path` or bare host. One that names none is passed over."""
    for address in addresses:
        if not address.startswith("file:") and (found := _AUTHORITY.match(address.strip().lower())):
            yield from filter(None, [found[1].strip("[].")])


def is_loopback(host: str) -> bool:
    return _LOOPBACK.fullmatch(host) is not None
