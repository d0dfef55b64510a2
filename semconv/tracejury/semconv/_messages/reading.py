"""Messages, from the shapes in which providers and frameworks write them."""

from collections.abc import Iterator, Mapping
from typing import Any

from tracejury.semconv._messages.combined import HOSTED_TYPES, split_combined
from tracejury.semconv._messages.parts import (
    CALL_TYPES,
    RESULT_TYPES,
    part_call,
    part_result,
    part_text,
    read_call,
    result_message,
)
from tracejury.semconv._messages.types import Message, Role, ToolCall
from tracejury.semconv._values import Attributes, first, label, mapping, sequence, structure, text

ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool-call": "assistant",
    "tool": "tool",
    "function": "tool",
    "tool-response": "tool",
}
_ITEM_TYPES = CALL_TYPES | RESULT_TYPES | HOSTED_TYPES | {"reasoning"}
_THOUGHT_ENDS = {"<think>": "</think>", "<thinking>": "</thinking>"}
_LONGEST_KEPT = 1_000_000

_latest: dict[Role, tuple[str, list[Message]]] = {}
"""By default role, the JSON list that was read last, less its closing bracket, and its messages."""


def read_messages(value: Any, default_role: Role = "user") -> list[Message]:
    """Messages from a list, one message, plain text, or the JSON of any of these."""
    if not (isinstance(value, str) and value.endswith("]") and len(value) <= _LONGEST_KEPT):
        return _read_all(sequence(value), default_role)
    known, items = _beyond_the_latest(value, default_role) or ([], structure(value))
    if not (items and isinstance(items, list)):
        return _read_all(sequence(value), default_role)
    messages = known + _read_all(items, default_role)
    _latest[default_role] = value[:-1].rstrip(), messages
    return messages.copy()


def _beyond_the_latest(source: str, default_role: Role) -> tuple[list[Message], list[Any]] | None:
    """Each model call repeats the conversation so far, so only what it adds needs reading."""
    opening, known = _latest.get(default_role, ("", []))
    if not (opening and source.startswith(f"{opening},")):
        return None
    added = structure(f"[{source[len(opening) + 1 :]}")
    return (known, added) if added and isinstance(added, list) else None


def _read_all(items: list[Any], default_role: Role) -> list[Message]:
    return [message for item in items for message in _read_one(item, default_role)]


def is_message(item: Any) -> bool:
    """Whether the item says who speaks, or is one of the Responses API's items that do not."""
    item = unwrap_message(item)
    if not isinstance(item, Mapping):
        return False
    return _role(item) is not None or ("role" not in item and label(item, "type") in _ITEM_TYPES)


def unwrap_message(item: Any) -> Any:
    """A message's own fields, out of the envelopes that LangChain puts round them."""
    if isinstance(item, list | tuple) and len(item) == 2 and _role({"role": item[0]}):
        return {"role": item[0], "content": item[1]}
    if not isinstance(item, Mapping) or "role" in item:
        return item
    if isinstance(fields := item.get("kwargs"), Mapping):
        return {"type": (sequence(item.get("id")) or [None])[-1], **fields}
    if isinstance(fields := item.get("data"), Mapping) and _role(item):
        return {**fields, "type": item["type"]}
    return item


def _role(item: Attributes) -> Role | None:
    name = (label(item, "role", "type") or "").strip().lower()
    return ROLES.get(name.removesuffix("chunk").removesuffix("message"))


def _read_one(item: Any, default_role: Role) -> Iterator[Message]:
    item = unwrap_message(item)
    if not isinstance(item, Mapping):
        yield Message(default_role, text(item) or "")
    elif (role := _role(item)) is None and label(item, "type") in _ITEM_TYPES:
        yield from _from_parts("assistant", [item], ())
    else:
        yield from _from_fields(role or default_role, item)


def _from_fields(role: Role, item: Attributes) -> Iterator[Message]:
    body = first(item, "parts", "content", "refusal")
    parts = list(body) if isinstance(body, list | tuple) else [body]
    if role == "tool":
        results = [result for part in parts if (result := part_result(part))]
        yield from results or [result_message({**item, "response": body, "id": _call_id(item)})]
        return
    if isinstance(body, Mapping) and not (part_text(body) or part_call(body) or part_result(body)):
        parts = [text(body)]
    extras = mapping(item.get("additional_kwargs"))
    listed = (
        sequence(item.get("tool_calls")) + sequence(item.get("invalid_tool_calls"))
        or item.get("function_call")
        or first(extras, "tool_calls", "function_call")
    )
    yield from _from_parts(role, parts, tuple(read_call(mapping(c)) for c in sequence(listed)))


def _call_id(item: Attributes) -> Any:
    """LangChain's `id` is the message's own, but other sources keep the call's there."""
    return first(item, "tool_call_id", "call_id") or (item.get("id") if "role" in item else None)


def _from_parts(role: Role, parts: list[Any], listed: tuple[ToolCall, ...]) -> Iterator[Message]:
    parts = list(split_combined(parts))
    # Anthropic cuts one sentence into blocks where its citations change.
    cited = any(isinstance(part, Mapping) and part.get("citations") for part in parts)
    said = ("" if cited else "\n").join(filter(None, map(part_text, parts)))
    # LangChain lists again the calls that stand in a provider's parts.
    calls = listed or tuple(filter(None, map(part_call, parts)))
    results = list(filter(None, map(part_result, parts)))
    if role != "assistant":
        yield from results
        if said:
            yield Message(role, said)
        return
    said = _without_thoughts(said)
    if results:  # The provider ran the tools itself, and then spoke.
        yield from ([Message(role, "", calls)] if calls else [])
        yield from results
        calls = ()
    if said or calls:
        yield Message(role, said, calls)


def _without_thoughts(said: str) -> str:
    for start, end in _THOUGHT_ENDS.items():
        if said.lstrip().startswith(start):
            return said.partition(end)[2].lstrip()
    return said
