"""A power cut for one herd: its tmux server, its programs and its daemon end at one instant."""

import contextlib
import signal

import psutil

from herd_hooks.system.machine.processes import is_running
from tests.support.herd import until


def cut_power(herd, how=signal.SIGKILL):
    """A new tmux server follows, which has no daemon until `herd.start()`."""
    roots = [psutil.Process(herd.daemon_pid).parent(), psutil.Process(int(herd.tmux("display", "-p", "#{pid}")))]
    assert "herd_hooks.daemon.supervisor" in roots[0].cmdline()
    everything = [each for root in roots for each in (root, *root.children(recursive=True))]
    for sent in (signal.SIGSTOP, how, signal.SIGCONT):
        for process in everything:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(sent)
    until(lambda: not any(is_running(each.pid) for each in roots))
    herd.start_server()
