"""`herd-hooks pause`."""

import click

from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import set_paused


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane.")
@click.pass_obj
def command(socket: str, target: str | None) -> None:
    """Stop all typing, tmux and run actions.

    Rules are still evaluated, notified and logged. Pending actions wait for `resume`.

    \b
    Example:
      herd-hooks pause
    """
    tmux = Tmux(socket)
    pane = tmux.find_pane(target) if target else None
    set_paused(tmux, pane, True)
    click.echo(f"paused {pane or 'every pane'}")
