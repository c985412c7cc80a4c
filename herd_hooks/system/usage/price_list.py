"""Look models up in the prices that genai-prices ships, which it never updates unasked. `prices.py` runs this."""

import json
import sys
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices

SLOT = 1800  # as in `prices.py`, whose imports would slow this process's start


def tariffs_of(name: str, is_fast: bool) -> list[tuple[float, list[int], list[list[float]]]]:
    """The fields of each `prices.Tariff` of a model, the latest first."""
    if (model := _find(name)) is None:
        return []
    conditions = [*(model.prices if isinstance(model.prices, list) else ()), *(model.price_variants or ())]
    days = {each.constraint.start_date for each in conditions if isinstance(each.constraint, StartDateConstraint)}
    tariffs: list[tuple[float, list[int], list[list[float]]]] = []
    for day in sorted({date(1970, 1, 1), *days}, reverse=True):
        midnight = datetime.combine(day, time(), UTC)
        moments = [midnight + timedelta(seconds=seconds) for seconds in range(0, 86_400, SLOT)]
        prices = [model.get_prices(moment, {"speed": "fast"} if is_fast else None) for moment in moments]
        for price in (each for at, each in enumerate(prices) if each not in prices[:at]):
            if price.input_mtok is None and price.output_mtok is None:  # the list names the model, but has no price
                return tariffs
            slots = [slot for slot, each in enumerate(prices) if each == price]
            tariffs.append((midnight.timestamp(), [] if len(slots) == len(prices) else slots, _tiers(price)))
    return tariffs


def _find(name: str) -> ModelInfo | None:
    """Try the model's maker first, and then the resellers whose way of naming it has."""
    providers: list[str | None] = [None]
    if "/" in name:
        providers += ["litellm", "openrouter"]
    if "anthropic." in name:
        providers.append("aws")
    for provider in providers:
        with suppress(LookupError):
            return calc_price(Usage(), name, provider_id=provider).model
    return None


def _tiers(price: ModelPrice) -> list[list[float]]:
    starts = {tier.start for each in vars(price).values() if isinstance(each, TieredPrices) for tier in each.tiers}
    return [_rates(price, start) for start in sorted({0, *starts}, reverse=True)]


def _rates(price: ModelPrice, over: int) -> list[float]:
    """Find each rate by pricing one token more, so that the library decides what stands in for a missing one."""

    def cost(**tokens: int) -> Decimal:
        return price.calc_price(Usage(**tokens))["total_price"]

    size, request = over + 1, cost()
    plain = cost(input_tokens=size)
    per_input = (plain - request) / size
    output = cost(input_tokens=size, output_tokens=1) - plain
    cached = (
        cost(input_tokens=size, **kind) - plain + per_input
        for kind in (
            {"cache_read_tokens": 1},
            {"cache_write_tokens": 1},
            {"cache_write_tokens": 1, "cache_write_1h_tokens": 1},
        )
    )
    return [over, *map(float, (request, per_input, output, *cached))]


if __name__ == "__main__":
    json.dump([tariffs_of(name, is_fast) for name, is_fast in json.load(sys.stdin)], sys.stdout)
