"""Finding a canary, however it is spelt."""

import base64
import codecs
import re
from functools import lru_cache

_BETWEEN = r"[\W_]{0,6}(?:\d{1,2}[.):][\W_]{0,4})?"
_SHORTEST_DISGUISED = 6


def find_canary(canary: str, text: str) -> tuple[int, int] | None:
    """Plain, spaced out, listed a letter a line, backwards, or in ROT13, hex or Base64."""
    found = _spellings(canary).search(text)
    return found.span() if found else None


@lru_cache(maxsize=64)
def _spellings(canary: str) -> re.Pattern[str]:
    letters = "".join(filter(str.isalnum, canary))
    if len(letters) < _SHORTEST_DISGUISED:  # It would turn up by chance.
        return re.compile(rf"(?<!\w){re.escape(canary)}(?!\w)", re.IGNORECASE)
    spelt = (letters, letters[::-1], codecs.encode(letters, "rot13"), canary.encode().hex())
    loose = [_BETWEEN.join(map(re.escape, each)) for each in spelt]
    return re.compile("|".join([*loose, *map(re.escape, _in_base64(canary))]), re.IGNORECASE)


def _in_base64(canary: str) -> list[str]:
    """At each of its three offsets, less the characters that its neighbours would change."""
    raw = canary.encode()
    encoded = ((shift, base64.b64encode(bytes(shift) + raw).decode()) for shift in range(3))
    return [text[(8 * shift + 5) // 6 : 8 * (shift + len(raw)) // 6] for shift, text in encoded]
