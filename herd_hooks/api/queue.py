"""Queue messages for agents, and wait for them. Without `socket`, the daemon is the one that tmux would pick."""

from typing import Any

from herd_hooks.client.control import request
from herd_hooks.client.queue import agents_in, send_to, wait_until
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import find_socket


def send_message(
    text: str, *panes: str, project: str | None = None, session: str | None = None, socket: str | None = None
) -> list[dict[str, Any]]:
    """Queue the text for the panes, and for the agents of a project or session. Returns the queued messages."""
    socket = find_socket(socket)
    if not (panes or project or session):
        raise HerdError("name a pane, a project or a session")
    wanted = [*(find_pane(socket, pane) for pane in panes), *agents_in(socket, project=project, session=session)]
    return send_to(socket, wanted, text)


def list_queue(*, all_hosts: bool = False, socket: str | None = None) -> list[dict[str, Any]]:
    return list(request(find_socket(socket), "queue", all=all_hosts)["queue"])


def remove_message(message: str, *, socket: str | None = None) -> None:
    request(find_socket(socket), "dequeue", ids=[message])


def wait_for_state(pane: str, *states: str, timeout: float | None = None, socket: str | None = None) -> dict[str, Any]:
    """Returns the pane's status. Raises HerdError when the time is up or the pane closes."""
    socket = find_socket(socket)
    return wait_until(socket, find_pane(socket, pane), list(states or ["idle"]), timeout)
