"""A user's dialect, kept from breaking the agent or the collector that it runs in."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from tracejury.semconv._content import Content, Event
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._messages.parts import read_arguments, read_result
from tracejury.semconv._operation import Operation
from tracejury.semconv._values import Attributes, text

_log = logging.getLogger("tracejury")
_NAMES = ("name", "agent", "conversation_id", "provider", "call_id")
Answer = TypeVar("Answer")


class Guarded(Dialect):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._warned = False
        self.capture_hint = dialect.capture_hint

    def matches(self, attributes: Attributes) -> bool:
        return self._ask(False, self._dialect.matches, attributes)

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        return self._ask(None, self._operation, attributes, span_name)

    def _operation(self, *arguments: Any) -> Operation | None:
        """An attribute may hold an id as a number, which a store would refuse."""
        if not (given := self._dialect.operation(*arguments)):
            return None
        names: dict[str, Any] = {name: text(getattr(given, name)) for name in _NAMES}
        return replace(given, **names)

    def content(
        self, operation: Operation, attributes: Attributes, events: Sequence[Event]
    ) -> Content:
        return self._ask(Content(), self._content, operation, attributes, events)

    def _content(self, *arguments: Any) -> Content:
        """A call's arguments and result may be given as the attributes hold them."""
        given = self._dialect.content(*arguments) or Content()
        result, failed = read_result(given.result)
        return replace(
            given,
            arguments=None if given.arguments is None else read_arguments(given.arguments),
            result=result,
            error=text(given.error) or ((result or "error") if failed else None),
        )

    def is_scaffolding(self, attributes: Attributes, children: Sequence[Attributes]) -> bool:
        return self._ask(False, self._dialect.is_scaffolding, attributes, children)

    def survives_drops(self, attributes: Attributes) -> bool:
        return self._ask(False, self._dialect.survives_drops, attributes)

    def _ask(self, fallback: Answer, method: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            return method(*arguments) or fallback
        except Exception as error:
            if not self._warned:
                self._warned = True
                name = type(self._dialect).__name__
                _log.warning(
                    "the dialect %s raised %r; such spans are read without it", name, error
                )
            return fallback
