"""JSON that loses nothing.

What JSON cannot say becomes an object with one key: `{"$bytes": BASE64}`, `{"$double": "nan"}`
or `{"$integer": DIGITS}`. A real key that looks like one of these gains another `$`.
"""

import base64
import math
from collections.abc import Callable
from typing import Any

import orjson

_READERS: dict[str, Callable[[str], Any]] = {
    "$bytes": base64.b64decode,
    "$double": float,
    "$integer": int,
}
# orjson refuses an integer that is too large.
_NEVER_TAGGED = frozenset((str, int, bool))
_PLAIN_INTEGERS = range(-(2**63), 2**64)


def dumps(value: Any) -> str:
    return encoded(value).decode()


def encoded(value: Any) -> bytes:
    """Most values need no tag, and the plain JSON shows it: orjson writes a NaN as null."""
    try:
        plain = orjson.dumps(value)
    except TypeError:
        return orjson.dumps(_tag(value))
    if _is_flat(value) or not (b'"$' in plain or b"null" in plain):
        return plain
    return orjson.dumps(_tag(value))


def _is_flat(value: Any) -> bool:
    """As most attributes are, whose long text then need not be searched."""
    return (
        type(value) is dict
        and _NEVER_TAGGED.issuperset(map(type, value.values()))
        and "$" not in "".join(value)
    )


def loads(text: str) -> Any:
    value = orjson.loads(text)
    return _untag(value) if '"$' in text else value


def _looks_like_tag(key: str) -> bool:
    return key.startswith("$") and f"${key.lstrip('$')}" in _READERS


def _tag(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            f"${key}" if "$" in key and _looks_like_tag(key) else key: (
                item if item is None or type(item) is str else _tag(item)
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_tag(item) for item in value]
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"$double": repr(value)}
    if type(value) is int and value not in _PLAIN_INTEGERS:
        return {"$integer": str(value)}
    return value


def _untag(value: Any) -> Any:
    if isinstance(value, list):
        return [_untag(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (key := next(iter(value))) in _READERS:
        return _READERS[key](value[key])
    return {key[1:] if _looks_like_tag(key) else key: _untag(item) for key, item in value.items()}
