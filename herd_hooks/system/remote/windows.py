"""Open another host's pane in a window here."""

from herd_hooks.errors import HerdError
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.remote.ssh import attach_argv
from herd_hooks.system.tmux.client import Tmux, command

_KEEP_A_FAILURE_ON_SCREEN = """"$@" || { printf '\\nPress Enter to close this window. '; read -r _; }"""


def open_remote_pane(tmux: Tmux, host: str, pane: str) -> str:
    """Returns the new window's pane. Its mode is off from the start, or both daemons would answer what it shows."""
    if (entry := load_config().config.settings.hosts.get(host)) is None:
        raise HerdError(f"no host {host!r}; `herd-hooks hosts` lists them")
    window = ("new-window", "-PF", "#{pane_id}", "-n", host, "sh", "-c", _KEEP_A_FAILURE_ON_SCREEN, "sh")
    opening = command(*window, *attach_argv(entry, pane))
    return tmux.script(f"{opening} ; set-option -p @herd-mode off").strip()
