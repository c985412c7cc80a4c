"""Bring a pane before the person."""

from herd_hooks.system.tmux.client import Tmux, command


def jump_to(tmux: Tmux, pane: str, client: str | None = None) -> None:
    """Without `client`, the one that was used last is moved."""
    script = [command("select-window", "-t", pane), command("select-pane", "-t", pane)]
    if tmux.run("list-clients"):
        script.append(command("switch-client", *(("-c", client) if client else ()), "-t", pane))
    tmux.script(*script)


def attach_at(tmux: Tmux, target: str) -> int:
    """Give this terminal to the server, with the pane in front. Returns tmux's exit status."""
    pane = tmux.find_pane(target)
    tmux.script(command("select-window", "-t", pane), command("select-pane", "-t", pane))
    return tmux.attach("-t", pane)
