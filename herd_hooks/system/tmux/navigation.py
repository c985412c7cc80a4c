"""Bring a pane before the person."""

from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.client import Tmux, command
from herd_hooks.text.naming import split_address

_VIEW_OF = "@herd-view-of"  # on a pane that shows another host's over ssh: that one's address
_KEEP_A_FAILURE_ON_SCREEN = """"$@" || { printf '\\nPress Enter to close this window. '; read -r _; }"""


def show_pane(tmux: Tmux, address: str, client: str | None = None) -> None:
    """Jump to a pane. Another host's opens in a window here, which takes the place of an earlier one for it."""
    host, pane = split_address(address)
    if host is None:
        jump_to(tmux, pane, client)
        return
    earlier = remote_views(tmux).get(address)  # it may show another pane by now, or a failure
    jump_to(tmux, _open_remote_pane(tmux, host, pane), client)
    if earlier:
        tmux.run("kill-pane", "-t", earlier)


def remote_views(tmux: Tmux) -> dict[str, str]:
    """The addresses of the remote panes that are open here, each with the pane that shows it."""
    is_not_respawned = "#{m:*Press Enter to close this window*,#{pane_start_command}}"
    listed = tmux.run("list-panes", "-af", is_not_respawned, "-F", f"#{{pane_id}} #{{{_VIEW_OF}}}")
    rows = (line.partition(" ") for line in listed.splitlines())
    return {address: view for view, _, address in rows if address}


def _open_remote_pane(tmux: Tmux, host: str, pane: str) -> str:
    """Returns the new window's pane. Its mode is off from the start, or both daemons would answer what it shows."""
    from herd_hooks.system.config.loading import load_config  # late, as it brings in pydantic
    from herd_hooks.system.remote.ssh import attach_argv

    if (entry := load_config().config.settings.hosts.get(host)) is None:
        raise HerdError(f"no host {host!r}; `herd-hooks hosts` lists them")
    window = ("new-window", "-PF", "#{pane_id}", "-n", host, "sh", "-c", _KEEP_A_FAILURE_ON_SCREEN, "sh")
    opening = command(*window, *attach_argv(entry, pane))
    mark = command("set-option", "-p", _VIEW_OF, f"{host}/{pane}")
    return tmux.script(f"{opening} ; set-option -p @herd-mode off ; {mark}").strip()


def jump_to(tmux: Tmux, pane: str, client: str | None = None) -> None:
    """Bring a pane of this server to the front. Without `client`, the one that was used last is moved."""
    script = [command("select-window", "-t", pane), command("select-pane", "-t", pane)]
    if tmux.run("list-clients"):
        script.append(command("switch-client", *(("-c", client) if client else ()), "-t", pane))
    tmux.script(*script)


def attach_at(tmux: Tmux, target: str) -> int:
    """Give this terminal to the server, with the pane in front. Returns tmux's exit status."""
    pane = tmux.find_pane(target)
    tmux.script(command("select-window", "-t", pane), command("select-pane", "-t", pane))
    return tmux.attach("-t", pane)
