"""The tmux options through which a person steers: `@herd-mode` and `@herd-paused`."""

from typing import Literal

from herd_hooks.system.control import refresh
from herd_hooks.system.tmux.client import Tmux, command

Scope = Literal["pane", "window", "session", "server"]
_FLAGS: dict[Scope, tuple[str, ...]] = {"pane": ("-p",), "window": ("-w",), "session": (), "server": ("-g",)}


def set_mode(tmux: Tmux, scope: Scope, pane: str | None, mode: str | None) -> None:
    """`pane` also stands for its window and session. With no `mode`, the wider one is inherited again."""
    if scope == "session" and pane:  # the strictest of a group's modes holds, so they change together
        group = tmux.run("display-message", "-pt", pane, "#{session_group}").rstrip("\n")
        for line in tmux.run("list-sessions", "-F", "#{session_id} #{session_group}").splitlines() if group else ():
            session, _, its_group = line.partition(" ")
            if its_group == group:
                _set(tmux, scope, session, "@herd-mode", mode)
    _set(tmux, scope, pane, "@herd-mode", mode)


def set_paused(tmux: Tmux, pane: str | None, paused: bool) -> None:
    """Resuming the server resumes every pane; resuming one pane exempts it from the server's pause."""
    if pane is not None:
        is_all_paused = tmux.run("show-options", "-gqv", "@herd-paused").strip() not in ("", "0")
        _set(tmux, "pane", pane, "@herd-paused", "1" if paused else "0" if is_all_paused else None)
        return
    panes = tmux.run("list-panes", "-aF", "#{pane_id}").split()
    tmux.script(*(f"set -pqut {each} @herd-paused" for each in panes))
    _set(tmux, "server", None, "@herd-paused", "1" if paused else None)


def _set(tmux: Tmux, scope: Scope, pane: str | None, option: str, value: str | None) -> None:
    target = ("-t", pane) if pane and scope != "server" else ()
    change = ("-u", option) if value is None else (option, value)
    tmux.script(command("set-option", *_FLAGS[scope], *target, *change))
    refresh(tmux.socket)
