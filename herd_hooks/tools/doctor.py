"""Check each link between a pane and a keystroke. It starts, stops and mends nothing."""

import getpass
import os
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import orjson

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.control import NotRunningError
from herd_hooks.engine.config import OFF, Config
from herd_hooks.errors import HerdError
from herd_hooks.screen.profile import Profile
from herd_hooks.store.database import Store, StoreError
from herd_hooks.system.config.files import builtin_files
from herd_hooks.system.config.loading import Loaded, load_config
from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.lock import lock_holder
from herd_hooks.system.machine.places import build_stamp, config_dir, state_dir
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.pipes import HOOKS
from herd_hooks.system.tmux.scratch import READY, is_scratch, scratch_pane
from herd_hooks.tools import restore_doctor
from herd_hooks.tools.agent_settings import HookedAgent, agents_in_use, find_fault
from herd_hooks.tools.tmux_conf import loading_file
from herd_hooks.tools.usage_checks import check_usage

_ATTACHES_WITHIN = 8
_ROOM_NEEDED = 16_384
_WITHOUT_HOOK = {"after-send-keys": "typing in iTerm2 goes unnoticed there"}
_SESSION = "#{session_id} #{session_name}"


@dataclass(frozen=True, slots=True)
class Finding:
    """Unless it is `ok`, the text gives the cause and then the fix."""

    check: str
    result: Literal["ok", "warning", "failed"]
    text: str
    pane: str | None = None


def examine(socket: str) -> Iterator[Finding]:
    loaded = load_config()
    yield from _config(loaded)
    yield from _folders(socket)
    yield from _store(state_dir(socket))
    yield from map(_agent_hooks, agents_in_use())
    try:
        tmux = Tmux(socket)
        tmux.server()
        yield Finding("tmux", "ok", f"{tmux.run('display', '-p', '#{version}').strip()} on {socket}")
    except HerdError as error:
        yield Finding("tmux", "failed", str(error))
        return
    yield _startup(tmux)
    yield from _continuum(tmux)
    try:
        ask(socket, requests.Refresh())
        status = ask(socket, requests.Status())
    except HerdError as error:
        yield Finding("daemon", "failed", f"no pane is watched: {_why_no_daemon(socket, error)}")
        return
    yield _daemon(status["daemon"])
    yield from _other_problems(status, loaded)
    yield from _hooks(tmux)
    yield _round_trip(tmux)
    yield from _panes(panes := ask(socket, requests.Status())["panes"])
    yield from _restore(panes, loaded.config)
    for is_fine, text in check_usage(status, loaded.config):
        yield Finding("usage", "ok" if is_fine else "warning", text)
    if loaded.config.settings.hosts:
        yield from map(_host, ask(socket, requests.Hosts(retry=True))["hosts"])


def _other_problems(status: Mapping[str, Any], loaded: Loaded) -> Iterator[Finding]:
    """What `status` calls broken and no other check covers, such as a channel that fails."""
    covered = {*map(str, loaded.problems), *status.get("usage_problems", ())}
    return (Finding("daemon", "warning", problem) for problem in status["problems"] if problem not in covered)


def _restore(panes: Sequence[Mapping[str, Any]], config: Config) -> Iterator[Finding]:
    if config.settings.restore == "off":
        return
    for is_mendable, text in restore_doctor.unrestorable(config, panes):
        yield Finding("restore", "warning" if is_mendable else "ok", text)
    if config.settings.restore == "auto":
        fault = restore_doctor.boot_fault(getpass.getuser())
        yield Finding("restore", "warning" if fault else "ok", fault or "tmux starts at boot, and its agents with it")


def _host(host: Mapping[str, Any]) -> Finding:
    """Only a warning, since that host goes on deciding by itself."""
    if host["reachable"]:
        return Finding("hosts", "ok", f"linked to {host['name']}, which runs herd-hooks {host['version']}")
    return Finding("hosts", "warning", f"{host['name']} cannot be reached: {host['reason']}")


def _config(loaded: Loaded) -> Iterator[Finding]:
    for problem in loaded.problems:
        yield Finding("config", "warning" if problem.is_warning else "failed", str(problem))
    if not loaded.problems:
        yield Finding("config", "ok", f"{config_dir()}; the default mode is {loaded.config.mode('').name}")
    yield from _outdated_profiles(loaded.config.profiles)


def _outdated_profiles(in_force: Mapping[str, Profile]) -> Iterator[Finding]:
    for name, path in builtin_files("agents").items():
        revised = orjson.loads(path.read_bytes()).get("revised", "")
        if name in in_force and in_force[name].revised < revised:
            own = config_dir() / "agents" / path.name
            text = f"{own} overrides the built-in profile of {revised}, which is newer; remove it, or take in what"
            yield Finding("profiles", "warning", f"{text} {path} has and copy its `revised`")


def _folders(socket: str) -> Iterator[Finding]:
    # Rules run programs, so whoever can write them is the user. The other two folders hold pane text.
    faults = [
        _folder_fault(config_dir(), is_private=False),
        _folder_fault(state_dir(socket), is_private=True),
        _folder_fault(Path(runtime_dir(socket)), is_private=True),
    ]
    yield from filter(None, faults)
    if not any(faults):
        yield Finding("folders", "ok", f"private; the log is in {state_dir(socket)}")


def _store(folder: Path) -> Iterator[Finding]:
    """Check every page of the store, and name what was set aside."""
    try:
        Store(folder, is_daemons=False).verify()
    except StoreError as error:
        yield Finding("store", "failed", str(error))
    except OSError:
        return  # `folders` names the cause
    for kept in sorted(folder.glob("*.corrupt-*[0-9]")):
        yield Finding("store", "warning", f"{kept} was corrupt, and was set aside; delete it if you need nothing of it")


def _folder_fault(folder: Path, *, is_private: bool) -> Finding | None:
    def fault(text: str) -> Finding:
        return Finding("folders", "failed" if is_private else "warning", text)

    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110 - never raises
    found = nearest.stat()
    if not stat.S_ISDIR(found.st_mode):
        return fault(f"{nearest} is not a folder; move it away")
    if is_private and not os.access(nearest, os.W_OK | os.X_OK):
        return fault(f"{nearest} cannot be written; make it writable")
    if is_private and (cause := _why_no_room(nearest)):
        return fault(f"nothing can be stored in {nearest}: {cause}; free some space there")
    if nearest != folder:
        return None
    if is_private and found.st_uid != os.getuid():
        return fault(f"{folder} belongs to another user; remove it")
    if is_private and found.st_mode & 0o077:
        return fault(f"other users can open {folder}; run `chmod 700` on it")
    if found.st_mode & stat.S_IWOTH:
        return fault(f"other users can write rules into {folder}; run `chmod o-w` on it")
    return None


def _agent_hooks(agent: HookedAgent) -> Finding:
    try:
        if not agent.is_connected:
            return Finding(
                "agents", "ok", f"{agent.name} is read from its screen alone; see `herd-hooks connect --help`"
            )
        fault = find_fault(agent)
    except (HerdError, OSError) as error:
        fault = str(error)
    return Finding("agents", "warning" if fault else "ok", fault or f"{agent.name} is connected")


def _why_no_room(folder: Path) -> str | None:
    """Only a write tells of a quota, or of blocks that are kept for root."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(os.urandom(_ROOM_NEEDED))
            trial.flush()
    except OSError as error:
        return error.strerror
    return None


def _startup(tmux: Tmux) -> Finding:
    if path := loading_file(tmux):
        return Finding("tmux.conf", "ok", f"{path} loads herd-hooks")
    text = "it does not mention herd-hooks, so the next tmux server may go unwatched; run `herd-hooks install`"
    return Finding("tmux.conf", "warning", text)


def _continuum(tmux: Tmux) -> Iterator[Finding]:
    """tmux-continuum saves from a command in the status line, which a later `set status-right` drops in silence."""
    options = _lines(tmux, "show-options", "-g")
    if not any(line.startswith("@continuum-") for line in options) or "@continuum-save-interval 0" in options:
        return
    if any(line.startswith("status-") and "continuum_save.sh" in line for line in options):
        yield Finding("continuum", "ok", "its autosave is in the status line")
        return
    cause = "tmux-continuum saves nothing, as status-right lacks its command"
    fix = "set status-right before the plugin loads, or add to it with `set -ag`"
    yield Finding("continuum", "warning", f"{cause}; {fix} (it also stands down if another tmux server ran first)")


def _why_no_daemon(socket: str, error: HerdError) -> str:
    if isinstance(error, NotRunningError) and (holder := lock_holder(socket)):
        errors = state_dir(socket) / "daemon.err"
        return f"the daemon (pid {holder}) is starting, hung or crashing; read {errors}, then stop and start it"
    return str(error)


def _daemon(about: Mapping[str, Any]) -> Finding:
    text = f"version {about['version']}, pid {about['pid']}"
    if about["build"] == build_stamp():
        return Finding("daemon", "ok", text)
    return Finding("daemon", "warning", f"{text}, is from another installation; `herd-hooks start` replaces it")


def _hooks(tmux: Tmux) -> Iterator[Finding]:
    names = [hook.partition("[")[0] for hook in HOOKS]
    shown = tmux.script(*(f"show-hooks -g {name}" for name in names))
    if missing := [hook for hook in HOOKS if hook not in shown]:
        yield Finding("hooks", "failed", f"{', '.join(missing)} missing; run `herd-hooks stop`, then `start`")
        return
    hidden = [
        Finding(
            "hooks",
            "warning",
            f"the session {name} has its own {hook}, which hides ours, "
            f"so {_WITHOUT_HOOK.get(hook, 'its new panes are attached seconds late')}; "
            "set that hook with `set-hook -ga` instead",
        )
        for session, _, name in (line.partition(" ") for line in _lines(tmux, "list-sessions", "-F", _SESSION))
        for hook in sorted({line.partition("[")[0] for line in _lines(tmux, "show-hooks", "-t", session)})
        if hook in names
    ]
    yield from hidden or [Finding("hooks", "ok", "new panes are piped from their first byte")]


def _lines(tmux: Tmux, *arguments: str) -> list[str]:
    return tmux.run(*arguments).splitlines()


def _round_trip(tmux: Tmux) -> Finding:
    try:
        with scratch_pane(tmux) as pane:
            _await_pipe(tmux, pane)
            took = ask(tmux.socket, requests.Probe(pane))["milliseconds"]
    except HerdError as error:
        return Finding("path", "failed", str(error))
    return Finding("path", "ok", f"a checked key reached a scratch pane, and its reply the daemon, in {took} ms")


def _await_pipe(tmux: Tmux, pane: str) -> None:
    about: dict[str, Any] = {}

    def is_piped() -> object:
        ask(tmux.socket, requests.Refresh())
        about.update(next((each for each in ask(tmux.socket, requests.Status())["panes"] if each["pane"] == pane), {}))
        return about.get("attached") and READY in tmux.run("capture-pane", "-pt", pane)

    if not wait_for(is_piped, _ATTACHES_WITHIN):
        cause = about.get("unwatched") or "see `herd-hooks tail` for why"
        raise HerdError(f"a scratch pane's bytes do not reach the daemon: {cause}")


def _panes(listed: Sequence[Mapping[str, Any]]) -> Iterator[Finding]:
    panes = [pane for pane in listed if not is_scratch(pane["session"])]
    watched = [pane for pane in panes if not pane["unwatched"]]
    yield Finding("panes", "ok", f"{len(watched)} of {len(panes)} stream into the daemon")
    for pane in panes:
        if pane["unwatched"]:
            text = f"{pane['pane']} ({pane['session']}:{pane['window']}): {pane['unwatched']}"
            yield Finding("panes", "ok" if pane["mode"] == OFF else "warning", text, pane["pane"])
    if paused := [pane["pane"] for pane in panes if pane["paused"]]:
        which = "every pane" if len(paused) == len(panes) else ", ".join(paused)
        yield Finding("panes", "warning", f"actions are paused in {which}; run `herd-hooks resume`")
