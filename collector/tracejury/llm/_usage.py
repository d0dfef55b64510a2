"""What our own model calls cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tracejury.llm._litellm import load_litellm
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
    usage.cost_usd = cost(usage, model)
    return usage


def cost(usage: Usage, model: str) -> float | None:
    """By the prices that agents' calls are given, or else by litellm's own, which cover more."""
    if (known := price(usage, model)) is not None:
        return known
    provider, _, bare = model.partition("/")
    listed = load_litellm().model_cost
    facts = listed.get(model) or listed.get(bare) or {}
    is_theirs = model in listed or str(facts.get("litellm_provider")).startswith(provider)
    if not (is_theirs and {"input_cost_per_token", "output_cost_per_token"} <= facts.keys()):
        return None
    read = (usage.input_tokens or 0) * facts["input_cost_per_token"]
    return float(read + (usage.output_tokens or 0) * facts["output_cost_per_token"])


def total(usages: Sequence[Usage]) -> Usage:
    """A sum with an unknown part is unknown."""
    if not usages:
        return Usage(input_tokens=0, output_tokens=0, cost_usd=0.0)
    columns = {each.name: [getattr(usage, each.name) for usage in usages] for each in fields(Usage)}
    return Usage(**{name: sum(parts) for name, parts in columns.items() if None not in parts})
