"""`herd-hooks bridge`."""

import sys

import click

from herd_hooks.errors import HerdError
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.navigation import attach_at


@click.command()
@click.option("--attach", "pane", metavar="PANE", help="Attach this terminal to tmux at that pane instead.")
@click.pass_obj
def command(socket: str, pane: str | None) -> None:
    """Serve another host's inbox on standard input and output.

    That host's daemon starts this through ssh. To link two hosts, use `herd-hooks hosts add`.

    \b
    Example:
      ssh -T me@build herd-hooks bridge
    """
    if pane:
        raise SystemExit(attach_at(Tmux(socket), pane))
    if sys.stdin.isatty():
        raise HerdError("this is for another host's daemon to run; link to a host with `herd-hooks hosts add`")
    from herd_hooks.tools.bridge import run_bridge

    run_bridge(socket)
