"""Read the process table: through /proc on Linux, as that is far cheaper, and else through ps and psutil."""

import asyncio
import os
import time
from typing import NamedTuple, Protocol

import psutil

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.child import run_child
from herd_hooks.system.machine.platform import LIKE_LINUX
from herd_hooks.system.machine.reads import read_up_to

HAS_PROC = LIKE_LINUX and os.path.exists(f"/proc/self/task/{os.getpid()}/children")
_PS = ("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "tpgid=")
_PS_TIME_LIMIT = 10
_REST_FACTOR, _LONGEST_REST = 4, 0.25


class Process(NamedTuple):
    pid: int
    group: int
    foreground_group: int  # of its terminal
    argv: tuple[str, ...]
    executable: str


class ProcessTable(Protocol):
    def find(self, pid: int) -> Process | None: ...

    def children(self, pid: int) -> list[int]: ...


def is_running(pid: int) -> bool:
    """False also for a process that has ended but that nobody has waited for."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def times_run(pid: int) -> int | None:
    """Rises whenever the process has had a turn."""
    try:
        return sum(psutil.Process(pid).num_ctx_switches())
    except psutil.Error:
        return None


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


class ListedTable:
    """The processes that ps has listed. `find` asks the kernel about each, so it belongs in a thread."""

    def __init__(self, listing: bytes) -> None:
        self._groups: dict[int, tuple[int, int]] = {}
        self._children: dict[int, list[int]] = {}
        for line in listing.splitlines():
            pid, parent, group, foreground_group = map(int, line.split())
            self._groups[pid] = group, foreground_group
            self._children.setdefault(parent, []).append(pid)

    def find(self, pid: int) -> Process | None:
        try:
            about = psutil.Process(pid).as_dict(["status", "cmdline", "exe", "name"])
        except (psutil.Error, OSError):
            return None
        if pid not in self._groups or about["status"] == psutil.STATUS_ZOMBIE:
            return None
        return Process(pid, *self._groups[pid], tuple(about["cmdline"] or [about["name"] or ""]), about["exe"] or "")

    def children(self, pid: int) -> list[int]:
        return self._children.get(pid, [])


class Ps:
    """Runs one ps at a time, for all who ask meanwhile. psutil does not tell a terminal's foreground group."""

    def __init__(self) -> None:
        self._one_at_a_time = asyncio.Lock()
        self._latest = ListedTable(b"")
        self._began = self._rested_at = 0.0

    async def table(self) -> ListedTable:
        """Never older than this call."""
        asked = time.monotonic()
        async with self._one_at_a_time:
            if self._began < asked:
                began = time.monotonic()
                self._latest = await _run_ps()
                self._began, ended = began, time.monotonic()
                self._rested_at = ended + min((ended - began) * _REST_FACTOR, _LONGEST_REST)
            return self._latest

    async def rest(self) -> None:
        """Those who are in no hurry wait here and then share a run, or busy panes would keep ps running."""
        await asyncio.sleep(self._rested_at - time.monotonic())


async def _run_ps() -> ListedTable:
    try:
        async with asyncio.timeout(_PS_TIME_LIMIT):
            listed = await run_child(_PS, max_bytes=1 << 24)
    except OSError as error:
        cause = error.strerror or f"no answer in {_PS_TIME_LIMIT} s"
        raise HerdError(f"cannot run ps ({cause}), so no pane is read; check that it is on tmux's PATH") from None
    if listed.status:
        raise HerdError(f"ps ended with status {listed.status}, so no pane is read; try `{' '.join(_PS)}`")
    return await asyncio.to_thread(ListedTable, listed.stdout)
