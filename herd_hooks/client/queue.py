"""The client's half of `send` and `wait`, for the commands and the API alike."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, TypeVar

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.control import NotRunningError
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.text.naming import address, split_address
from herd_hooks.text.tasks import count_outcomes

if TYPE_CHECKING:
    from herd_hooks.engine.status_types import PaneStatus, QueuedTask

Result = TypeVar("Result")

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
    return send_tasks(socket, requests.SendTasks([text], panes))


def send_tasks(socket: str, order: requests.SendTasks) -> list["QueuedTask"]:
    """Each host queues them for all of its panes or for none. An error names what was queued before it."""
    written = "".join([*order.texts, order.check or "", order.project or ""])
    if any("\ud800" <= char <= "\udfff" for char in written):  # as Python keeps bytes that it could not decode
        raise HerdError("the task is not UTF-8, so nothing was queued; decode it with the encoding that it is in")
    if order.project is not None:
        project = order.project if order.host else os.path.abspath(os.path.expanduser(order.project))  # noqa: PTH100, PTH111
        return ask(socket, replace(order, project=project))["queue"]
    hosts = dict.fromkeys(split_address(pane)[0] for pane in order.panes)
    queued: list[QueuedTask] = []
    for host in sorted(hosts, key=lambda host: host is None):  # the others are the likelier to fail
        there = replace(order, panes=[pane for pane in order.panes if split_address(pane)[0] == host])
        is_plain = len(there.texts) == 1 and there.arguments().keys() == {"texts", "panes"}
        try:
            queued += ask(socket, requests.Send(there.panes, there.texts[0]) if is_plain else there)["queue"]
        except HerdError as error:
            if queued:
                raise HerdError(f"queued only for {', '.join(dict.fromkeys(map(address, queued)))}: {error}") from None
            raise
    return queued


def wait_until(socket: str, pane: str, states: list[str], timeout: float | None) -> "PaneStatus":
    """The pane's status once it is in one of the states. The wait outlives a restart of the daemon."""
    server = ask(socket, requests.Status())["daemon"]["server"]

    def wait(seconds: float | None) -> "PaneStatus":
        if ask(socket, requests.Status())["daemon"]["server"] != server:
            raise HerdError(f"{pane} has closed with its tmux server")
        return ask(socket, requests.Wait(pane, states, seconds))

    return _through_restarts(socket, wait, timeout)


def wait_for_tasks(socket: str, where: str | None, timeout: float | None) -> dict[str, int]:
    """Count the outcomes once the tasks that are open now have passed or are done. Raises HerdError if they cannot.

    `where` is a pane, `HOST/`, or None for all of this host.
    """
    host, pane = split_address(where or "")
    # The daemon's word counts too: a process with another state folder, as under cron, would find no task in the store.
    status = ask(socket, requests.Status(all=bool(host)))
    current = [{**each, "id": task["id"]} for each in status["panes"] if (task := each.get("task"))]
    listed: list[Mapping[str, Any]] = [*current, *status["queue"]]
    known = [each for each in listed if each.get("host") == host] + [*ask(socket, requests.Tasks(host=host))["tasks"]]
    ids = list({each["id"] for each in known if pane in ("", each["pane"])})
    waited = _through_restarts(socket, lambda left: ask(socket, requests.WaitForTasks(ids, left, host=host)), timeout)
    if waited["outcomes"].keys() - {"passed", "done"}:
        raise HerdError(f"{count_outcomes(waited['outcomes'])}; {waited['reason'] or 'see `herd-hooks report`'}")
    return waited["outcomes"]


def _through_restarts(socket: str, wait: Callable[[float | None], Result], timeout: float | None) -> Result:
    """Call `wait` with the seconds that are left, and again if the daemon ends and comes back."""
    ask(socket, requests.Status())  # where none runs at the start, that is an error at once
    deadline = time.monotonic() + (timeout or 0)

    def left() -> float | None:
        return None if timeout is None else max(0, deadline - time.monotonic())

    while True:
        try:
            return wait(left())
        except NotRunningError:
            patience = _DAEMON_RETURNS_WITHIN if timeout is None else min(_DAEMON_RETURNS_WITHIN, left() or 0)
            if not wait_for(lambda: _is_running(socket), patience, every=0.2):
                raise NotRunningError(
                    "the daemon has ended during the wait; start it with `herd-hooks start`"
                ) from None


def _is_running(socket: str) -> bool:
    try:
        return bool(ask(socket, requests.Status()))
    except NotRunningError:
        return False
