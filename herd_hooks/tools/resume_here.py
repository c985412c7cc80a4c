"""Become a lost agent, in the terminal that this runs in. No shell reads any of its words."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from typing import NoReturn

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError

# Leave the alternate screen, end the reports of mouse, focus, pastes and keys, and clear what a dead agent has left.
_RESET = "\x1b[?1049l\x1b[?1000;1002;1003;1006;1004;2004l\x1b[>4;0m\x1b[r\x1b[0m\x1b[?25h\x1b[H\x1b[2J"


def resume_here(socket: str, agent_id: str) -> NoReturn:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise HerdError("--here needs a terminal; leave it out, and the agent gets a pane")
    with contextlib.suppress(OSError):
        subprocess.run(["stty", "sane"], check=False)
    claim = requests.ClaimLost(agent_id, os.getpid(), os.environ.get("PATH", os.defpath))
    about = json.loads(ask(socket, claim)["launch"])
    environment = {name: value for name, value in os.environ.items() if name not in about["unset"]}
    os.write(sys.stdout.fileno(), _RESET.encode())
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.chdir(about["folder"])
        os.execve(about["file"], about["words"], environment | about["variables"] | {"PWD": about["folder"]})
    except OSError as error:
        raise HerdError(f"cannot start {about['words'][0]}: {error.strerror}") from None
