"""What our own model calls cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tracejury.semconv._operation import Usage
from tracejury.semconv._prices import price


@dataclass(frozen=True, slots=True)
class Tab:
    """The calls that were made for one report, by any thread."""

    spent: list[Usage] = field(default_factory=list)
    recalled: list[Path] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why the budget refused each call that it did."""


def usage_of(response: Any, model: str) -> Usage:
    counted = getattr(response, "usage", None)
    # litellm fills in zeros when the provider counted nothing.
    if counted is None or not counted.prompt_tokens:
        return Usage()
    usage = Usage(
        input_tokens=counted.prompt_tokens,
        output_tokens=counted.completion_tokens,
        cache_read_tokens=getattr(counted.prompt_tokens_details, "cached_tokens", None),
        cache_write_tokens=getattr(counted, "cache_creation_input_tokens", None),
        reasoning_tokens=getattr(counted.completion_tokens_details, "reasoning_tokens", None),
    )
    usage.cost_usd = price(usage, model)
    return usage


def total(usages: Sequence[Usage]) -> Usage:
    """A sum with an unknown part is unknown."""
    if not usages:
        return Usage(input_tokens=0, output_tokens=0, cost_usd=0.0)
    columns = {each.name: [getattr(usage, each.name) for usage in usages] for each in fields(Usage)}
    return Usage(**{name: sum(parts) for name, parts in columns.items() if None not in parts})
