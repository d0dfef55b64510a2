"""What a model call costs, from the price list that ships inside genai-prices."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from tracejury.semconv._operation import Usage

if TYPE_CHECKING:
    from genai_prices import Usage as Tokens
    from genai_prices.types import ModelPrice

_ONE_OF_EACH = (
    Usage(input_tokens=1, output_tokens=0),
    Usage(input_tokens=1, output_tokens=0, cache_read_tokens=1),
    Usage(input_tokens=1, output_tokens=0, cache_write_tokens=1),
    Usage(input_tokens=0, output_tokens=1),
)


def price(
    usage: Usage, model: str | None, provider: str | None = None, at_ns: int | None = None
) -> float | None:
    """Dollars for one call made at `at_ns`. None when the usage or the price is unknown."""
    if usage.cost_usd is not None:
        return usage.cost_usd
    if not model or usage.input_tokens is None or usage.output_tokens is None:
        return None

    # Half a second, which only callers that want a price should pay.
    from genai_prices.data_snapshot import get_snapshot

    at = datetime.fromtimestamp(at_ns / 1e9, UTC) if at_ns else datetime.now(UTC)
    # Gateways report their own name as the provider, and routers write `provider/model`.
    prefix, _, bare_model = model.partition("/")
    candidates = [(model, provider), (bare_model, prefix), (bare_model or model, None)]
    for model_ref, provider_id in dict.fromkeys(pair for pair in candidates if pair[0]):
        try:
            _, listed = get_snapshot().find_provider_model(model_ref, None, provider_id, None)
            return float(_total(usage, listed.get_prices(at)))
        except (LookupError, ValueError):
            continue
    return None


def _total(usage: Usage, prices: "ModelPrice") -> Decimal:
    """The library checks its list anew for each call, so at flat rates it is asked only once."""
    read, written = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
    counts = (usage.input_tokens or 0) - read - written, read, written, usage.output_tokens or 0
    listed = {unit: each for unit, each in vars(prices).items() if each is not None}
    if min(counts) < 0 or not all(isinstance(each, Decimal) for each in listed.values()):
        return prices.calc_price(_tokens(usage))["total_price"]
    fee, rates = _flat_rates(**listed)
    return sum((rate * count for rate, count in zip(rates, counts, strict=True)), fee)


@lru_cache(maxsize=256)
def _flat_rates(**listed: Decimal) -> tuple[Decimal, list[Decimal]]:
    """What any call costs, and what one token of each kind adds."""
    from genai_prices.types import ModelPrice

    usages = (Usage(input_tokens=0, output_tokens=0), *_ONE_OF_EACH)
    fee, *totals = (ModelPrice(**listed).calc_price(_tokens(it))["total_price"] for it in usages)
    return fee, [total - fee for total in totals]


def _tokens(usage: Usage) -> "Tokens":
    from genai_prices import Usage as Tokens

    return Tokens(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
