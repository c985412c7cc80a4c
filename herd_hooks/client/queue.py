"""The client's half of `send` and `wait`, for the commands and the API alike."""

import os
import time
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.control import NotRunningError
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.text.naming import address, split_address

if TYPE_CHECKING:
    from herd_hooks.engine.status_types import PaneStatus, QueuedTask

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
        for pane in ask(socket, requests.Status())["panes"]
        if pane["agent"] and pane["mode"] != "off" and pane["state"] != "exited"
        if fnmatchcase(pane["session"], session or "*") and is_in_project(pane["folder"])
    ]
    if not panes:
        raise HerdError(f"no agent runs in {' and '.join(filter(None, [project, session]))}; see `herd-hooks status`")
    return panes


def send_to(socket: str, panes: list[str], text: str) -> list["QueuedTask"]:
    """Each host queues it for all of its panes or for none. An error names what was queued before it."""
    if any("\ud800" <= char <= "\udfff" for char in text):  # as Python keeps bytes that it could not decode
        raise HerdError("the task is not UTF-8, so nothing was queued; decode it with the encoding that it is in")
    hosts = dict.fromkeys(split_address(pane)[0] for pane in panes)
    queued: list[QueuedTask] = []
    for host in sorted(hosts, key=lambda host: host is None):  # the others are the likelier to fail
        try:
            there = [pane for pane in panes if split_address(pane)[0] == host]
            queued += ask(socket, requests.Send(there, text))["queue"]
        except HerdError as error:
            if queued:
                raise HerdError(f"queued only for {', '.join(map(address, queued))}: {error}") from None
            raise
    return queued


def wait_until(socket: str, pane: str, states: list[str], timeout: float | None) -> "PaneStatus":
    """The pane's status once it is in one of the states. The wait outlives a restart of the daemon."""
    deadline, server = time.monotonic() + (timeout or 0), ask(socket, requests.Status())["daemon"]["server"]

    def left() -> float | None:
        return None if timeout is None else max(0, deadline - time.monotonic())

    def try_once() -> "PaneStatus | None":
        try:
            if ask(socket, requests.Status())["daemon"]["server"] != server:
                raise HerdError(f"{pane} has closed with its tmux server")
            return ask(socket, requests.Wait(pane, states, left()))
        except NotRunningError:
            return None

    patience = _DAEMON_RETURNS_WITHIN
    while not (status := try_once()):
        if not wait_for(
            lambda: _is_running(socket), min(patience, patience if timeout is None else left() or 0), every=0.2
        ):
            raise NotRunningError("the daemon has ended during the wait; start it with `herd-hooks start`")
    return status


def _is_running(socket: str) -> bool:
    try:
        return bool(ask(socket, requests.Status()))
    except NotRunningError:
        return False
