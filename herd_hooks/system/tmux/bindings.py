"""The opt-in keys. None is bound unless its option names one."""

import shlex
import sys

from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Tmux, command

_CLIENT = "<client>"
# A key is known as ours by its note, which goes when the user binds that key anew.
_NOTES = {"ui": "herd-hooks dashboard", "inbox": "herd-hooks inbox", "next": "herd-hooks: next pane"}
_LIST_KEYS = command("list-keys", "-N", "-P", "", "-T", "prefix")


def own_command(socket: str) -> list[str]:
    """Runs this very installation, whatever is on tmux's PATH."""
    return [sys.executable, "-P", "-m", "herd_hooks", "-S", socket]


async def bind_keys(batches: Batches) -> None:
    """Also unbinds the keys that the options no longer name."""
    options = "\t".join(f"#{{@herd-key-{name}}}" for name in _NOTES)
    keys, _, listing = (await batches.run(f"display -p '{options}'\n{_LIST_KEYS}")).partition("\n")
    own = shlex.join(own_command(batches.tmux.socket))
    jump = f"{own.replace('#', '##')} next --from #{{pane_id}} --client #{{q:client_name}} >/dev/null"
    actions = {
        "ui": _popup(f"{own} ui"),
        "inbox": _popup(f"{own} ui --show waiting"),
        "next": ("run-shell", "-b", jump),
    }
    bindings = [
        command("bind-key", "-N", note, "--", key, *actions[name])
        for (name, note), key in zip(_NOTES.items(), keys.split("\t"), strict=True)
        if key
    ]
    if script := _unbindings(listing) + bindings:
        await batches.run("\n".join(script))


def unbind_keys(tmux: Tmux) -> None:
    tmux.script(*_unbindings(tmux.script(_LIST_KEYS)))


def _popup(dashboard: str) -> tuple[str, ...]:
    # display-popup expands no format in its command, so run-shell fills in the client that pressed the key.
    opener = command("display-popup", "-E", "-w", "95%", "-h", "95%", f"{dashboard} --popup --client {_CLIENT}")
    return "run-shell", "-C", opener.replace("#", "##").replace(_CLIENT, "#{client_name}")


def _unbindings(listing: str) -> list[str]:
    rows = (line.strip().partition(" ") for line in listing.splitlines())
    return [command("unbind-key", "--", key) for key, _, note in rows if note.strip() in _NOTES.values()]
