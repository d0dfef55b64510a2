"""The parts of OTLP that spans and logs share: values, resources and scopes."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, TypeVar

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from tracejury.readers._otlp_limits import (
    DEEPEST,
    TOO_DEEP,
    UNLIMITED,
    Allowance,
    Counted,
    TooManyError,
)
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Origin

Item = TypeVar("Item")

Group = tuple[Origin | str, Sequence[Any]]
"""The records of one scope, still undecoded, with their origin or what is wrong with it."""

LATEST_NS = 2**63 - 1

_VALUES = Counted.VALUES
_ALL_FIELDS = attrgetter(*(each.name for each in fields(Origin)))
_PIECE = 2**20
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")


def gather(
    groups: Iterable[Group],
    decode: Callable[[Any, Origin, Allowance], Item],
    noun: str,
    name_of: Callable[[Any], str | None],
    allowance: Allowance,
) -> tuple[list[Item], list[str]]:
    """The records that can be kept, and a reason for each of the others."""
    kept: list[Item] = []
    rejected: list[str] = []

    def reject(record: Any, fault: object) -> None:
        named = f" ({name[:60]!r:.80})" if (name := name_of(record)) else ""
        rejected.append(f"{noun} {len(kept) + len(rejected) + 1}{named}: {fault}")

    for origin, records in groups:
        if isinstance(origin, str):
            for record in records:
                reject(record, origin)
            continue
        if records and allowance is not UNLIMITED:
            allowance.take(Counted.ORIGIN_TEXT, _text_size(origin) * len(records))
        for record in records:
            try:
                kept.append(decode(record, origin, allowance))
            except TooManyError:
                raise
            except TracejuryError as fault:
                reject(record, fault)
    return kept, rejected


def _text_size(origin: Origin) -> int:
    return len(repr(_ALL_FIELDS(origin)))


def attempt(part: str, decode: Callable[..., Origin], *arguments: Any) -> Origin | str:
    """A resource or a scope, or what is wrong with it."""
    try:
        return decode(*arguments)
    except TooManyError:
        raise
    except TracejuryError as fault:
        return f"in its {part}, {fault}"


def as_utf8(text: bytes | bytearray) -> bytes | bytearray:
    """Of the same length. Half a surrogate pair becomes U+FFFD, and any other bad byte `?`."""
    if text.isascii():
        return text
    # Counted, since each replacement takes a hundred bytes of memory.
    whole = _SURROGATE.sub("\ufffd".encode(), text, count=100)
    pieces = (bytes(whole[at : at + _PIECE]) for at in range(0, len(whole), _PIECE))
    decoded = codecs.iterdecode(pieces, "utf-8", "surrogateescape")
    return b"".join(piece.encode(errors="replace") for piece in decoded)


def check_times(first: int, second: int) -> None:
    if first >= LATEST_NS or second >= LATEST_NS:
        raise TracejuryError("its time is past the year 2262")


def message_groups(
    resources: Sequence[Any], scopes: str, records: str, allowance: Allowance
) -> Iterable[Group]:
    """Of a request that is already parsed. `scopes` and `records` name its fields."""
    for of_resource in resources[:]:
        allowance.take(Counted.SCOPES)
        resource = attempt("resource", decode_resource, of_resource, allowance)
        for of_scope in getattr(of_resource, scopes)[:]:
            origin, items = resource, getattr(of_scope, records)
            allowance.take(Counted.SCOPES)
            allowance.take(Counted.RECORDS, len(items))
            if isinstance(resource, Origin):
                origin = attempt("scope", decode_scope, of_scope, resource, allowance)
            yield origin, items


def decode_resource(holder: Any, allowance: Allowance) -> Origin:
    resource = holder.resource
    origin = Origin(
        decode_attributes(resource.attributes, allowance),
        holder.schema_url,
        resource_dropped_attributes=resource.dropped_attributes_count,
    )
    for entity in resource.entity_refs:
        allowance.take(Counted.SCOPES)
        allowance.take(_VALUES, len(entity.id_keys) + len(entity.description_keys))
        origin.resource_entities.append(
            {
                "type": entity.type,
                "id_keys": list(entity.id_keys),
                "description_keys": list(entity.description_keys),
                "schema_url": entity.schema_url,
            }
        )
    return origin


def decode_scope(holder: Any, resource: Origin, allowance: Allowance) -> Origin:
    scope = holder.scope
    return Origin(
        resource.resource,
        resource.resource_schema_url,
        scope.name,
        scope.version,
        decode_attributes(scope.attributes, allowance),
        holder.schema_url,
        scope.dropped_attributes_count,
        resource.resource_dropped_attributes,
        resource.resource_entities,
    )


def encode_origin(origin: Origin, of_resource: Any, of_scope: Any) -> None:
    resource, scope = of_resource.resource, of_scope.scope
    of_resource.schema_url = origin.resource_schema_url
    resource.dropped_attributes_count = origin.resource_dropped_attributes
    encode_attributes(origin.resource, resource.attributes)
    for entity in origin.resource_entities:
        resource.entity_refs.add(**entity)
    of_scope.schema_url = origin.scope_schema_url
    scope.name = origin.scope_name
    scope.version = origin.scope_version
    scope.dropped_attributes_count = origin.scope_dropped_attributes
    encode_attributes(origin.scope_attributes, scope.attributes)


def decode_attributes(
    pairs: Sequence[KeyValue], allowance: Allowance = UNLIMITED, depth: int = 0
) -> dict[str, Any]:
    allowance.take(_VALUES, len(pairs))
    # Most values are text, and asking for it outright is quicker than asking for the type.
    # A slice is quicker to walk than the container, whose end is an IndexError.
    return {
        pair.key: pair.value.string_value or decode_value(pair.value, allowance, depth)
        for pair in pairs[:]
    }


def decode_value(value: AnyValue, allowance: Allowance, depth: int = 0) -> Any:
    kind = value.WhichOneof("value")
    # An index refers to a table that only profiles have; the specification reads it as empty.
    if kind is None or kind == "string_value_strindex":
        return None
    if kind != "array_value" and kind != "kvlist_value":
        return getattr(value, kind)
    if depth == DEEPEST:
        raise TracejuryError(TOO_DEEP)
    if kind == "kvlist_value":
        return decode_attributes(value.kvlist_value.values, allowance, depth + 1)
    items = value.array_value.values
    allowance.take(_VALUES, len(items))
    return [item.double_value or decode_value(item, allowance, depth + 1) for item in items]


def encode_attributes(attributes: Mapping[str, Any], pairs: Any) -> None:
    """In place, since protobuf copies a message that is made apart."""
    add = pairs.add
    for key, value in attributes.items():
        pair = add()
        pair.key = key
        if type(value) is str:
            pair.value.string_value = value
        else:
            encode_value(value, pair.value)


def encode_value(value: Any, target: AnyValue) -> None:
    match value:
        case None:
            target.SetInParent()
        case bool():
            target.bool_value = value
        case int() if -(2**63) <= value < 2**63:
            target.int_value = value
        case float():
            target.double_value = value
        case bytes():
            target.bytes_value = value
        case list():
            target.array_value.SetInParent()
            add = target.array_value.values.add
            for item in value:
                encode_value(item, add())
        case dict():
            target.kvlist_value.SetInParent()
            encode_attributes(value, target.kvlist_value.values)
        case _:
            target.string_value = str(value)
