"""Read the process table: through /proc where that exists, as it is far cheaper, and else through psutil and ps."""

import os
import subprocess
from typing import NamedTuple, Protocol

from herd_hooks.system.host.reads import read_up_to


class Process(NamedTuple):
    pid: int
    group: int
    foreground_group: int  # of its terminal
    argv: tuple[str, ...]
    executable: str


class ProcessTable(Protocol):
    def find(self, pid: int) -> Process | None: ...

    def children(self, pid: int) -> list[int]: ...


def process_table() -> ProcessTable:
    return ProcTable() if os.path.exists(f"/proc/self/task/{os.getpid()}/children") else PortableTable()


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return read_up_to(descriptor, 16_384)
    finally:
        os.close(descriptor)


class ProcTable:
    def find(self, pid: int) -> Process | None:
        try:
            fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split(maxsplit=6)
            argv = os.fsdecode(_read(f"/proc/{pid}/cmdline")).rstrip("\0")
        except OSError:
            return None
        if not fields or fields[0] == b"Z":
            return None
        try:
            executable = os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)")
        except OSError:
            executable = ""  # another user's
        return Process(pid, int(fields[2]), int(fields[5]), tuple(argv.split("\0")), executable)

    def children(self, pid: int) -> list[int]:
        try:
            threads = os.listdir(f"/proc/{pid}/task")
            return [int(child) for thread in threads for child in _read(f"/proc/{pid}/task/{thread}/children").split()]
        except OSError:
            return []


class PortableTable:
    """psutil does not tell a terminal's foreground group, so ps is asked for that."""

    def __init__(self) -> None:
        import psutil

        self._psutil = psutil

    def find(self, pid: int) -> Process | None:
        try:
            process = self._psutil.Process(pid)
            if process.status() == self._psutil.STATUS_ZOMBIE:
                return None
            about = process.as_dict(["cmdline", "exe", "name"])
            listed = subprocess.run(["ps", "-o", "pgid=,tpgid=", "-p", str(pid)], capture_output=True, timeout=2)
            group, foreground_group = map(int, listed.stdout.split())
        except (self._psutil.Error, OSError, ValueError, subprocess.TimeoutExpired):
            return None
        return Process(pid, group, foreground_group, tuple(about["cmdline"] or [about["name"]]), about["exe"] or "")

    def children(self, pid: int) -> list[int]:
        try:
            return [child.pid for child in self._psutil.Process(pid).children()]
        except self._psutil.Error:
            return []
