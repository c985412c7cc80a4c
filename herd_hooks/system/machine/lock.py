"""One daemon for each tmux server: whoever holds this lock is it. Only the holder may delete the daemon's folder."""

import contextlib
import fcntl
import os
import shutil
from pathlib import Path

from herd_hooks.system.machine.address import runtime_dir
from herd_hooks.system.machine.files import cannot_create, make_private_dir


def lock_path(socket: str) -> Path:
    return Path(runtime_dir(socket), "lock")


def take_lock(socket: str, *, signs: bool = True) -> int | None:
    """The descriptor that holds the lock, or None if another process has it. `stop` ends a holder that `signs`."""
    while True:
        try:
            make_private_dir(lock_path(socket).parent)
            descriptor = os.open(lock_path(socket), os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:
            continue  # the last holder has just removed the folder
        except OSError as error:
            raise cannot_create(lock_path(socket), error) from None
        if _try(descriptor, fcntl.LOCK_EX) and holds_lock(socket, descriptor):
            break
        is_taken = not _try(descriptor, fcntl.LOCK_SH)  # else someone was only looking, or has removed the file
        os.close(descriptor)
        if is_taken:
            return None
    with contextlib.suppress(OSError):  # on a full disk
        os.ftruncate(descriptor, 0)
        os.write(descriptor, str(os.getpid()).encode() if signs else b"")
    return descriptor


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def holds_lock(socket: str, descriptor: int) -> bool:
    """False once the file has been deleted, as by a cleaner of /tmp: another process can then lock a new one."""
    return is_still_at(lock_path(socket), descriptor)


def is_still_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except OSError:
        return False


def lock_holder(socket: str) -> int | None:
    """Its pid, 0 if it has not signed, or None if the lock is free."""
    try:
        with lock_path(socket).open("rb") as file:
            return None if _try(file.fileno(), fcntl.LOCK_SH) else int(file.read() or 0)
    except (OSError, ValueError):
        return None


def remove_runtime_dir(socket: str, lock: int) -> None:
    """The lock goes last, so that nothing of the next holder's is removed."""
    if not holds_lock(socket, lock):
        return
    with contextlib.suppress(OSError):
        for path in sorted(lock_path(socket).parent.iterdir(), key=lambda path: path == lock_path(socket)):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        lock_path(socket).parent.rmdir()


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
