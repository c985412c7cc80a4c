"""A tmux client on a bare terminal, for the kinds that `Herd.attach` cannot show: control-mode and read-only."""

import contextlib
import os
import subprocess
import termios

from tests.support.herd import until


class BareClient:
    def __init__(self, terminal):
        self._terminal, self._received = terminal, b""

    def type(self, text):
        os.write(self._terminal, text.encode())

    @property
    def received(self):
        with contextlib.suppress(BlockingIOError):
            while data := os.read(self._terminal, 65_536):
                self._received += data
        return self._received


@contextlib.contextmanager
def bare_client(herd, *command):
    """`command` is what follows `tmux`, such as `-CC attach`."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    os.set_blocking(ours, False)
    argv, streams = ["tmux", "-u", "-S", herd.socket, *command], dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(argv, env=herd.environment, start_new_session=True, **streams) as process:
        try:
            until(lambda: os.ttyname(theirs) in herd.tmux("list-clients", "-F", "#{client_tty}").split())
            yield BareClient(ours)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
