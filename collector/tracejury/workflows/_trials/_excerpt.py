"""The end of what a child process wrote, fit to be shown and stored."""

import os
import re

from tracejury.redaction._masking import mask_named, mask_secrets
from tracejury.writers._plain import printable

_LOOKED_AT, _KEPT = 2**16, 4000
_SHORTEST_SECRET = 8
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")


def excerpt(written: bytes) -> str:
    """Masked before it is cut, since half a secret would not be known for one."""
    text = _COLOUR.sub("", written[-_LOOKED_AT:].decode(errors="replace"))
    # A key that it inherited from us need not look like one.
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and value in text:
            text = text.replace(value, mask_named(name, value))
    text = printable(mask_secrets(text)).strip()
    return text if len(text) <= _KEPT else f"…{text[-_KEPT:]}"
