"""Find a pane, set its mode and pause it, on whichever host it is.

An address is `%3` or `build/%3`. Without the pane, `""` or `build/`, it stands for that whole server.
"""

import re
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from herd_hooks.client.control import NotRunningError, refresh, request
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.text.naming import HOST_NAME, split_address

Message = dict[str, Any]
Value = TypeVar("Value")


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
    return f"{found[1]}/{found[2] and request(socket, 'find', host=found[1], target=found[2])['pane']}"


def linked_hosts(socket: str) -> list[str]:
    """Without a daemon, those in the settings. Asking each then fails, which says why."""
    try:
        return [each["name"] for each in request(socket, "hosts")["hosts"]]
    except NotRunningError:
        from herd_hooks.system.config.loading import load_config  # late, as it brings in pydantic

        return sorted(load_config().config.settings.hosts)


def on_every_host(socket: str, work: Callable[[str], Value]) -> tuple[dict[str, Value], dict[str, str]]:
    """Calls `work` for all other hosts at once. Returns the results, and the reason for each host that has none."""
    from concurrent.futures import ThreadPoolExecutor

    hosts = linked_hosts(socket)
    with ThreadPoolExecutor(max(1, len(hosts))) as pool:
        calls = {host: pool.submit(work, host) for host in hosts}
    missed = {host: str(error) for host, call in calls.items() if isinstance(error := call.exception(), HerdError)}
    return {host: call.result() for host, call in calls.items() if host not in missed}, missed


def list_modes(socket: str, address: str) -> Message:
    """`modes` with their descriptions, the `mode` in force, and `timed` if that is set for a while."""
    host, pane = split_address(address)
    if host:
        return request(socket, "modes", host=host, pane=pane)
    tmux = Tmux(socket)
    pane = pane and tmux.find_pane(pane)
    timed = options.timed_mode(tmux, pane or None, _catch_up(tmux))
    if pane:
        shown = tmux.run("display-message", "-pt", pane, "#{@herd-mode}\t#{pane_current_path}")
    else:
        shown = tmux.run("show-options", "-gqv", "@herd-mode")
    option, _, folder = shown.removesuffix("\n").partition("\t")
    return modes_in(folder, option.strip()) | {"timed": timed and timed.as_json()}


def modes_in(folder: str, option: str = "") -> Message:
    """Without a value of `@herd-mode`, the folder's project counts."""
    from herd_hooks.engine.facts import Checkout
    from herd_hooks.system.config.loading import load_config
    from herd_hooks.system.machine.checkouts import find_checkout

    config = load_config().config
    in_force = config.mode(option, folder, find_checkout(folder) if folder else Checkout())
    described = {mode.name: mode.description for mode in (*config.modes.values(), in_force)}
    return {"mode": in_force.name, "modes": described, "timed": None}


def set_mode(
    socket: str, address: str, scope: options.Scope, mode: str | None, seconds: float | None = None
) -> Message:
    """Returns `mode`, and `timed`. With no `mode`, the wider one is inherited again."""
    host, pane = split_address(address)
    if host:
        return request(socket, "mode", host=host, pane=pane, scope=scope, mode=mode, seconds=seconds)
    from herd_hooks.system.config.loading import load_config

    if mode is not None and not (config := load_config().config).has_mode(mode):
        raise HerdError(f"no mode {mode!r}; use one of {', '.join(sorted(config.modes))}")
    tmux, mode = Tmux(socket), mode and mode.lower()
    found = None if scope == "server" else tmux.find_pane(pane)
    _catch_up(tmux)
    timed = options.set_mode(tmux, scope, found, mode, _end_of(seconds))
    refresh(socket)
    return {"mode": mode, "timed": timed and timed.as_json()}


def set_paused(socket: str, address: str, paused: bool, seconds: float | None = None) -> Message:
    """Returns `timed`."""
    host, pane = split_address(address)
    if host:
        return request(socket, "pause", host=host, pane=pane, paused=paused, seconds=seconds)
    tmux = Tmux(socket)
    found = tmux.find_pane(pane) if pane else None
    _catch_up(tmux)
    timed = options.set_paused(tmux, found, paused, _end_of(seconds))
    refresh(socket)
    return {"timed": timed and timed.as_json()}


def set_paused_elsewhere(socket: str, paused: bool, seconds: float | None = None) -> tuple[list[str], dict[str, str]]:
    """The other hosts that were reached, and why each of the rest was not."""
    reached, missed = on_every_host(socket, lambda host: set_paused(socket, f"{host}/", paused, seconds))
    return list(reached), missed


def _end_of(seconds: float | None) -> float | None:
    return None if seconds is None else time.time() + seconds


def _catch_up(tmux: Tmux) -> list[options.Timed]:
    """End and log what is over, as no daemon may be there to do it. Returns the changes that go on."""
    ended, going_on = options.end_timed(tmux)
    if ended:
        from herd_hooks.log.conversion import as_entry
        from herd_hooks.log.events import Place, Record
        from herd_hooks.log.expiry import expiry
        from herd_hooks.system.log.writer import LogWriter  # late, as it brings in the guard

        with closing(LogWriter(state_dir(tmux.socket))) as writer:
            for each in ended:
                event, pane = expiry(each.as_json())
                record = Record(time.time(), event, Place(pane) if pane else None)
                writer.write(as_entry(record) | {"server": tmux.server().identity})
    return going_on
