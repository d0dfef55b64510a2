"""Choosing the dialect of a span."""

import logging
from functools import cache

from tracejury.semconv._dialects.any_agent import AnyAgent
from tracejury.semconv._dialects.autogen import AutoGen
from tracejury.semconv._dialects.aws import AWS
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._dialects.claude_code import ClaudeCode
from tracejury.semconv._dialects.crewai import CrewAI
from tracejury.semconv._dialects.genai import GenAI
from tracejury.semconv._dialects.google_adk import GoogleADK
from tracejury.semconv._dialects.guarded import Guarded
from tracejury.semconv._dialects.openai_agents import OpenAIAgents
from tracejury.semconv._dialects.openinference import OpenInference
from tracejury.semconv._dialects.openllmetry import OpenLLMetry
from tracejury.semconv._dialects.pydantic_ai import PydanticAI
from tracejury.semconv._dialects.smolagents import Smolagents
from tracejury.semconv._dialects.strands import Strands
from tracejury.semconv._dialects.vercel import Vercel
from tracejury.semconv._operation import Operation
from tracejury.semconv._values import Attributes

_log = logging.getLogger("tracejury")
_ENTRY_POINTS = "tracejury.dialects"
# The first that matches wins, so each variation stands before the conventions that it varies.
_BUILT_IN = (
    *(AWS(), CrewAI(), Smolagents(), OpenInference(), Vercel(), OpenLLMetry()),
    *(Strands(), GoogleADK(), AutoGen(), OpenAIAgents(), PydanticAI(), AnyAgent()),
    *(ClaudeCode(), GenAI()),
)


def register_dialect(dialect: Dialect) -> None:
    """Have this process try `dialect` before all others."""
    if not isinstance(dialect, Dialect):
        raise TypeError(f"register_dialect takes an instance of a Dialect, not {dialect!r}")
    _dialects().insert(0, Guarded(dialect))


def dialect_of(attributes: Attributes) -> Dialect | None:
    for dialect in _dialects():
        if dialect.matches(attributes):
            return dialect
    return None


def identify(attributes: Attributes, span_name: str) -> Operation | None:
    """What a span did, in whichever dialect it says so. None if it is no agent activity."""
    dialect = dialect_of(attributes)
    return dialect.operation(attributes, span_name) if dialect else None


@cache
def _dialects() -> list[Dialect]:
    return [*map(Guarded, installed_dialects()), *_BUILT_IN]


@cache
def installed_dialects() -> list[Dialect]:
    from importlib.metadata import entry_points  # Slow, and `--help` needs no dialect.

    installed: list[Dialect] = []
    for entry in entry_points(group=_ENTRY_POINTS):
        try:
            dialect = entry.load()()
            if not isinstance(dialect, Dialect):
                raise TypeError("it is no Dialect")
            installed.append(dialect)
        except Exception as error:
            _log.warning("the dialect %s could not be loaded: %r", entry.value, error)
    return installed
