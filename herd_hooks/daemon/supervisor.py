"""Restart the daemon when it dies or stops answering. It imports little, so that little can break it."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from enum import IntEnum
from typing import NoReturn

from herd_hooks.daemon import lean
from herd_hooks.system.machine.lock import holds_lock, remove_runtime_dir, take_lock
from herd_hooks.system.tmux.client import NoServerError, Tmux, TmuxError, command

SILENT_SECONDS = 5
_STARTUP_SECONDS = 60
_HEALTHY_AFTER = 10
_FREE_RESTARTS = 2
_LONGEST_PAUSE = 60
STARTED = "started"  # the greeting of a first worker


class Ending(IntEnum):
    """The daemon's exit statuses; any other is a crash."""

    STOPPED = 0
    TMUX_HAS_ENDED = 70
    UPGRADED = 71
    LOST_ITS_FOLDER = 72
    LOST_ITS_SUPERVISOR = 73


def module_argv(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"herd_hooks.daemon.{module}", *arguments]


def become(socket: str) -> NoReturn:
    """Replace this process with a new supervisor, from whatever code is installed now."""
    os.execv(sys.executable, module_argv("supervisor", socket))


def supervise(socket: str, lock: int) -> None:
    tmux, crashes, greeting = Tmux(socket), 0, STARTED
    while True:
        began = time.monotonic()
        status, was_hung = _run_worker(socket, lock, greeting)
        if status in (Ending.UPGRADED, Ending.LOST_ITS_FOLDER):
            become(socket)
        if status == Ending.TMUX_HAS_ENDED:
            remove_runtime_dir(socket, lock)
        if status in (Ending.STOPPED, Ending.TMUX_HAS_ENDED):
            return
        crashes = 1 if time.monotonic() - began > _HEALTHY_AFTER else crashes + 1
        pause = 0 if crashes <= _FREE_RESTARTS else min(2 ** min(crashes - _FREE_RESTARTS - 1, 10), _LONGEST_PAUSE)
        cause = "stopped answering" if was_hung else f"was killed by signal {-status}" if status < 0 else "crashed"
        greeting = f"restarted: the last daemon {cause}, and output in between was not matched"
        try:
            _say(tmux, f"herd-hooks {cause}; " + (f"restarting in {pause} s" if pause else "restarting"))
        except NoServerError:
            remove_runtime_dir(socket, lock)
            return
        time.sleep(pause)
        if not holds_lock(socket, lock):
            become(socket)


def _run_worker(socket: str, lock: int, greeting: str) -> tuple[int, bool]:
    beats, heartbeat = os.pipe()
    # The worker shares the lock, so no second daemon can start while it outlives us.
    worker = subprocess.Popen(
        module_argv("worker", socket, str(lock), str(heartbeat), greeting),
        pass_fds=(lock, heartbeat),
        env=lean.VARIABLES | os.environ,
    )
    os.close(heartbeat)
    patience = _STARTUP_SECONDS
    try:
        # Counted in steps, so that the time for which we were frozen ourselves is not held against it.
        while patience:
            if not select.select([beats], [], [], 1)[0]:
                patience -= 1
            elif os.read(beats, 64):
                patience = SILENT_SECONDS
            else:
                break
    except SystemExit:
        worker.terminate()
        worker.send_signal(signal.SIGCONT)
        raise
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            worker.wait(3 if patience else 0)
        worker.kill()
        os.close(beats)
    return worker.wait(), not patience


def _say(tmux: Tmux, text: str) -> None:
    try:
        tmux.script(command("set", "-g", "@herd-summary", text), command("display-message", "-d", "6000", text))
    except NoServerError:
        raise
    except TmuxError:
        return  # nobody is attached


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    socket = sys.argv[1]
    try:
        if (lock := take_lock(socket)) is not None:
            supervise(socket, lock)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # an exit within the exit would leave a traceback


if __name__ == "__main__":
    main()
