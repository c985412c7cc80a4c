import asyncio
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.processes import HAS_PROC, ProcTable, Ps
from herd_hooks.system.machine.programs import Programs, kind_of
from herd_hooks.system.machine.waiting import await_for
from tests.support.herd import needs, until

KINDS = {
    "shell": ["-zsh", "/bin/bash --norc", "bash -l -i", "bash --rcfile x", "fish", "busybox sh", "bash -s a"],
    "relay": [
        "ssh host",
        "mosh-client",
        "docker exec -it x sh",
        "python3",
        "node",
        "python -i a.py",
        "python /b/ipython",
    ],
    "viewer": [
        "herd-hooks inbox",
        "python /bin/herd-hooks -L a tail",
        "python -P -m herd_hooks ui",
        "ssh build herd-hooks tail",
        "watch herd-hooks status",
    ],
    "program": [
        "bash ask.sh",
        "sh -c read",
        "python -c x",
        "node server.js",
        "ssh-keygen",
        "python /herd-hooks/a.py",
        "make -C /src/herd-hooks test",
        "python ci.py herd-hooks test",
        "git -C herd-hooks status",
        "watch make -C /src/herd-hooks test",
    ],
}


@pytest.mark.parametrize("command, kind", [(command, kind) for kind in KINDS for command in KINDS[kind]])
def test_kind_of(command, kind):
    assert kind_of(tuple(shlex.split(command))) == kind


def in_front(pane, **options):
    pid = int(pane.format("#{pane_pid}"))
    return asyncio.run(Programs((), **options).in_front_of([pid]))[pid]


@pytest.mark.parametrize("how", [{}, pytest.param({"uses_ps": True}, marks=needs("ps"))], ids=["this system's", "ps"])
def test_follows_the_foreground_of_a_pane(herd, how):
    pane = herd.pane("exec bash --norc")
    until(lambda: in_front(pane, **how).kind == "shell")
    pane.type("true | sh -c 'head -n1 </dev/tty; true'", "Enter")
    until(lambda: in_front(pane, **how).name == "head")
    assert (in_front(pane, **how).kind, in_front(pane, **how).has_shell_behind) == ("program", True)
    pane.type("C-z")
    until(lambda: in_front(pane, **how).kind == "shell")


def test_a_shell_in_a_nested_terminal_is_still_a_shell(herd):
    pane = herd.pane(f"""exec {sys.executable} -c 'import pty; pty.spawn(["bash", "--norc"])'""")
    until(lambda: in_front(pane).kind == "shell")
    assert pane.format("#{pane_current_command}").startswith("python")


@needs("ps")
def test_a_process_that_has_ended_is_not_found():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        tables = [asyncio.run(Ps().table()), *[ProcTable()] * HAS_PROC]
        assert all(child.pid in table.children(os.getpid()) for table in tables)
    assert {table.find(child.pid) for table in tables} == {None}


@needs("ps")
def test_a_slow_ps_leaves_the_loop_free_and_is_shared_by_those_who_ask_meanwhile(tmp_path, monkeypatch):
    runs, gate = tmp_path / "runs", tmp_path / "gate"
    waiting = f"echo >> {runs}; until [ -e {gate} ]; do sleep 0.01; done"
    (tmp_path / "ps").write_text(f'#!/bin/sh\n{waiting}; exec {shutil.which("ps")} "$@"\n')
    (tmp_path / "ps").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    async def run():
        programs = Programs((), uses_ps=True)
        first = asyncio.create_task(programs.in_front_of([os.getpid()]))
        assert await await_for(runs.exists, 10)
        later = asyncio.gather(*(programs.in_front_of([os.getpid()]) for _ in range(20)))
        await asyncio.sleep(0)
        gate.touch()
        return [await first, *await later]

    assert len(asyncio.run(run())) == 21
    assert runs.read_text() == "\n" * 2  # the first began too early for the others


def test_without_ps_no_program_is_guessed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HerdError, match="cannot run ps"):
        asyncio.run(Programs((), uses_ps=True).in_front_of([os.getpid()]))
