"""OTLP/JSON's scalars and attribute values. A misspelling with a clear meaning is kept."""

import base64
import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from tracejury.readers._format import listed
from tracejury.readers._otlp_limits import DEEPEST, TOO_DEEP
from tracejury.trajectory import TracejuryError

Fields = dict[str, Any]

INT32, UINT32, UINT64 = range(-(2**31), 2**31), range(2**32), range(2**64)

_SNAKE = re.compile("_([a-z])")
_LONGEST_KEY = 40
_NUMBER = re.compile(r"-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?", re.ASCII)


def fields_of(item: Any, what: str = "it") -> Fields:
    """An object, with its keys in lowerCamelCase also where they came as in the .proto files."""
    if type(item) is not dict:
        if item is None:
            return {}
        raise TracejuryError(f"{what} must be an object")
    if "_" not in "".join(item):
        return item
    return {_camel(key): value for key, value in item.items()} | item


def _camel(key: str) -> str:
    return _SNAKE.sub(lambda match: match[1].upper(), key) if len(key) <= _LONGEST_KEY else key


def _wrong(key: str, expected: str, value: Any) -> TracejuryError:
    if isinstance(value, dict | list):
        shown = "an object" if isinstance(value, dict) else "a list"
    else:
        shown = repr(value[:40] if isinstance(value, str) else value)
    return TracejuryError(f'"{key}" must be {expected}, not {shown:.50}')


def text(fields: Fields, key: str) -> str:
    value = fields.get(key)
    if type(value) is str:
        return value
    if value is None:
        return ""
    if type(value) in (int, float):
        return str(value)
    raise _wrong(key, "text", value)


def whole(fields: Fields, key: str, bounds: range) -> int:
    if (value := fields.get(key)) is None:
        return 0
    number = _number(value)
    if type(number) is float and number.is_integer():
        number = int(number)
    if type(number) is not int or number not in bounds:
        raise _wrong(key, f"a whole number from {bounds[0]} to {bounds[-1]}", value)
    return number


def _number(value: Any) -> Any:
    if type(value) is str:
        if value.isdecimal() and len(value) <= 20:
            return int(value)
        if _NUMBER.fullmatch(value):
            exact = Decimal(value)
            return int(exact) if exact == int(exact) else float(exact)
    return value


def identifier(fields: Fields, key: str) -> bytes:
    """In hex, or in the base64 that a stock protobuf library writes."""
    if (value := fields.get(key)) is None:
        return b""
    try:
        return bytes.fromhex(value)
    except (ValueError, TypeError):
        return _binary(value, key, "hex digits")


def _binary(value: Any, key: str, expected: str) -> bytes:
    if type(value) is str:
        with suppress(ValueError):
            return base64.b64decode(value + "=" * (-len(value) % 4), b"-_", validate=True)
    raise _wrong(key, expected, value)


def attributes(holder: Fields, key: str = "attributes", depth: int = 0) -> dict[str, Any]:
    found = {}
    for pair in listed(holder, key):
        if type(pair) is not dict:
            raise TracejuryError(f'each item of "{key}" must be an object')
        if type(name := pair.get("key")) is not str:
            name = text(pair, "key")
        held = pair.get("value")
        if type(held) is dict and type(string := held.get("stringValue")) is str:
            found[name] = string
        else:
            found[name] = any_value(held, depth)
    return found


def any_value(held: Any, depth: int = 0) -> Any:
    if type(held) is not dict:
        if type(held) is list:
            raise _wrong("value", "an object", held)
        return held
    for key, value in held.items():
        if value is not None and (read := _READERS.get(key) or _READERS.get(_camel(key))):
            return read(value, depth)
    return None


def _string(value: Any, _: int) -> str:
    return text({"stringValue": value}, "stringValue")


def _boolean(value: Any, _: int) -> bool:
    if value not in (True, False, "true", "false"):
        raise _wrong("boolValue", "true or false", value)
    return value in (True, "true")


def _integer(value: Any, _: int) -> int | float:
    """JavaScript sends any whole number as one, however far past 64 bits."""
    number = _number(value)
    if type(number) is int:
        return number
    if type(number) is not float or not math.isfinite(number):
        raise _wrong("intValue", "a whole number", value)
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def _double(value: Any, _: int) -> float:
    if type(value) is float:
        return value
    if type(value) in (int, str):
        with suppress(ValueError, OverflowError):
            return float(value)
    raise _wrong("doubleValue", "a number", value)


def _array(value: Any, depth: int) -> list[Any]:
    if depth == DEEPEST:
        raise TracejuryError(TOO_DEEP)
    items = listed(fields_of(value, '"arrayValue"'), "values")
    return [any_value(item, depth + 1) for item in items]


def _map(value: Any, depth: int) -> dict[str, Any]:
    if depth == DEEPEST:
        raise TracejuryError(TOO_DEEP)
    return attributes(fields_of(value, '"kvlistValue"'), "values", depth + 1)


_READERS = {
    "stringValue": _string,
    "boolValue": _boolean,
    "intValue": _integer,
    "doubleValue": _double,
    "bytesValue": lambda value, _: _binary(value, "bytesValue", "base64"),
    "arrayValue": _array,
    "kvlistValue": _map,
}
