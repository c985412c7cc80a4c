"""List, restore and forget lost agents, here or on a linked host. An id may begin with `HOST/`."""

from collections.abc import Sequence

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.engine.status_types import LostAgent


def list_lost(socket: str, host: str | None = None) -> list[LostAgent]:
    return ask(socket, requests.Lost(host=host))["agents"]


def restore(
    socket: str, ids: Sequence[str] | None, host: str | None = None, *, forget: bool = False
) -> list[LostAgent]:
    """Without `ids`, all of that host's. It returns once each is back in a `pane`, or has a `trouble`."""
    chosen = None if ids is None else [ids] if isinstance(ids, str) else list(ids)
    return ask(socket, (requests.ForgetLost if forget else requests.Restore)(chosen, host=host))["agents"]


def address_of(agent: LostAgent) -> str:
    return f"{host}/{agent['id']}" if (host := agent.get("host")) else agent["id"]
