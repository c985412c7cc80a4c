"""`herd-hooks uninstall`."""

import contextlib
from pathlib import Path

import click

from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.system.machine.places import config_dir, state_dir
from herd_hooks.system.tmux.bindings import unbind_keys
from herd_hooks.system.tmux.client import NoServerError, Tmux
from herd_hooks.text.printable import printable
from herd_hooks.tools.agent_settings import connected_agents
from herd_hooks.tools.installation import uninstall, unload_from
from herd_hooks.tools.lifecycle import stop
from herd_hooks.tools.tmux_conf import loading_file


@click.command()
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Also look for the line in this file.")
@json_option
@click.pass_obj
def command(socket: str, file: Path | None, as_json: bool) -> None:
    """Undo `install`, unbind our keys, and stop the daemon.

    Your rules and the log stay.

    \b
    Example:
      herd-hooks uninstall
    """
    tmux = Tmux(socket)
    files, was_running = uninstall(tmux, file), stop(socket)
    with contextlib.suppress(NoServerError):
        unload_from(tmux)
        unbind_keys(tmux)
    other = loading_file(tmux)
    if as_json:
        print_json({"files": files, "stopped": was_running, "still_mentioned_in": other})
        return
    lines = [f"Removed the line from {path}." for path in files] or ["No tmux.conf has a line from `install`."]
    if was_running:
        lines.append("Stopped the daemon.")
    if other:
        lines.append(f"{other} mentions herd-hooks in a line of your own; remove that too, if it loads it.")
    if agents := connected_agents():
        lines.append(f"Our hooks stay in the settings of {' and '.join(agents)}; `herd-hooks disconnect` removes them.")
    if kept := [str(folder) for folder in (config_dir(), state_dir(socket).parent) if folder.exists()]:
        lines.append(f"Kept {' and '.join(kept)}.")
    click.echo("\n".join(map(printable, lines)))
