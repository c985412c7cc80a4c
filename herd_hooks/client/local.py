"""The work of the requests that need no daemon, and would hold one up.

For this host it runs in the process that asks, and for another in that host's bridge. Heavy imports come late.
"""

import math
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from herd_hooks.client import requests
from herd_hooks.client.control import refresh
from herd_hooks.client.requests import Reply, Request
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.client import Tmux

if TYPE_CHECKING:
    from herd_hooks.client import replies


def do_locally(socket: str, request: Request[Reply]) -> Reply:
    return cast(Reply, WORK[type(request)](socket, request))


def _find(socket: str, asked: requests.Find) -> "replies.Found":
    return {"pane": Tmux(socket).find_pane(asked.target)}


def _list_modes(socket: str, asked: requests.Modes) -> "replies.Modes":
    tmux = Tmux(socket)
    pane = tmux.find_pane(asked.pane) if asked.pane else None
    timed = options.timed_mode(tmux, pane, _catch_up(tmux))
    if pane:
        shown = tmux.run("display-message", "-pt", pane, "#{@herd-mode}\t#{pane_current_path}")
    else:
        shown = tmux.run("show-options", "-gqv", "@herd-mode")
    option, _, folder = shown.removesuffix("\n").partition("\t")
    return modes_in(folder, option.strip()) | {"timed": timed.as_json() if timed else None}


def modes_in(folder: str, option: str = "") -> "replies.Modes":
    """The modes for a folder. Without a value of `@herd-mode`, the folder's project counts."""
    from herd_hooks.engine.facts import Checkout
    from herd_hooks.rules.abilities import abilities_of
    from herd_hooks.system.config.loading import load_config
    from herd_hooks.system.machine.checkouts import find_checkout

    config = load_config().config
    in_force = config.mode(option, folder, find_checkout(folder) if folder else Checkout())
    described = {mode.name: mode.description for mode in (*config.modes.values(), in_force)}
    abilities = {mode.name: abilities_of(mode) for mode in (*config.modes.values(), in_force)}
    return {"mode": in_force.name, "modes": described, "abilities": abilities, "timed": None}


def _set_mode(socket: str, asked: requests.SetMode) -> "replies.ModeSet":
    from herd_hooks.system.config.loading import load_config

    if asked.mode is not None and not (config := load_config().config).has_mode(asked.mode):
        raise HerdError(f"no mode {asked.mode!r}; use one of {', '.join(sorted(config.modes))}")
    tmux, mode = Tmux(socket), asked.mode and asked.mode.lower()
    pane = None if asked.scope == "server" else tmux.find_pane(asked.pane or "")
    _catch_up(tmux)
    timed = options.set_mode(tmux, asked.scope, pane, mode, _end_of(asked.seconds))
    refresh(socket)
    return {"mode": mode, "timed": timed.as_json() if timed else None}


def _set_paused(socket: str, asked: requests.SetPaused) -> "replies.PauseSet":
    tmux = Tmux(socket)
    pane = tmux.find_pane(asked.pane) if asked.pane else None
    _catch_up(tmux)
    timed = options.set_paused(tmux, pane, asked.paused, _end_of(asked.seconds))
    refresh(socket)
    return {"timed": timed.as_json() if timed else None}


def _end_of(seconds: float | None) -> float | None:
    return None if seconds is None else time.time() + seconds


def _catch_up(tmux: Tmux) -> list[options.Timed]:
    """End and log what is over, as no daemon may be there to do it. Returns the changes that go on."""
    ended, going_on = options.end_timed(tmux)
    if ended:
        _log_expiry(tmux, ended)
    return going_on


def _log_expiry(tmux: Tmux, ended: list[options.Timed]) -> None:
    from herd_hooks.log.events import Place, Record  # late, as these bring in the guard and the store
    from herd_hooks.log.expiry import expiry
    from herd_hooks.store.database import StoreError
    from herd_hooks.store.log_writer import write_events

    now, server = time.time(), tmux.server().identity
    expired = [expiry(each.as_json()) for each in ended]
    records = [Record(now, event, Place(pane) if pane else None, server=server) for event, pane in expired]
    with suppress(StoreError):  # a full disk must not keep a pause from being set
        write_events(state_dir(tmux.socket), records)


def _report(socket: str, asked: requests.Report) -> "replies.Report":
    from herd_hooks.client.task_rows import own_prices, read_task_rows
    from herd_hooks.report.costs import Costs, totals_of
    from herd_hooks.report.summary import summarise
    from herd_hooks.store import usage, work
    from herd_hooks.store.database import read_store
    from herd_hooks.store.history import read_history
    from herd_hooks.system.machine.lock import lock_holder

    now = time.time()
    with read_store(state_dir(socket), work.PART) as db:
        tasks = work.tasks_since(db, state_dir(socket), asked.since or 0)
    kept = {task.id for task in tasks if task.state != "dropped"}
    with closing(read_history(state_dir(socket), asked.since, now)) as records:
        report = summarise(records, asked.since, asked.until, now if lock_holder(socket) else None, kept)
    with read_store(state_dir(socket), usage.PART) as db:
        Costs(db, own_prices(), asked.since, asked.until).add_to_panes(report["panes"])
    report |= totals_of(report["panes"])
    cleared = datetime.fromisoformat(report["cleared"]).timestamp() if report["cleared"] else None
    return {"report": {"tasks": read_task_rows(state_dir(socket), cleared or asked.since, asked.until), **report}}


def _tasks(socket: str, asked: requests.Tasks) -> "replies.Tasks":
    from herd_hooks.client.task_rows import read_task_rows

    return {"tasks": read_task_rows(state_dir(socket), math.inf if asked.since is None else asked.since)}


def _dropped(socket: str, asked: requests.Dropped) -> "replies.Dropped":
    from herd_hooks.store.work import read_dropped

    return {"dropped": cast("list[replies.DroppedTask]", read_dropped(state_dir(socket)))}


def _forget_dropped(socket: str, asked: requests.ForgetDropped) -> "replies.Done":
    from herd_hooks.store.work import forget_dropped

    forget_dropped(state_dir(socket), list(asked.ids))
    return {}


WORK: dict[type[Request[Any]], Callable[[str, Any], object]] = {
    requests.Find: _find,
    requests.Modes: _list_modes,
    requests.SetMode: _set_mode,
    requests.SetPaused: _set_paused,
    requests.Report: _report,
    requests.Tasks: _tasks,
    requests.Dropped: _dropped,
    requests.ForgetDropped: _forget_dropped,
}
