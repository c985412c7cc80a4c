"""One daemon for each tmux server: whoever holds this lock is it."""

import fcntl
import os
import shutil
from pathlib import Path

from herd_hooks.system.host.address import runtime_dir
from herd_hooks.system.host.files import make_private_dir


def take_lock(socket: str) -> int | None:
    """The descriptor that holds the lock, or None if another process has it."""
    path = make_private_dir(Path(runtime_dir(socket))) / "lock"
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(descriptor), path.stat()):
            raise FileNotFoundError  # the last holder has just removed it
    except OSError:
        os.close(descriptor)
        return None
    os.ftruncate(descriptor, 0)
    os.write(descriptor, str(os.getpid()).encode())
    return descriptor


def lock_holder(socket: str) -> int | None:
    try:
        with (Path(runtime_dir(socket)) / "lock").open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read())
    except (OSError, ValueError):
        pass
    return None


def remove_runtime_dir(socket: str) -> None:
    shutil.rmtree(runtime_dir(socket), ignore_errors=True)


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
