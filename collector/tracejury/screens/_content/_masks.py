"""A match that shows where a value is, and nothing of it."""

import re

from tracejury.screens._content._passages import Found

# Only a plain name is shown: any other neighbour could be a part of a second secret.
_NAME = (
    r"""(?:^|[\s"'{(,?&$])([A-Za-z][A-Za-z_.-]{1,39})["']? ?(?:=>|:=|[:=]) ?["']?(?:Bearer )?\Z"""
)
_NEARBY = 56


def masked(found: Found, text: str, *, personal: bool = False) -> str:
    from tracejury.redaction._masking import SECRETS  # Only an alarm pays for it.

    mask = found.value
    if not is_mask(mask):
        mask = SECRETS.mask(found.kind, found.value, personal=personal)
    name = re.compile(_NAME).search(text, max(0, found.start - _NEARBY), found.start)
    return f"{name[1]} = {mask}" if name else mask


def is_mask(value: str) -> bool:
    return value.startswith("[secret:") and re.fullmatch(r"\[secret:\w+:\w+\]", value) is not None
