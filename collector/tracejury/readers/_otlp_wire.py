"""A protobuf request cut into its records, so that each is parsed alone.

The stock parser fails a whole request for one bad string, and builds all that the bytes describe
before anything can be counted.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError

from tracejury.readers._otlp_common import Group, as_utf8, attempt, decode_resource, decode_scope
from tracejury.readers._otlp_limits import DEEPEST, TOO_DEEP, Allowance, Counted
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Origin

# However it is filled, a message of this size takes under 200 MB to parse.
_SMALL = 2 * 2**20
_VARINT, _SIZED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_KINDS = {_VARINT, _SIZED, *_FIXED_SIZES}
_FIELDS = Counted.FIELDS
# Field numbers, the same for traces and logs.
_RESOURCES, _SCOPES, _RECORDS = 1, 2, 2
_LISTS = ("ArrayValue", "KeyValueList")
_COUNTED = {
    "events": Counted.EVENTS,
    "links": Counted.EVENTS,
    "entity_refs": Counted.SCOPES,
    **dict.fromkeys(("attributes", "values", "id_keys", "description_keys"), Counted.VALUES),
}
_DAMAGED = "not valid OTLP: the protobuf is damaged or cut off"


def wire_groups(body: bytes, of_resource: Any, of_scope: Any, left: Allowance) -> Iterator[Group]:
    """`of_resource` and `of_scope` are the message types of the two outer lists."""

    def read_resource(data: bytes) -> Origin:
        return decode_resource(parse(of_resource, data, left), left)

    def read_scope(data: bytes, resource: Origin) -> Origin:
        return decode_scope(parse(of_scope, data, left), resource, left)

    for each in _split(memoryview(body), _RESOURCES, Counted.SCOPES, left)[0]:
        scopes, rest = _split(each, _SCOPES, Counted.SCOPES, left)
        resource = attempt("resource", read_resource, rest)
        for scope in scopes:
            records, rest = _split(scope, _RECORDS, Counted.RECORDS, left)
            is_sound = isinstance(resource, Origin)
            yield attempt("scope", read_scope, rest, resource) if is_sound else resource, records


def parse_at_once(message: Any, data: bytes | memoryview) -> Any:
    """None unless the data is small and sound."""
    try:
        return message.FromString(data) if len(data) <= _SMALL else None
    except DecodeError:
        return None


def parse(message: Any, data: bytes | memoryview, allowance: Allowance) -> Any:
    if (parsed := parse_at_once(message, data)) is not None:
        return parsed
    # Decoding will take from the allowance; this only looks ahead.
    ahead = Allowance(allowance.left.copy())
    try:
        mended = bytearray(data)
        _inspect(mended, 0, len(data), message.DESCRIPTOR, ahead, 0)
        return message.FromString(memoryview(mended))
    except DecodeError as error:
        raise TracejuryError(_DAMAGED) from error
    finally:
        allowance.left[_FIELDS] = ahead.left[_FIELDS]


def text_field(number: int, allowance: Allowance) -> Callable[[memoryview], str | None]:
    """Finds the start of one string in a message that may be damaged, to name the message by."""

    def find(data: memoryview) -> str | None:
        with suppress(TracejuryError):
            for found, _, start, end in _sized_fields(data, 0, len(data), allowance):
                if found == number:
                    return str(data[start:end][:240], errors="replace")
        return None

    return find


def _split(
    data: memoryview, number: int, what: Counted, allowance: Allowance
) -> tuple[list[memoryview], bytes]:
    """The items of one repeated field, and the message without them."""
    items: list[memoryview] = []
    rest, after_item = bytearray(), 0
    for found, tag_at, start, end in _sized_fields(data, 0, len(data), allowance):
        if found == number:
            allowance.take(what)
            items.append(data[start:end])
            if after_item < tag_at:
                rest += data[after_item:tag_at]
            after_item = end
    rest += data[after_item:]
    return items, bytes(rest)


def _inspect(
    data: bytearray, start: int, end: int, message: Any, allowance: Allowance, depth: int
) -> None:
    """Count what a message holds, check its depth, and mend its text in place."""
    layout, is_list = _layout(message)
    if is_list and (depth := depth + 1) > DEEPEST:
        raise TracejuryError(TOO_DEEP)
    for number, _, first, last in _sized_fields(data, start, end, allowance):
        is_text, inner, what = layout.get(number, (False, None, None))
        if what:
            allowance.take(what)
        if is_text:
            data[first:last] = as_utf8(data[first:last])
        elif inner and first < last:
            _inspect(data, first, last, inner, allowance, depth)


@cache
def _layout(message: Any) -> tuple[dict[int, tuple[bool, Any, Counted | None]], bool]:
    return {
        each.number: (
            each.type == FieldDescriptor.TYPE_STRING,
            each.message_type,
            _COUNTED.get(each.name),
        )
        for each in message.fields
    }, message.name in _LISTS


def _sized_fields(
    data: memoryview | bytearray, at: int, end: int, allowance: Allowance
) -> Iterator[tuple[int, int, int, int]]:
    """Of each string or message: its field number, and where its tag and its content lie."""
    while at < end:
        allowance.take(_FIELDS)
        tag_at = at
        tag, at = _varint(data, at, end)
        if tag < 8 or (kind := tag & 7) not in _KINDS:
            raise TracejuryError(_DAMAGED)
        if kind in _FIXED_SIZES:
            at += _FIXED_SIZES[kind]
            continue
        number, at = _varint(data, at, end)
        if kind == _SIZED:
            start, at = at, at + number
            if at <= end:
                yield tag >> 3, tag_at, start, at
    if at > end:
        raise TracejuryError(_DAMAGED)


def _varint(data: memoryview | bytearray, at: int, end: int) -> tuple[int, int]:
    if at < end and (number := data[at]) < 0x80:
        return number, at + 1
    if at + 1 < end and (second := data[at + 1]) < 0x80:
        return data[at] - 0x80 + (second << 7), at + 2
    number = 0
    for index, byte in enumerate(data[at : min(at + 10, end)]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, at + index + 1
    raise TracejuryError(_DAMAGED)
