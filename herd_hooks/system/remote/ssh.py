"""The command that starts a link, and the fix for each way in which it can fail."""

import re
import shlex
import sys

from herd_hooks.errors import HerdError
from herd_hooks.rules.settings import HostSettings
from herd_hooks.system.machine.address import environment_outside_tmux
from herd_hooks.text.printable import printable, shorten

# These override the user's config, whose forwardings and commands are meant for a login. None concerns host keys.
_UNATTENDED = (
    "BatchMode=yes",
    "ControlMaster=no",
    "ControlPath=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ConnectTimeout=10",
    "LogLevel=ERROR",  # under QUIET, a refused login could not be told from an outage
    "ServerAliveInterval=20",  # so that ssh ends even if the daemon was killed while the host was silent
)


class LinkError(HerdError):
    """Why a host cannot be reached, with the fix."""


class RefusedError(LinkError):
    """The host has turned the login down. Trying again soon could get this machine banned there."""


def link_argv(host: HostSettings) -> list[str]:
    options = (word for option in _UNATTENDED for word in ("-o", option))
    return _argv(host, ["-T", *options], ["bridge"])


def attach_argv(host: HostSettings, pane: str) -> list[str]:
    """For a terminal in which a person can answer ssh's prompts."""
    return _argv(host, ["-t", "-o", "RemoteCommand=none"], ["bridge", "--attach", pane])


def link_environment() -> dict[str, str]:
    """A jump host's ssh does not inherit batch mode, and would else ask in a window."""
    return environment_outside_tmux() | {"SSH_ASKPASS_REQUIRE": "never"}


def _argv(host: HostSettings, options: list[str], arguments: list[str]) -> list[str]:
    is_this_program = host.ssh is None and host.command == "herd-hooks"
    program = shlex.join([sys.executable, "-P", "-m", "herd_hooks"]) if is_this_program else host.command
    line = " ".join([program, *_socket_words(host.socket), shlex.join(arguments)])
    return ["ssh", *options, "--", host.ssh, line] if host.ssh else ["env", "-u", "TMUX", "sh", "-c", line]


def _socket_words(socket: str | None) -> list[str]:
    if socket is None:
        return []
    if socket.startswith("~/"):
        return ["-S", f"~/{shlex.quote(socket[2:])}"]
    return ["-S" if "/" in socket else "-L", shlex.quote(socket)]


def explain_exit(host: HostSettings, status: int | None, complaints: str) -> LinkError:
    """For a link that ended before its greeting. ssh exits with 255 for its own failures."""
    last = shorten(printable(complaints.strip().rpartition("\n")[2].strip()), 200)
    if host.ssh and status == 255:
        return _explain_ssh(host.ssh, complaints, last)
    if "No such command 'bridge'" in complaints:
        return LinkError("its herd-hooks is too old for links; upgrade it there")
    if status in (126, 127) or "ommand not found" in complaints:
        fix = "install herd-hooks there, or give its full path with `hosts add --command`"
        return LinkError(f"its shell cannot run {shorten(host.command, 60)}; {fix}")
    return LinkError(f"its herd-hooks ended without a greeting ({last or f'exit {status}'}); check `command`")


def _explain_ssh(destination: str, complaints: str, last: str) -> LinkError:
    if re.search("IDENTIFICATION HAS CHANGED|REVOKED HOST KEY", complaints):
        return RefusedError(f"its host key has changed; find out why, then see what `ssh {destination}` advises")
    if "Host key verification failed" in complaints:
        return RefusedError(f"its host key is not known; run `ssh {destination}` once, and check the fingerprint")
    # Not always the last line: a jump host's refusal, and a disconnect, are followed by more.
    if re.search(r"Permission denied(?: \(|, please)|Too many authentication failures", complaints):
        fix = f"run `ssh-copy-id {destination}`, or load the key with `ssh-add`"
        return RefusedError(f"it takes none of the keys that ssh can use without asking; {fix}")
    return LinkError(f"ssh failed ({last or 'no reason given'}); try `ssh {destination}`")
