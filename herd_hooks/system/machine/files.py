"""Write files whole or not at all, and keep folders private."""

import contextlib
import errno
import os
import shutil
import stat
from pathlib import Path

from herd_hooks.errors import HerdError


def write_atomically(path: Path | str, content: bytes, *, durable: bool = True) -> None:
    """Follows a symlink and keeps the file's permissions. Without `durable` it survives a crash but not a power cut."""
    folder, name = os.path.split(target := os.path.realpath(path))
    scratch = f"{folder}/.{name}.{os.getpid()}.tmp"
    try:
        with open(scratch, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        raise


def make_private(path: Path) -> None:
    """Take a file's permissions from all but its owner. Raises OSError."""
    if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
        path.chmod(mode & 0o700)


def cannot_create(path: Path, error: OSError) -> HerdError:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    fix = "free some space there" if is_full else "make its parent folder writable"
    return HerdError(f"cannot create {path}: {error.strerror}; {fix}")


def make_private_dir(path: Path) -> Path:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = None
        while found is None:
            with contextlib.suppress(FileExistsError):
                path.mkdir(mode=0o700)
            with contextlib.suppress(FileNotFoundError):  # another process has just removed it
                found = path.lstat()
    except OSError as error:
        raise cannot_create(path, error) from None
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():
        raise HerdError(f"{path} is not a folder of your own; remove it")
    if found.st_mode & 0o077:
        path.chmod(0o700)
    return path
