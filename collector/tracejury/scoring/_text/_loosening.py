"""From a Python pattern, one for re2 that matches wherever the first could begin.

It is made of the parsed pattern, and only ever leaves conditions out, so it stays right whatever
the pattern becomes. It reads the text that `plain_bytes` gives, and its match begins one character
early, which lets it stand in for a look-behind.
"""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

BEGINNING = "\n"
"""Stands before a text's first character."""
_FOREIGN_WORD, _FOREIGN_OTHER = "Q", "\x7f"
"""What each character beyond ASCII is read as, so that words begin and end where they did."""
_ASCII = "".join(map(chr, range(128)))
_ANY = frozenset(_ASCII)
_FOREIGN = frozenset(_FOREIGN_WORD + _FOREIGN_OTHER)
_FOLDING_TO_ASCII = "İıſ\u212a"
_CHARACTERS = ("LITERAL", "NOT_LITERAL", "IN", "ANY")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ASSERTIONS = ("ASSERT", "ASSERT_NOT")
_MOST_COUNTED, _MOST_REQUIRED = 8, 32
"""A longer count is left open, which keeps the automaton small."""


class _Part(NamedTuple):
    kind: str
    value: Any
    flags: int


def loosened(pattern: str, flags: int) -> bytes:
    parsed = _parser.parse(pattern, flags)
    return _opening(list(_parts(parsed, parsed.state.flags)), _ANY).encode()


def plain_bytes(text: str) -> bytes:
    """A byte for each character."""
    return text.encode("ascii", __name__)


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    foreign = error.object[error.start : error.end]
    return "".join(_FOREIGN_WORD if it.isalnum() else _FOREIGN_OTHER for it in foreign), error.end


codecs.register_error(__name__, _stand_ins)


def _parts(parsed: Any, flags: int) -> Iterator[_Part]:
    """Without the groups around them."""
    for code, value in parsed:
        if code.name == "SUBPATTERN":
            _, added, removed, inner = value
            yield from _parts(inner, _compiler._combine_flags(flags, added, removed))
        elif code.name == "ATOMIC_GROUP":
            yield from _parts(value, flags)
        else:
            yield _Part(code.name, tuple(value) if code.name == "IN" else value, flags)


def _opening(parts: list[_Part], before: frozenset[str]) -> str:
    """`before` holds the characters that may stand before the parts."""
    if not parts:
        return _one_of(before)
    (kind, value, flags), *rest = parts
    if not _looks_around(parts[0]):
        return _one_of(before) + _sequence(parts, is_last=True)
    if kind == "BRANCH":
        return "|".join(_opening([*_parts(each, flags), *rest], before) for each in value[1])
    inner, looks_ahead = list(_parts(value[1], flags)), value[0] > 0
    if looks_ahead:
        return _opening(inner if kind == "ASSERT" else rest, before)
    if inner and inner[-1].kind in _CHARACTERS:
        if kind == "ASSERT":
            before &= _characters(inner[-1])
        elif len(inner) == 1:
            before -= _characters(inner[0]) - _FOREIGN - {BEGINNING}
    return _opening(rest, before)


def _looks_around(part: _Part) -> bool:
    """Before it has matched anything."""
    if part.kind != "BRANCH":
        return part.kind in _ASSERTIONS
    firsts = (next(_parts(choice, part.flags), None) for choice in part.value[1])
    return any(first and _looks_around(first) for first in firsts)


def _sequence(parts: list[_Part], *, is_last: bool) -> str:
    pieces = (_loose(it, is_last=is_last and at == len(parts)) for at, it in enumerate(parts, 1))
    return "".join(pieces)


def _loose(part: _Part, *, is_last: bool) -> str:
    """With nothing after it, what a part looks ahead for may as well be matched."""
    kind, value, flags = part

    def group(*choices: Any, is_last: bool = is_last) -> str:
        each = (_sequence(list(_parts(choice, flags)), is_last=is_last) for choice in choices)
        return f"(?:{'|'.join(each)})"

    if kind in _CHARACTERS:
        return _one_of(_characters(part))
    if kind == "BRANCH":
        return group(*value[1])
    if kind in _REPEATS:
        least, most, inner = value
        count = f"{{{min(least, _MOST_REQUIRED)},{most if most <= _MOST_COUNTED else ''}}}"
        return group(inner, is_last=False) + count
    if kind == "GROUPREF_EXISTS":
        return group(value[1], value[2] or ())
    if kind in _ASSERTIONS:
        return group(value[1]) if is_last and kind == "ASSERT" and value[0] > 0 else ""
    if kind == "AT":
        boundary = "" if flags & re.ASCII else r"\b"
        anchors = {"AT_BEGINNING": "(?m:^)", "AT_END": "(?m:$)", "AT_BOUNDARY": boundary}
        return anchors.get(value.name, "")
    return "(?s:.*)"


@cache
def _characters(part: _Part) -> frozenset[str]:
    """Those that the part may match in `plain_bytes`. `re` itself is asked."""
    kind, value, flags = part
    alone = _parser.SubPattern(_parser.State(), [(getattr(_parser, kind), value)])
    found = frozenset(_compiler.compile(alone, flags).findall(_ASCII + _FOLDING_TO_ASCII))
    members = value if kind == "IN" else [(getattr(_parser, kind), value)]
    is_ascii = found <= _ANY and all(
        (code.name == "LITERAL" and each < 128) or (code.name == "RANGE" and each[1] < 128)
        for code, each in members
    )
    return found if is_ascii else found & _ANY | _FOREIGN


@cache
def _one_of(characters: frozenset[str]) -> str:
    listed = "".join(rf"\x{ord(each):02x}" for each in sorted(characters))
    return f"[{listed}]" if listed else r"[^\x00-\xff]"
