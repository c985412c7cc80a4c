"""List the agents that a crash has taken, and bring them back. Results are in the shape of `restore --json`."""

from collections.abc import Sequence
from typing import Any

from herd_hooks.client import restoring
from herd_hooks.system.machine.address import find_socket


def list_lost_agents(*, host: str | None = None, socket: str | None = None) -> list[dict[str, Any]]:
    return list(map(dict, restoring.list_lost(find_socket(socket), host)))


def restore_agents(
    ids: Sequence[str] | None = None, *, host: str | None = None, socket: str | None = None
) -> list[dict[str, Any]]:
    """Without `ids`, all of them. Returns once each is back in a `pane`, or has a `trouble`."""
    return list(map(dict, restoring.restore(find_socket(socket), ids, host)))


def forget_agents(
    ids: Sequence[str] | None = None, *, host: str | None = None, socket: str | None = None
) -> list[dict[str, Any]]:
    """Give their tasks back, and stop offering them."""
    return list(map(dict, restoring.restore(find_socket(socket), ids, host, forget=True)))
