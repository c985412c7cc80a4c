"""Which program would read a keystroke in a pane, and what kind of program it is."""

import asyncio
import os
import re
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from herd_hooks.engine.facts import Program
from herd_hooks.screen.profile import Profile, identify
from herd_hooks.system.machine.processes import HAS_PROC, Process, ProcessTable, ProcTable, Ps
from herd_hooks.text.naming import SHELLS
from herd_hooks.text.printable import without_surrogates

_SHELLS = re.compile("|".join(SHELLS))
_RELAYS = re.compile(
    r"(?:auto)?ssh|sshpass|mosh(?:-client)?|et|telnet|docker(?:-compose)?|podman|nerdctl|kubectl|oc|lxc|incus|adb|"
    r"su|sudo|doas|screen|tmux|zellij|minicom|picocom|nc|socat|wsl|vagrant|gcloud|session-manager-plugin|tsh|"
    r"psql|mysql|mariadb|sqlite3?|redis-cli|mongosh?|duckdb|ipython3?|irb|pry|iex|erl|ghci|gdb|lldb|ftp|sftp"
)
_INTERPRETERS = re.compile(r"(?:python|pypy|ruby|lua|php)[\d.]*|node(?:js)?|deno|bun|julia|R|perl|bc")
# What runs in their terminals does not have the keyboard just because they do.
_HOSTS = re.compile(r"[gn]?vim?(?:\.\w+)?|emacs.*|hx|kak|tmux|screen|zellij|mc")
_VIEWS = re.compile(r"tail|ui|run|why|status|replay|test|demo|doctor|scan|check|inbox|report|queue|suggest")
_SHELL_FLAGS_WITH_VALUE = ("-o", "+o", "-O", "+O", "--rcfile", "--init-file", "-C", "--init-command")
_MOST_DESCENDANTS = 24
_REMEMBERED_COMMANDS = 256

Kind = Literal["program", "shell", "relay", "viewer"]


def name_of(argv: Sequence[str]) -> str:
    """A login shell has a dash before its name, and some programs put their whole title into argv[0]."""
    first = argv[0] if argv[0].startswith("/") else argv[0].partition(" ")[0]
    return without_surrogates(first).rpartition("/")[2].lstrip("-").rstrip(":")


def is_shell(argv: Sequence[str]) -> bool:
    return _SHELLS.fullmatch(name_of(argv)) is not None


def kind_of(argv: tuple[str, ...]) -> Kind:
    name = name_of(argv)
    if name == "busybox" and argv[1:]:
        return kind_of(argv[1:])
    if _SHELLS.fullmatch(name) and _is_interactive(argv[1:]):
        return "shell"
    if _shows_herd_hooks(name, argv):
        return "viewer"
    if _INTERPRETERS.fullmatch(name):
        operands = [argument for argument in argv[1:] if not argument.startswith("-")]
        if not operands or "-i" in argv[1:2] or (script := name_of(operands).lower()) in ("xonsh", "asyncio"):
            return "relay"
        name = script
    return "relay" if _RELAYS.fullmatch(name) else "program"


def _shows_herd_hooks(name: str, argv: tuple[str, ...]) -> bool:
    """Our name counts where a program stands, and not as any argument: it may be a folder."""
    words = argv[1:] if _INTERPRETERS.fullmatch(name) else argv
    own = next((at for at, word in enumerate(words) if not word.startswith("-")), len(words))
    if name in ("watch", "viddy") or _RELAYS.fullmatch(name):
        words = tuple(" ".join(argv).split())
        own = next((at for at, word in enumerate(words) if re.fullmatch("(.*bin/)?herd.hooks", word)), len(words))
    is_ours = words[own:] and name_of(words[own:]) in ("herd-hooks", "herd_hooks")
    return bool(is_ours and any(map(_VIEWS.fullmatch, words[own:])))


def _is_interactive(arguments: Sequence[str]) -> bool:
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _SHELL_FLAGS_WITH_VALUE:
            next(remaining, None)
        elif re.fullmatch(r"-[a-z]*s[a-z]*", argument) and "c" not in argument:
            return True
        elif not argument.startswith(("-", "+")):
            return False
    return True


class Programs:
    def __init__(self, profiles: Iterable[Profile], *, uses_ps: bool = not HAS_PROC) -> None:
        self._ps = Ps() if uses_ps else None
        self.use_profiles(profiles)

    def use_profiles(self, profiles: Iterable[Profile]) -> None:
        known = tuple(profiles)
        self.profiles = {profile.name: profile for profile in known}
        self._classify = lru_cache(_REMEMBERED_COMMANDS)(lambda argv: (kind_of(argv), identify(known, argv)))

    async def rest(self) -> None:
        """Call this first for work that can wait a moment."""
        if self._ps:
            await self._ps.rest()

    async def in_front_of(self, pane_pids: Sequence[int]) -> dict[int, Program]:
        """With /proc this takes microseconds, and gives no other task a turn."""

        def read(table: ProcessTable) -> dict[int, Program]:
            return {pid: self._in_front(table, pid) for pid in pane_pids}

        return await asyncio.to_thread(read, await self._ps.table()) if self._ps and pane_pids else read(ProcTable())

    def _in_front(self, table: ProcessTable, pane_pid: int) -> Program:
        root = table.find(pane_pid)
        leader = root and _leader(table, root)
        if root is None or leader is None:
            return Program(f"{pane_pid}/", "an unknown program", "relay")
        command = f"{pane_pid} {leader.pid} {without_surrogates(leader.executable).replace('/', ' ')}/"
        has_shell_behind = leader is not root or is_shell(root.argv)
        reader, kind = leader, self._classify(leader.argv)[0]
        for process in _with_descendants(table, leader):
            name, (own_kind, agent) = name_of(process.argv), self._classify(process.argv)
            if agent:
                return Program(f"{command}{process.pid}", agent, agent=agent, has_shell_behind=has_shell_behind)
            is_in_front = process.group == process.foreground_group
            if is_in_front and own_kind == "shell" and process.pid == process.group:
                return Program(f"{command}{process.pid} shell", name, "shell")
            if is_in_front and own_kind != "shell" and name != "sleep":
                # A script is the reader only until it runs a program of its own.
                if is_shell(reader.argv):
                    reader = process
                kind = own_kind if kind == "program" else kind
        return Program(f"{command}{reader.pid}", name_of(reader.argv), kind, has_shell_behind=has_shell_behind)


def _leader(table: ProcessTable, root: Process) -> Process | None:
    if root.foreground_group in (root.pid, 0, -1):
        return root
    # The first command of a pipeline may have ended.
    members = (each for each in _with_descendants(table, root) if each.group == root.foreground_group)
    return table.find(root.foreground_group) or next(members, None)


def _with_descendants(table: ProcessTable, top: Process) -> Iterator[Process]:
    waiting = deque([top])
    for _ in range(_MOST_DESCENDANTS):
        if not waiting:
            return
        yield (process := waiting.popleft())
        if not _HOSTS.fullmatch(name_of(process.argv)):
            waiting += filter(None, map(table.find, table.children(process.pid)[:_MOST_DESCENDANTS]))


def agent_behind(hook: int, agent: str, known: Container[int], profiles: Iterable[Profile]) -> int | None:
    """The known process whose own hook this is, as opposed to that of an agent or daemon that it started.

    Only the hook's shells may stand between them, and then the agent itself where a launcher is what is known.
    """
    import psutil

    groups = set()
    try:
        process = psutil.Process(hook)
        while (pid := process.ppid()) not in known:
            argv = (process := psutil.Process(pid)).cmdline()
            if identify(profiles, argv) == agent:
                groups.add(os.getpgid(pid))
            elif groups or not (argv and is_shell(argv)):
                return None
        return pid if groups <= {os.getpgid(pid)} else None
    except (psutil.Error, OSError):
        return None
