"""Start and stop a server's daemon from outside."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.control import NotRunningError
from herd_hooks.daemon.supervisor import module_argv
from herd_hooks.errors import HerdError
from herd_hooks.store.database import refuse_if_newer
from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.files import cannot_create, make_private_dir
from herd_hooks.system.machine.lock import holds_lock, lock_holder, remove_runtime_dir, take_lock
from herd_hooks.system.machine.places import build_stamp, state_dir
from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.system.tmux import pipes
from herd_hooks.system.tmux.client import Tmux, TmuxError
from herd_hooks.tools.strays import find_processes

_STARTS_WITHIN = 30
_STOPS_WITHIN = 6
_LARGEST_ERROR_FILE = 1 << 20


def running_daemon(socket: str) -> Mapping[str, Any] | None:
    try:
        about: Mapping[str, Any] = ask(socket, requests.Status())["daemon"]
    except NotRunningError:
        return None
    return about


def start(socket: str) -> tuple[int, bool]:
    """The daemon's pid, and whether it is new. One from another installation is replaced; its state carries over."""
    server = Tmux(socket).server()
    refuse_if_newer(state_dir(socket))
    if about := running_daemon(socket):
        if (about.get("server"), about.get("build")) == (server.identity, build_stamp()):
            ask(socket, requests.Bind())
            return about["pid"], False
        end_daemon(socket)
    launched: subprocess.Popen[bytes] | None = None

    def find_or_launch() -> int | None:
        nonlocal launched
        if (about := running_daemon(socket)) and about.get("server") == server.identity:
            return int(about["pid"])
        if lock_holder(socket) is None and (launched is None or launched.poll() is not None):
            if (workers := find_processes(socket, "worker")) and lock_holder(socket) is None:
                _signal(workers, signal.SIGTERM, signal.SIGCONT)  # its lock was deleted, and it has not noticed yet
                return None
            Tmux(socket).server()  # raises if that is why the last one ended
            launched = _launch(socket)
        return None

    if (pid := wait_for(find_or_launch, _STARTS_WITHIN, every=0.05)) is None:
        raise HerdError(f"the daemon did not start; see {state_dir(socket) / 'daemon.err'}, or try `herd-hooks run`")
    if launched:
        launched.returncode = 0  # it is meant to outlive us
    return pid, launched is not None


def _launch(socket: str) -> subprocess.Popen[bytes]:
    _check_room(make_private_dir(Path(runtime_dir(socket))))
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


def _check_room(folder: Path) -> None:
    """The daemon keeps only FIFOs, a socket and its lock there, which most full disks still take."""
    try:
        os.mkfifo(trial := folder / f"trial.{os.getpid()}", 0o600)
        trial.unlink()
    except FileNotFoundError:
        return  # a `stop` has just removed the folder
    except OSError as error:
        raise cannot_create(folder / "bell", error) from None


def _signal(pids: list[int], *signals: signal.Signals) -> None:
    for pid in pids:
        for each in signals:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, each)


@contextlib.contextmanager
def _without_daemon(socket: str) -> Iterator[tuple[int | None, bool]]:
    """End the daemon, and hold its lock so that no other starts. Gives the lock, and whether one was running."""
    lock: int | None = None
    signalled: dict[int, float] = {}
    began = time.monotonic()

    def has_ended() -> bool:
        nonlocal lock
        is_free = True
        with contextlib.suppress(HerdError):  # where no lock can be made, no daemon can start either
            lock = take_lock(socket, signs=False) if lock is None else lock
            is_free = lock is not None
        pids = [*filter(None, [lock_holder(socket)]), *find_processes(socket, "supervisor", "worker")]
        now = time.monotonic()
        # Again each second, because a process that is replacing itself loses a signal.
        due = list(dict.fromkeys(pid for pid in pids if now >= signalled.get(pid, 0)))
        _signal(due, signal.SIGKILL if now > began + _STOPS_WITHIN else signal.SIGTERM, signal.SIGCONT)
        signalled.update(dict.fromkeys(due, now + 1))
        return is_free and not pids

    try:
        if not wait_for(has_ended, 2 * _STOPS_WITHIN, every=0.05):
            raise HerdError(f"the daemon does not end; kill whatever has {runtime_dir(socket)}/lock open")
        yield lock, bool(signalled)
    finally:
        if lock is not None:
            os.close(lock)


def end_daemon(socket: str) -> bool:
    """False if none was running."""
    with _without_daemon(socket) as (_, was_running):
        return was_running


def stop(socket: str) -> bool:
    if not Path(socket).parent.exists() and not find_processes(socket, "supervisor", "worker"):
        return False  # taking the lock would create tmux's folder
    with _without_daemon(socket) as (lock, was_running):
        clean_up(socket, lock)
        return was_running


def clean_up(socket: str, lock: int | None) -> None:
    """Take our hooks, pipes and folder away, unless the lock was lost and they are another daemon's by now."""
    if lock is not None and not holds_lock(socket, lock) and lock_holder(socket) is not None:
        return
    with contextlib.suppress(TmuxError):
        pipes.remove_all(Tmux(socket))
    if lock is not None:
        remove_runtime_dir(socket, lock)
