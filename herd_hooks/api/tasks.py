"""Queue tasks with checks, for panes or a project's pool, and learn what became of them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from herd_hooks.client import queue, requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import parse_list
from herd_hooks.system.machine.address import find_socket


def parse_task_list(markdown: str) -> list[str]:
    """The tasks in a Markdown list, as `send --list` reads it."""
    return parse_list(markdown)


def send_tasks(
    texts: str | Sequence[str],
    *panes: str,
    pool: str | None = None,
    host: str | None = None,
    check: str | None = None,
    no_check: bool = False,
    tries: int | None = None,
    first: bool = False,
    fresh: bool = False,
    socket: str | None = None,
) -> list[dict[str, Any]]:
    """Queue the texts for each pane, or for the pool of the project in the folder `pool`. Returns the queued tasks."""
    socket = find_socket(socket)
    if bool(panes) == bool(pool) or (host and panes):
        raise HerdError("name either panes, as in build/%3, or a `pool`, which may have a `host`")
    named, listed = [find_pane(socket, pane) for pane in panes], [texts] if isinstance(texts, str) else list(texts)
    order = requests.SendTasks(listed, named, pool, check, no_check, tries, first, fresh, host=host)
    return list(map(dict, queue.send_tasks(socket, order)))


def list_tasks(
    since: datetime | None = None, *, host: str | None = None, socket: str | None = None
) -> list[dict[str, Any]]:
    """The open tasks, and those that have ended since then, as the report has them."""
    return ask(find_socket(socket), requests.Tasks(since.timestamp() if since else None, host=host))["tasks"]


def retry_task(task: str, pane: str | None = None, *, socket: str | None = None) -> None:
    socket = find_socket(socket)
    ask(socket, requests.Retry([task], pane and find_pane(socket, pane)))


def move_to_front(task: str, *, socket: str | None = None) -> None:
    ask(find_socket(socket), requests.MoveToFront([task]))


def wait_for_tasks(
    pane: str | None = None, *, timeout: float | None = None, socket: str | None = None
) -> dict[str, int]:
    """Count the outcomes once the open tasks have passed or are done. Raises HerdError once they cannot."""
    socket = find_socket(socket)
    return queue.wait_for_tasks(socket, pane and find_pane(socket, pane, or_host=True), timeout)
