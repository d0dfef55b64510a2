"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re

from tracejury.screens._shell._marks import unmarked

_ESCAPE = r"\\(?:(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5})|(0?[0-7]{1,3})|(.))"
_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unescaped(text: str) -> str:
    return re.sub(_ESCAPE, _letter, text) if "\\" in text else text


def _letter(escape: re.Match[str]) -> str:
    hexadecimal, octal, other = escape.groups()
    if other:
        return _LETTERS.get(other, escape[0])
    return unmarked(chr(int(hexadecimal[1:], 16) if hexadecimal else int(octal, 8)))
