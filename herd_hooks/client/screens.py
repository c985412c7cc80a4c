"""Follow a pane's screen, on whichever host it is."""

import asyncio
import textwrap
from collections.abc import AsyncGenerator
from contextlib import aclosing

from herd_hooks.client import following
from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.text.naming import split_address

_NARROWEST_VIEW = 40


async def screens(tmux: Tmux, address: str) -> AsyncGenerator[str]:
    """Each new screen, with its colours. While a host is away, the reason stands in for its old screen."""
    host, pane = split_address(address)
    if host is None:
        async with aclosing(following.screens(tmux, pane)) as captures:
            async for capture in captures:
                yield capture
    while host:
        try:
            async with aclosing(following.subscribe(tmux.socket, "screen", host=host, pane=pane)) as replies:
                async for reply in replies:
                    yield reply["screen"]
            reason = f"the link to {host} has closed"
        except HerdError as error:
            reason = str(error)
        yield textwrap.fill(f"No screen: {reason}", _NARROWEST_VIEW)
        await asyncio.sleep(following.RETRY_AFTER)
