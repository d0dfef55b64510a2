"""Our attribute names, and what each dialect's attributes mean."""

from typing import TYPE_CHECKING

from tracejury.semconv._lazy import on_first_use

if TYPE_CHECKING:
    from tracejury.semconv import attributes
    from tracejury.semconv._content import Content, Guardrail, Handoff
    from tracejury.semconv._dialects.base import Dialect
    from tracejury.semconv._lookup import register_dialect
    from tracejury.semconv._messages import read_messages
    from tracejury.semconv._operation import Kind, Operation, Usage
else:
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "attributes": "attributes",
            "_content": "Content Guardrail Handoff",
            "_dialects.base": "Dialect",
            "_lookup": "register_dialect",
            "_messages": "read_messages",
            "_operation": "Kind Operation Usage",
        },
    )

__all__ = [
    "Content",
    "Dialect",
    "Guardrail",
    "Handoff",
    "Kind",
    "Operation",
    "Usage",
    "attributes",
    "read_messages",
    "register_dialect",
]
