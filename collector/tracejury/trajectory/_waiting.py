"""Calls that wait for their other half. Ids may be absent or reused, so they are tried first."""

import json
from collections import deque
from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeVar

from tracejury.semconv._messages import ToolCall
from tracejury.semconv._transfers import agent_key

Item = TypeVar("Item")

_spell = json.JSONEncoder(default=str, sort_keys=True).encode


class Waiting(Generic[Item]):
    """Finds an item by any of its call's keys, in constant time."""

    def __init__(self, *, trust_ids: bool) -> None:
        self._trust_ids = trust_ids
        self._queues: dict[Hashable, deque[tuple[Item, str | None]]] = {}
        self._latest: dict[Hashable, deque[tuple[Item, str | None]]] = {}
        self._taken: dict[int, Item] = {}

    def add(self, items: Iterable[tuple[Item, ToolCall]], *, same_reply: bool = False) -> None:
        """Add the calls of one model reply. They hide older ones that were never answered."""
        if not same_reply:
            self._latest = {}
        for item, call in items:
            for key in (*_keys(call.id, call.name, call.arguments), "any"):
                self._queues[key] = queue = self._latest.setdefault(key, deque())
                queue.append((item, call.id))

    def take(
        self, call_id: str | None, name: str | None, arguments: dict[str, Any] | None = None
    ) -> Item | None:
        keys = _keys(call_id, name, arguments)
        return self._take(keys if name else [*keys, "any"], call_id)

    def take_exactly(self, call: ToolCall) -> Item | None:
        keys = _keys(call.id, call.name, call.arguments)
        return self._take([key for key in keys if key[0] in ("exact", "arguments")], call.id)

    def remove(self, item: Item) -> None:
        self._taken[id(item)] = item

    def _take(self, keys: Iterable[Hashable], call_id: str | None) -> Item | None:
        for key in keys:
            queue = self._queues.get(key)
            while queue and id(queue[0][0]) in self._taken:
                queue.popleft()
            if not queue or (self._trust_ids and call_id and queue[0][1] not in (None, call_id)):
                continue
            item, _ = queue.popleft()
            self.remove(item)
            return item
        return None


def _keys(call_id: str | None, name: str | None, arguments: Any) -> list[tuple[str | None, ...]]:
    """The closest match first."""
    tool = name and agent_key(name)
    spelt = _spell(arguments)
    keys: list[tuple[str | None, ...]] = []
    if call_id:
        keys += [("exact", call_id, tool, spelt), ("id", call_id, tool), ("id", call_id)]
    if tool:
        keys += [("arguments", tool, spelt), ("name", tool)]
    return keys
