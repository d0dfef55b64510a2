"""The bytes of an OTLP/JSON request as a document, so that no one span in it can fail the parse."""

import re
from typing import Any

import jiter

from tracejury.readers._otlp_common import as_utf8
from tracejury.readers._otlp_limits import LIMITS, Allowance, Counted
from tracejury.trajectory import TracejuryError

# Past all that a value within the limit can need, and short of the parser's own 200.
_DEEPEST_JSON = 180
# No byte of UTF-8, so they can stand for the escapes that would hide where a string ends.
_BACKSLASH, _QUOTE = b"\xfe\xfe", b"\xff\xff"
_NOT_MARKS = bytes(set(range(256)) - set(b'"{[,'))
_CHUNK = 2**18
_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"]*+"?)*+(?:([\[{])|([\]}])|\Z)')
_HIGH, _LOW = rb"\\u[dD][89abAB][0-9a-fA-F]{2}", rb"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_LONE_SURROGATE = re.compile(rb"%b(?!%b)|%b(?<!%b.{6})" % (_HIGH, _LOW, _LOW, _HIGH))


def load(body: bytes) -> Any:
    body = body.removeprefix(b"\xef\xbb\xbf")
    if not body or body.isspace():
        return {}
    _check_count(body)
    try:
        return jiter.from_json(body)
    except ValueError:
        pass
    text = _LONE_SURROGATE.sub(
        rb"\\ufffd", _masked(bytes(as_utf8(body))), count=LIMITS[Counted.RECORDS]
    )
    try:
        try:
            return jiter.from_json(_unmasked(text))
        except ValueError as error:
            if not str(error).startswith("recursion"):
                raise
        return jiter.from_json(_unmasked(_pruned(text)))
    except ValueError as error:
        raise TracejuryError(f"not valid JSON: {error}") from error


def _masked(text: bytes) -> bytes:
    return text.replace(b"\\\\", _BACKSLASH).replace(b'\\"', _QUOTE)


def _unmasked(text: bytes) -> bytes:
    return text.replace(_QUOTE, b'\\"').replace(_BACKSLASH, b"\\\\")


def _check_count(body: bytes) -> None:
    """Outside strings, each value but the first follows a bracket or a comma."""
    most = LIMITS[Counted.VALUES]
    if len(body) <= most or len(body.translate(None, _NOT_MARKS + b'"')) <= most:
        return
    marks = _masked(body).translate(None, _NOT_MARKS)
    allowance, in_string = Allowance(), 0
    for start in range(0, len(marks), _CHUNK):
        parts = marks[start : start + _CHUNK].split(b'"')
        allowance.take(Counted.VALUES, sum(map(len, parts[in_string::2])))
        in_string = (in_string + len(parts) - 1) % 2


def _pruned(masked: bytes) -> bytes:
    """With null for whatever lies too deep. The span that holds it is then rejected alone."""
    kept, resume, depth = bytearray(), 0, 0
    for match in _NEXT_BRACKET.finditer(masked):
        if match[1]:
            depth += 1
            if depth == _DEEPEST_JSON:
                kept += masked[resume : match.start(1)] + b"null"
                resume = len(masked)
        elif match[2]:
            if depth == _DEEPEST_JSON:
                resume = match.end()
            depth -= 1
            if depth <= 0:
                break
    return bytes(kept) + masked[resume:]
