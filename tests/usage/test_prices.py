import random
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from herd_hooks.system.usage import price_list, prices
from herd_hooks.system.usage.records import Request


def cost(request):
    listed = price_list.tariffs_of(request.model, request.is_fast)
    return prices.cost_of(request, [prices.Tariff(*each[:2], [prices.Rates(*t) for t in each[2]]) for each in listed])


def test_our_rates_give_the_library_s_own_costs():
    chance, makers = random.Random(1), ("anthropic", "openai", "google", "deepseek", "x-ai", "moonshotai")
    compared = 0
    for name in (model.id for each in get_snapshot().providers if each.id in makers for model in each.models):
        fresh, output, read, write = (chance.randrange(size) for size in (100_000, 9000, 300_000, 9000))
        at, is_fast, hour = chance.uniform(1.7e9, 1.81e9), chance.random() < 0.5, chance.randrange(write + 1)
        if (ours := cost(Request(0, at, name, is_fast, fresh, output, read, write, hour))) is None:
            continue
        cached = {"cache_read_tokens": read, "cache_write_tokens": write, "cache_write_1h_tokens": hour}
        theirs = calc_price(
            Usage(input_tokens=fresh + read + write, output_tokens=output, **cached),
            name,
            genai_request_timestamp=datetime.fromtimestamp(at, UTC),
            price_context={"speed": "fast"} if is_fast else None,
        )
        assert ours == pytest.approx(float(theirs.total_price)), name
        compared += 1
    assert compared > 100


@pytest.mark.parametrize("name", ["anthropic/claude-sonnet-4.5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"])
def test_a_reseller_s_name_for_a_model(name):
    assert cost(Request(0, 1.79e9, name, False, 100_000, 0, 0, 0, 0)) == pytest.approx(0.3, rel=0.11)


def test_an_unknown_model_has_no_cost():
    assert cost(Request(0, 1.79e9, "demo-model", False, 1000, 0, 0, 0, 0)) is None
