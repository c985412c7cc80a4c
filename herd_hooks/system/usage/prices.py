"""Price a request at its model's list prices.

Those come from genai-prices, which would add half to the daemon's memory. So a child process looks a model up once, in
`price_list.py`, and hands back its rates.
"""

import asyncio
import sys
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.child import run_child
from herd_hooks.system.usage.records import Request

SLOT = 1800  # some prices change with the time of day, on the hour or the half hour
_PATIENCE = 60
_MOST_MODELS = 500

Model = tuple[str, bool]  # its name, and whether it runs in the fast mode


class Rates(NamedTuple):
    """Dollars for a request, and for each token of it."""

    over: int  # they hold for a request with more input than this, the cache included
    request: float
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


class Tariff(NamedTuple):
    since: float
    slots: list[int]  # of the day in UTC, for which it holds; empty for all
    tiers: list[Rates]  # the highest first


def cost_of(request: Request, tariffs: list[Tariff]) -> float | None:
    """`tariffs` has the latest first. None for a model that has none."""
    context = (request.input + request.cache_read + request.cache_write) / request.calls
    for since, slots, tiers in tariffs:
        if request.time >= since and (not slots or request.time % 86_400 // SLOT in slots):
            rates = next((each for each in tiers if context > each.over), tiers[-1])
            return (
                rates.request * request.calls
                + request.input * rates.input
                + request.output * rates.output
                + request.cache_read * rates.cache_read
                + (request.cache_write - request.cache_write_1h) * rates.cache_write
                + request.cache_write_1h * rates.cache_write_1h
            )
    return None


class ListPrices:
    def __init__(self) -> None:
        self._tariffs: dict[Model, list[Tariff]] = {}

    async def costs(self, requests: Iterable[Request]) -> list[tuple[Request, float | None]]:
        """Pair each request with its cost. Raises HerdError if the prices cannot be looked up."""
        requests = list(requests)
        new = list({(each.model, each.is_fast) for each in requests} - self._tariffs.keys())
        if new := new[: max(0, _MOST_MODELS - len(self._tariffs))]:
            self._tariffs.update(zip(new, await _look_up(new), strict=True))
        return [(each, cost_of(each, self._tariffs.get((each.model, each.is_fast), []))) for each in requests]


async def _look_up(models: list[Model]) -> list[list[Tariff]]:
    argv = [sys.executable, "-P", "-m", "herd_hooks.system.usage.price_list"]
    try:
        async with asyncio.timeout(_PATIENCE):
            done = await run_child(argv, stdin=orjson.dumps(models), max_bytes=5_000_000)
        if done.status:
            raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    except OSError as error:
        raise HerdError(f"cannot look up prices ({error or 'it took too long'}); reinstall herd-hooks") from None
    return [
        [Tariff(since, slots, [Rates(*rates) for rates in tiers]) for since, slots, tiers in tariffs]
        for tariffs in orjson.loads(done.stdout)
    ]
