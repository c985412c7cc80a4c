"""Find a server's daemon in the process table, for when its lock file has been deleted or could not be written."""

import os
from pathlib import Path
from typing import Literal

import psutil

from herd_hooks.daemon.supervisor import module_argv


def find_processes(socket: str, *modules: Literal["supervisor", "worker"]) -> list[int]:
    """Their pids, in the order of `modules`. They may run on any Python."""
    mine = [
        (process.pid, process.info["cmdline"] or [])
        for process in psutil.process_iter(["uids", "cmdline"])
        if process.info["uids"] and process.info["uids"].real == os.getuid()
    ]
    wanted = [module_argv(module, socket)[1:] for module in modules]
    return [
        pid for words in wanted for pid, argv in mine if argv[1 : len(words) + 1] == words and _means_ours(pid, socket)
    ]


def _means_ours(pid: int, socket: str) -> bool:
    """In a container, the same path is another server's."""
    root = f"/proc/{pid}/root"
    return not os.path.lexists(root) or _folder_identity(root + socket) == _folder_identity(socket)


def _folder_identity(socket: str) -> tuple[int, int] | None:
    try:
        found = Path(socket).parent.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
