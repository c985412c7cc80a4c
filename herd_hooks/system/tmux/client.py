"""Run tmux: one short-lived client for each batch of commands.

A control-mode client would save the fork, but it counts as attached and can crash the server.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NoReturn

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import own_pane

OLDEST = (3, 2)
TIME_LIMIT = 20
# Pane text cannot forge the marks between answers, because it cannot know this.
MARK = f"|{os.urandom(4).hex()}|"
_PLAIN = re.compile(r"[\w@:./=+,-]+|%\d+", re.ASCII)
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f\x7f"$~\\]')


class TmuxError(HerdError):
    pass


class NoServerError(TmuxError):
    pass


class OtherServerError(NoServerError):
    pass


@dataclass(frozen=True, slots=True)
class Server:
    identity: str  # pane ids mean something only within one of these
    pid: int
    version: tuple[int, int]


def quote(argument: str) -> str:
    """One argument of a command in a script. Unlike argv, this has no length limit and keeps a final `;`."""
    if _PLAIN.fullmatch(argument) and not re.match(r"\w+=", argument):
        return argument
    return '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]) or 32:03o}", argument) + '"'


def command(*arguments: str) -> str:
    return " ".join(map(quote, arguments))


def in_format(text: str) -> str:
    """For a literal that a format compares."""
    return re.sub("[#,}]", r"#\g<0>", text)


def as_label(text: str) -> str:
    """For an argument that tmux expands and then draws. Both halve a run of `#`, but before `[` only drawing does."""
    return re.sub(r"(#+)(\[?)", lambda found: found[1] * (2 if found[2] else 4) + found[2], text)


def as_text(text: str) -> str:
    """For a label that also passes through strftime."""
    return as_label(text).replace("%", "%%")


def parse_version(text: str) -> tuple[int, int]:
    """Builds from master, and OpenBSD's, have no release number and are new."""
    found = re.match(r"(?:tmux )?(?:next-)?(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else (99, 0)


def find_tmux() -> str:
    if program := shutil.which("tmux"):
        return program
    raise TmuxError("tmux is not on PATH; install tmux 3.2 or newer")


class Tmux:
    def __init__(self, socket: str, environment: Mapping[str, str] | None = None) -> None:
        self.socket = socket
        # Without -u, a C locale turns tabs and non-ASCII text into underscores.
        self.argv = [find_tmux(), "-u", "-S", socket]
        inherited = os.environ if environment is None else environment
        self.environment = {name: value for name, value in inherited.items() if name not in ("TMUX", "TMUX_PANE")}

    def run(self, *arguments: str, script: str = "") -> str:
        try:
            done = subprocess.run(
                [*self.argv, *arguments],
                input=script.encode(errors="surrogateescape"),
                capture_output=True,
                env=self.environment,
                timeout=TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            raise TmuxError(f"tmux did not answer in {TIME_LIMIT} s; check that its server is not stopped") from None
        if done.returncode:
            raise self.error(done.stderr.decode(errors="replace") or done.stdout.decode(errors="replace"))
        return done.stdout.decode(errors="replace")

    def script(self, *commands: str) -> str:
        return self.run("source-file", "-", script="\n".join(commands) + "\n")

    def attach(self, *arguments: str) -> int:
        """Give this terminal to the server until the person detaches."""
        return subprocess.run([*self.argv, "attach", *arguments], env=self.environment).returncode

    def error(self, complaint: str) -> TmuxError:
        if re.match("no server running|error connecting|server exited|lost server", complaint):
            return NoServerError(f"no tmux server on {self.socket}; start tmux, or name its socket with -S or -L")
        return TmuxError(f"tmux says: {complaint.strip().partition(chr(10))[0] or 'it failed'}")

    def check_version(self) -> None:
        if parse_version(text := self.run("-V").strip()) < OLDEST:
            _too_old(text)

    def server(self) -> Server:
        self.check_version()
        pid, started, version = self.run("display-message", "-p", "#{pid} #{start_time} #{version}").split(" ", 2)
        if parse_version(version) < OLDEST:
            _too_old(f"the running tmux server ({version.strip()})")
        return Server(f"{pid}-{started}", int(pid), parse_version(version))

    def find_pane(self, target: str | None) -> str:
        """A pane's id from any tmux target; by default the pane that this command runs in."""
        target = target or own_pane(self.socket)
        if target is None:
            raise HerdError("name a pane, such as %3 or work:1; `herd-hooks status` lists them")
        try:
            # Unlike display-message, this fails on a target that does not exist.
            found = self.run("list-panes", "-t", target, "-F", "", ";", "display-message", "-pt", target, "#{pane_id}")
        except TmuxError as error:
            if "can't find" not in str(error):
                raise
            raise HerdError(f"no pane {target!r}; `herd-hooks status` lists them") from None
        return found.split()[-1]


def _too_old(what: str) -> NoReturn:
    raise TmuxError(f"{what} is too old; install tmux 3.2 or newer and restart its server")
