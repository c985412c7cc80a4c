"""Read, sum up and clear a tmux server's log. Without `socket`, the server is the one that tmux itself would pick."""

from datetime import datetime
from typing import Any

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.log.entries import Entry
from herd_hooks.store import log_reader, log_writer
from herd_hooks.system.machine.address import find_socket
from herd_hooks.system.machine.places import state_dir


def read_log(count: int | None = 100, *, socket: str | None = None) -> list[Entry]:
    return log_reader.read_last(state_dir(find_socket(socket)), count)


def get_report(
    since: datetime | None = None, until: datetime | None = None, *, host: str | None = None, socket: str | None = None
) -> dict[str, Any]:
    """What each agent did, as `report --json` prints it. It needs no daemon, unless it is another host's."""
    start, end = (moment.timestamp() if moment else None for moment in (since, until))
    return ask(find_socket(socket), requests.Report(start, end, host=host))["report"]


def clear_log(*, socket: str | None = None) -> None:
    log_writer.clear_log(state_dir(find_socket(socket)))
