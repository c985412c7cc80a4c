"""The client's half of `send` and `wait`, for the commands and the API alike."""

import os
import time
from fnmatch import fnmatchcase
from typing import Any

from herd_hooks.client.control import NotRunningError, replies, request
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.text.naming import address, split_address

_DAEMON_RETURNS_WITHIN = 70  # the supervisor's longest pause, and a start


def agents_in(socket: str, *, project: str | None, session: str | None) -> list[str]:
    """The panes of the agents that are in both. A project holds the folders inside it and its git worktrees."""
    if not (project or session):
        return []
    root = os.path.realpath(os.path.expanduser(project or "/")).rstrip("/") + "/"  # noqa: PTH111

    def is_in_project(folder: str) -> bool:
        return any(f"{each}/".startswith(root) for each in (folder, find_checkout(folder).main))

    panes = [
        pane["pane"]
        for pane in request(socket, "status")["panes"]
        if pane["agent"] and pane["mode"] != "off" and pane["state"] != "exited"
        if fnmatchcase(pane["session"], session or "*") and is_in_project(pane["folder"])
    ]
    if not panes:
        raise HerdError(f"no agent runs in {' and '.join(filter(None, [project, session]))}; see `herd-hooks status`")
    return panes


def send_to(socket: str, panes: list[str], text: str) -> list[dict[str, Any]]:
    """Each host queues it for all of its panes or for none. An error names what was queued before it."""
    hosts = dict.fromkeys(split_address(pane)[0] for pane in panes)
    queued: list[dict[str, Any]] = []
    for host in sorted(hosts, key=lambda host: host is None):  # the others are the likelier to fail
        try:
            there = [pane for pane in panes if split_address(pane)[0] == host]
            queued += request(socket, "send", panes=there, text=text)["queue"]
        except HerdError as error:
            if queued:
                raise HerdError(f"queued only for {', '.join(map(address, queued))}: {error}") from None
            raise
    return queued


def wait_until(socket: str, pane: str, states: list[str], timeout: float | None) -> dict[str, Any]:
    """The pane's status once it is in one of the states. The wait outlives a restart of the daemon."""
    deadline, server = time.monotonic() + (timeout or 0), request(socket, "status")["daemon"]["server"]

    def left() -> float | None:
        return None if timeout is None else max(0, deadline - time.monotonic())

    def ask() -> dict[str, Any] | None:
        try:
            if request(socket, "status")["daemon"]["server"] != server:
                raise HerdError(f"{pane} has closed with its tmux server")
            return next(filter(None, replies(socket, "wait", pane=pane, states=states, seconds=left())), None)
        except NotRunningError:
            return None

    patience = _DAEMON_RETURNS_WITHIN
    while not (status := ask()):
        if not wait_for(
            lambda: _is_running(socket), min(patience, patience if timeout is None else left() or 0), every=0.2
        ):
            raise NotRunningError("the daemon has ended during the wait; start it with `herd-hooks start`")
    return status


def _is_running(socket: str) -> bool:
    try:
        return bool(request(socket, "status"))
    except NotRunningError:
        return False
