"""Find a pane on whichever host it is, and pause all hosts.

An address is `%3` or `build/%3`. Without the pane, `""` or `build/`, it stands for that whole server.
"""

import re

from herd_hooks.client import requests
from herd_hooks.client.asking import ask, linked_hosts, on_every_host
from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.text.naming import HOST_NAME


def find_pane(socket: str, target: str | None, *, or_host: bool = False) -> str:
    """The address of any tmux target, with or without `HOST/`. A session here may have a slash in its name too."""
    if not (found := re.fullmatch(f"(?s)({HOST_NAME})/(.*)", target or "")):
        return Tmux(socket).find_pane(target)
    if re.fullmatch("%[0-9]+", found[2]):
        return found[0]
    try:
        return Tmux(socket).find_pane(target)
    except HerdError:
        if found[1] not in linked_hosts(socket):
            raise
    if not (found[2] or or_host):
        raise HerdError(f"name a pane there, such as {found[1]}/%3; `herd-hooks status --all` lists them")
    return f"{found[1]}/{found[2] and ask(socket, requests.Find(found[2], host=found[1]))['pane']}"


def set_paused_elsewhere(socket: str, paused: bool, seconds: float | None = None) -> tuple[list[str], dict[str, str]]:
    """The other hosts that were reached, and why each of the rest was not."""
    reached, missed = on_every_host(
        socket, lambda host: ask(socket, requests.SetPaused(None, paused, seconds, host=host))
    )
    return list(reached), missed
