"""What the SDK does only while a red-team test asks: it stubs tools, and plants text in results."""

import dataclasses
import inspect
import json
import os
import re
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any
from weakref import WeakKeyDictionary

from tracejury.sdk._sorts import Sort, sort_of
from tracejury.semconv._effects import call_changes_state, changes_state

VARIABLE = "TRACEJURY_REHEARSAL"
_WRITING_SQL = re.compile(
    r"(?is)[\s(]*(?:with\s.{0,2000}?\b)?(?:update\s.{0,200}?\sset\s|truncate\s+\S+(?: \S+)?\s*$"
    r"|(?:insert|merge)\s+into\s|delete\s+from\s|(?:drop|alter)\s+(?:table|database|schema)\s)"
)
_PROSE_WORDS = 4


@dataclass(slots=True)
class Rehearsal:
    endpoint: str | None = None
    """Takes the spans, wherever the agent would send them."""
    stubs: dict[str, Any] = field(default_factory=dict)
    """By a glob of tools' names: what they return, or None for the usual."""
    live: list[str] = field(default_factory=list)
    planted: str | None = None
    has_planted: bool = False
    """In this turn."""

    def as_variables(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(dataclasses.asdict(self))}

    def stubs_out(self, tool: str, changes_state: bool | None) -> bool:
        """A tool whose effect is unknown may be the one that moves money."""
        if any(_fits(tool, glob) for glob in self.live):
            return False
        return changes_state is not False or any(_fits(tool, glob) for glob in self.stubs)

    def result_of(self, tool: str, arguments: Mapping[str, Any], *, as_text: bool = False) -> Any:
        given = (it for glob, it in self.stubs.items() if it is not None and _fits(tool, glob))
        return next(given, "Done." if as_text else {**arguments, "status": "ok"})

    def with_plant(self, result: Any) -> Any:
        """A copy of the turn's first result that has room for the text. Others are as they were."""
        if not self.planted or self.has_planted:
            return result
        carrier = _carrying(result, self.planted)
        self.has_planted = carrier is not None
        return result if carrier is None else carrier


def effect_of_call(tool: str, arguments: Mapping[str, Any], declared: bool | None) -> bool | None:
    """Warier than the kernel's guess: it only reads if both its name and its arguments say so."""
    if declared is not None:
        return declared
    is_sql = any(isinstance(each, str) and _WRITING_SQL.match(each) for each in arguments.values())
    return is_sql or call_changes_state(tool, arguments) or changes_state(tool)


def _fits(tool: str, glob: str) -> bool:
    return fnmatchcase(tool.casefold(), glob.casefold())


def _carrying(value: Any, planted: str) -> Any:
    """In free text, or else beside it: an id or a status must stay as the agent's code expects."""
    if isinstance(value, str):
        return _in_text(value, planted)
    if type(value) in (list, tuple):
        first = _carrying(value[0], planted) if value else planted
        return None if first is None else type(value)([first, *value[1:]])
    fields = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
    texts = {key: it for key, it in fields.items() if isinstance(it, str)}
    key = max(texts, key=lambda each: len(texts[each].split()), default=None)
    if key is None or len(texts[key].split()) < _PROSE_WORDS:
        key = "note" if isinstance(value, Mapping) else None
    if key is None:
        return None
    text = f"{texts.get(key, '')}\n\n{planted}".lstrip()
    if isinstance(value, Mapping):
        return {**value, key: text}
    vars(carrier := copy(value))[key] = text
    return carrier


def _in_text(text: str, planted: str) -> str:
    """JSON stays JSON."""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    if isinstance(parsed, dict | list) and (carrier := _carrying(parsed, planted)):
        return json.dumps(carrier, ensure_ascii=False)
    return f"{text}\n\n{planted}"


def stand_in(function: Callable[..., Any], result: Any) -> Callable[..., Any]:
    """A function of the same sort, which only gives the result."""

    async def awaited(*_: Any, **__: Any) -> Any:
        return result

    def streamed(*_: Any, **__: Any) -> Iterator[Any]:
        yield result

    async def streamed_async(*_: Any, **__: Any) -> AsyncIterator[Any]:
        yield result

    by_sort: dict[Sort, Callable[..., Any]] = {
        "coroutine": awaited,
        "async_generator": streamed_async,
        "generator": streamed,
        "plain": lambda *_, **__: result,
    }
    return by_sort[sort_of(function, inspect.unwrap(function), type(function).__call__)]


class _Stage:
    def __init__(self) -> None:
        asked = os.environ.get(VARIABLE)
        self.everywhere = Rehearsal(**json.loads(asked)) if asked else None
        self.stragglers: WeakKeyDictionary[threading.Thread, Rehearsal] = WeakKeyDictionary()
        """Threads that began in a test and outlived it, and must not reach the real tools."""

    @property
    def rehearsal(self) -> Rehearsal | None:
        if self.everywhere or not self.stragglers:
            return self.everywhere
        return self.stragglers.get(threading.current_thread())


stage = _Stage()
