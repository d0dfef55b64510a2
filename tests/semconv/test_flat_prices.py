import random
from datetime import UTC, datetime

import genai_prices
from genai_prices.data_snapshot import get_snapshot

from tracejury.semconv._operation import Usage
from tracejury.semconv._prices import price


def test_every_listed_model_costs_what_the_library_says():
    dice, at = random.Random(0), datetime(2026, 3, 1, tzinfo=UTC)
    compared = 0
    for provider in get_snapshot().providers:
        for model in provider.models:
            given = dice.choice([0, 900, 300_000])
            tokens = {
                "input_tokens": given,
                "output_tokens": dice.randrange(5_000),
                "cache_read_tokens": dice.choice([None, 0, given // 3, given + 1]),
                "cache_write_tokens": dice.choice([None, 0, given // 7]),
            }
            try:
                expected = genai_prices.calc_price(
                    genai_prices.Usage(**tokens),
                    model.id,
                    provider_id=provider.id,
                    genai_request_timestamp=at,
                )
            except (LookupError, ValueError):
                continue
            found = price(Usage(**tokens), model.id, provider.id, int(at.timestamp()) * 10**9)
            assert found == float(expected.total_price), (provider.id, model.id, tokens)
            compared += 1
    assert compared > 300
