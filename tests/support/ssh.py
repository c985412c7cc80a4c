"""A real sshd on loopback, with keys and a config of its own, behind a cable that a test can hold or cut."""

import contextlib
import os
import shlex
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.herd import until

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
needs_sshd = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH's sshd or ssh is not installed")

# As careless login scripts do: a line that looks like JSON, and a last one without its end.
NOISE = r"""printf 'Welcome!\n{"greeting": 1}\n\033[1mno newline'; echo 'a warning' >&2"""


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def command_of(herd):
    """What starts herd-hooks in that herd's home."""
    words = ["env", *map("=".join, herd.environment.items()), "herd-hooks"]
    return script(herd.home / "bin/far", f'exec {shlex.join(words)} "$@"')


class Cable:
    """Forwards TCP. What goes `out` to the host, or comes `back`, waits while that event is clear."""

    def __init__(self, port):
        self.out, self.back, self.is_plugged = threading.Event(), threading.Event(), True
        self._far_port, self._sockets = port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self.is_plugged = True
        self.out.set()
        self.back.set()

    def cut(self, *, for_good=False):
        """What was held is lost."""
        self.is_plugged, cut, self._sockets = not for_good, self._sockets, []
        for each in cut:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
        self.out.set()
        self.back.set()

    def close(self):
        self._sockets.append(self._listener)
        self.cut(for_good=True)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_plugged:
                    near.close()
                    continue
                remote = socket.create_connection(("127.0.0.1", self._far_port))
                self._sockets += [near, remote]
                for way in ((near, remote, self.out), (remote, near, self.back)):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target, is_free):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                is_free.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


class Sshd:
    """`ssh` in `bin` knows `far`, which works; `direct`, without the cable; and three that fail as they are named."""

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        for name in ("key", "other"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        (folder / "banner").write_text("Authorised use only.\n")
        login = script(folder / "login", f'{NOISE}\neval "$SSH_ORIGINAL_COMMAND"')
        (folder / "sshd.conf").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\n"
            f"PidFile none\nStrictModes no\nUsePAM {'no' if os.getuid() else 'yes'}\nPasswordAuthentication no\n"
            f"KbdInteractiveAuthentication no\nBanner {folder}/banner\nForceCommand exec {login}\n"
            f"SetEnv HOME={folder}\nPermitUserRC no\nMaxStartups 100\nLogLevel QUIET\n"
        )

    def __enter__(self):
        folder = self.folder
        if not os.getuid():
            Path("/run/sshd").mkdir(exist_ok=True)
        self._server = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd.conf"])
        until(self._listens)
        self.cable = Cable(self._port)
        keys = {name: (folder / f"{name}.pub").read_text() for name in ("key", "other")}
        (folder / "known").write_text(f"known {keys['key']}changed {keys['other']}")
        (folder / "ssh.conf").write_text(
            f"Host far\nPort {self.cable.port}\nHost stranger changed\nHostKeyAlias changed\n"
            f"Host stranger\nUserKnownHostsFile /dev/null\nHost keyless\nIdentityFile {folder}/other\n"
            f"Host * !keyless\nIdentityFile {folder}/key\n"
            f"Host *\nHostName 127.0.0.1\nPort {self._port}\nHostKeyAlias known\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {folder}/known\nGlobalKnownHostsFile /dev/null\n"
        )
        script(self.bin / "ssh", f'exec {shutil.which("ssh")} -F {folder}/ssh.conf "$@"')
        return self

    def __exit__(self, *_):
        self.cable.close()
        self._server.terminate()
        self._server.wait()

    def serve(self, near):
        """Call it before that herd's server starts."""
        near.environment["PATH"] = f"{self.bin}{os.pathsep}{near.environment['PATH']}"
        return near

    def descendants(self, last_argument):
        """The innermost processes that logins have started with it."""
        family = psutil.Process(self._server.pid).children(recursive=True)
        return [each for each in family if each.cmdline()[-1:] == [last_argument] and not each.children()]

    def _listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False
