"""The opt-in keys. None is bound unless its option names one."""

import shlex
import sys

from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import command

_CLIENT = "<client>"


def own_command(socket: str) -> list[str]:
    """Runs this very installation, whatever is on tmux's PATH."""
    return [sys.executable, "-P", "-m", "herd_hooks", "-S", socket]


async def bind_keys(batches: Batches) -> None:
    ui_key, next_key = (await batches.run("display -p '#{@herd-key-ui}\t#{@herd-key-next}'")).rstrip("\n").split("\t")
    own = shlex.join(own_command(batches.tmux.socket))
    # display-popup expands no format in its command, so run-shell fills in the client that pressed the key.
    opener = command("display-popup", "-E", "-w", "95%", "-h", "95%", f"{own} ui --popup --client {_CLIENT}")
    popup = ("run-shell", "-C", opener.replace("#", "##").replace(_CLIENT, "#{client_name}"))
    jump = (
        "run-shell",
        "-b",
        f"{own.replace('#', '##')} next --from #{{pane_id}} --client #{{q:client_name}} >/dev/null",
    )
    bindings = [
        command("bind-key", "-N", note, key, *action)
        for key, note, action in ((ui_key, "herd-hooks dashboard", popup), (next_key, "herd-hooks: next pane", jump))
        if key
    ]
    if bindings:
        await batches.run("\n".join(bindings))
