"""Start and stop a server's daemon from outside."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from herd_hooks.daemon.supervisor import module_argv
from herd_hooks.errors import HerdError
from herd_hooks.system.control import NotRunningError, request
from herd_hooks.system.host.address import runtime_dir
from herd_hooks.system.host.files import make_private_dir
from herd_hooks.system.host.lock import lock_holder, remove_runtime_dir
from herd_hooks.system.host.places import build_stamp, state_dir
from herd_hooks.system.host.waiting import wait_for
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.client import Tmux, TmuxError

_STARTS_WITHIN = 30
_STOPS_WITHIN = 6
_LARGEST_ERROR_FILE = 1 << 20


def running_daemon(socket: str) -> Mapping[str, Any] | None:
    try:
        about: Mapping[str, Any] = request(socket, "status")["daemon"]
    except NotRunningError:
        return None
    return about


def start(socket: str) -> tuple[int, bool]:
    """The daemon's pid, and whether it is new. One from another installation is replaced; its state carries over."""
    server = Tmux(socket).server()
    if about := running_daemon(socket):
        if (about.get("server"), about.get("build")) == (server.identity, build_stamp()):
            request(socket, "bind")
            return about["pid"], False
        end_daemon(socket)
    launched: subprocess.Popen[bytes] | None = None

    def find_or_launch() -> int | None:
        nonlocal launched
        if (about := running_daemon(socket)) and about.get("server") == server.identity:
            return int(about["pid"])
        if lock_holder(socket) is None and (launched is None or launched.poll() is not None):
            Tmux(socket).server()  # raises if that is why the last one ended
            launched = _launch(socket)
        return None

    if (pid := wait_for(find_or_launch, _STARTS_WITHIN)) is None:
        raise HerdError(f"the daemon did not start; see {state_dir(socket) / 'daemon.err'}, or try `herd-hooks run`")
    if launched:
        launched.returncode = 0  # it is meant to outlive us
    return pid, launched is not None


def _launch(socket: str) -> subprocess.Popen[bytes]:
    make_private_dir(Path(runtime_dir(socket)))
    try:
        path = make_private_dir(state_dir(socket)) / "daemon.err"
        is_large = path.exists() and path.stat().st_size > _LARGEST_ERROR_FILE
        errors = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | (os.O_TRUNC if is_large else 0), 0o600)
    except (OSError, HerdError):
        errors = os.open(os.devnull, os.O_WRONLY)  # a full disk is no reason to leave the panes unwatched
    try:
        quiet = subprocess.DEVNULL
        argv = module_argv("supervisor", socket)
        return subprocess.Popen(argv, stdin=quiet, stdout=quiet, stderr=errors, cwd="/", start_new_session=True)
    finally:
        os.close(errors)


def end_daemon(socket: str) -> bool:
    """False if none was running."""
    signalled: set[int] = set()

    def has_ended() -> bool:
        if (holder := lock_holder(socket)) and holder not in signalled:
            signalled.add(holder)
            with contextlib.suppress(ProcessLookupError):
                os.kill(holder, signal.SIGTERM)
                os.kill(holder, signal.SIGCONT)
        return holder is None

    if not wait_for(has_ended, _STOPS_WITHIN) and (holder := lock_holder(socket)):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(holder, signal.SIGKILL)
        if not wait_for(has_ended, 2):
            raise HerdError(f"the daemon (pid {holder}) does not end; kill it")
    return bool(signalled)


def stop(socket: str) -> bool:
    was_running = end_daemon(socket)
    clean_up(socket)
    return was_running


def clean_up(socket: str) -> None:
    with contextlib.suppress(TmuxError):
        pipes.remove_all(Tmux(socket))
    remove_runtime_dir(socket)
