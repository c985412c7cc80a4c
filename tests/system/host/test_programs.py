import os
import shlex
import subprocess
import sys

import pytest

from herd_hooks.system.host.processes import PortableTable, process_table
from herd_hooks.system.host.programs import Programs, kind_of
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
        "tail -f /s/herd-hooks/d/log.jsonl",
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


@pytest.mark.parametrize(
    "table", [process_table, pytest.param(PortableTable, marks=needs("ps"))], ids=["this system's", "without /proc"]
)
def test_follows_the_foreground_of_a_pane(herd, table):
    programs, pane = Programs((), table()), herd.pane("exec bash --norc")
    pid = int(pane.format("#{pane_pid}"))
    until(lambda: programs.in_front(pid).kind == "shell")
    pane.type("true | sh -c 'head -n1 </dev/tty; true'", "Enter")
    until(lambda: programs.in_front(pid).name == "head")
    assert (programs.in_front(pid).kind, programs.in_front(pid).has_shell_behind) == ("program", True)
    pane.type("C-z")
    until(lambda: programs.in_front(pid).kind == "shell")


def test_a_shell_in_a_nested_terminal_is_still_a_shell(herd):
    pane = herd.pane(f"""exec {sys.executable} -c 'import pty; pty.spawn(["bash", "--norc"])'""")
    until(lambda: Programs(()).in_front(int(pane.format("#{pane_pid}"))).kind == "shell")
    assert pane.format("#{pane_current_command}").startswith("python")


@pytest.mark.parametrize("table", [process_table, PortableTable])
def test_a_process_that_has_ended_is_not_found(table):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert child.pid in table().children(os.getpid())
    assert table().find(child.pid) is None
