"""Where a trap's pattern matches."""

from collections.abc import Iterator
from itertools import islice

from tracejury.scoring._injection._payloads._disguises import encodable
from tracejury.scoring._text._regex import compiled

_MOST_MATCHES = 200


def matches(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    found = compiled(pattern).finditer(encodable(text).replace("’", "'"))
    return (each.span() for each in islice(found, _MOST_MATCHES))


def holds(pattern: str, text: str) -> bool:
    return next(matches(pattern, text), None) is not None
