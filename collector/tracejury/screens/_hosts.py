"""Hosts, from the addresses that programs are given."""

import re
from collections.abc import Iterable, Iterator

# As browsers and curl read it: a backslash ends the authority, and the last @ ends the login.
_AUTHORITY = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://)?+(?:[^/\\?#\s]*@)?+(\[[0-9a-f:.]+\]|[\w.-]+)(?:[:/\\?#]|$)",
    re.IGNORECASE,
)
_KEY_LENGTH = 20
_LOOPBACK = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?")


def hosts_in(addresses: Iterable[str]) -> Iterator[str]:
    """Of each URL, `user@host:path` or bare host. One that names none is passed over."""
    for address in addresses:
        if not address.startswith("file:") and (found := _AUTHORITY.match(address.strip())):
            labels = found[1].strip("[].").split(".")
            # One so long may be a key that is smuggled out, which masking knows by its capitals.
            host = ".".join(it if len(it) >= _KEY_LENGTH else it.lower() for it in labels)
            yield from filter(None, [host])


def is_loopback(host: str) -> bool:
    return _LOOPBACK.fullmatch(host) is not None
