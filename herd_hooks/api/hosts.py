"""Add, list and remove the other hosts whose panes are in this one's inbox."""

import asyncio
from typing import Any

from pydantic import ValidationError

from herd_hooks.api.editing import Change, editing
from herd_hooks.api.settings import change_settings, get_settings
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.control import NotRunningError, refresh
from herd_hooks.errors import HerdError
from herd_hooks.rules.settings import HostSettings, check_host_name
from herd_hooks.system.machine.address import find_socket


def list_hosts(*, socket: str | None = None) -> list[dict[str, Any]]:
    """Each entry of the settings with the state of its link. The daemon first tries those that are down."""
    entries, socket = get_settings().hosts, find_socket(socket)
    try:
        refresh(socket)
        states = {each["name"]: dict(each) for each in ask(socket, requests.Hosts(retry=True))["hosts"]}
        unlinked = "it is this tmux server"
    except NotRunningError as error:
        states, unlinked = {}, f"here, {error}"
    return [
        {"name": name, **entry.model_dump(), "reachable": False, "reason": unlinked} | states.get(name, {})
        for name, entry in sorted(entries.items())
    ]


def add_host(
    name: str,
    ssh: str | None = None,
    *,
    command: str | None = None,
    far_socket: str | None = None,
    check: bool = True,
) -> Change:
    """Without `ssh` it is another tmux server on this machine. Unless `check` is off, the link must work first."""
    given = {
        key: value for key, value in (("ssh", ssh), ("command", command), ("socket", far_socket)) if value is not None
    }
    try:
        check_host_name(name)
        entry = HostSettings.model_validate(given)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise HerdError(f"{given[key]!r:.60} will not do; give {HostSettings.model_fields[key].description}") from None
    except ValueError as error:
        raise HerdError(str(error)) from None
    if name in get_settings().hosts:
        raise HerdError(f"there is a host {name} already; choose another name, or run `herd-hooks hosts remove {name}`")
    if check:
        asyncio.run(_try_link(name, entry))
    return _change_entry(name, given)


def remove_host(name: str) -> Change:
    """The host itself goes on as before."""
    if name not in get_settings().hosts:
        raise HerdError(f"no host {name!r}; `herd-hooks hosts` lists them")
    return _change_entry(name, None)


async def _try_link(name: str, entry: HostSettings) -> None:
    from herd_hooks.system.remote.channel import open_channel

    try:
        async with open_channel(entry):
            pass
    except HerdError as error:
        raise HerdError(f"{name} was not added: {error}") from None


def _change_entry(name: str, entry: dict[str, str] | None) -> Change:
    """The whole object is replaced, since a dot in a name would read as a path into it."""
    with editing() as editor:
        stored = change_settings(editor, {}).document.data.get("hosts", {})
        hosts = {key: each for key, each in (stored | {name: entry}).items() if each is not None}
        change_settings(editor, {"hosts": hosts or None})
        return editor.save()
