"""`herd-hooks resume`."""

import click

from herd_hooks.cli.timed import catch_up
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import set_paused


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane.")
@click.pass_obj
def command(socket: str, target: str | None) -> None:
    """Let rules act again after `pause`.

    Prompts that are still waiting are answered now.

    \b
    Example:
      herd-hooks resume
    """
    tmux = Tmux(socket)
    pane = tmux.find_pane(target) if target else None
    catch_up(tmux)
    set_paused(tmux, pane, False)
    click.echo(f"resumed {pane or 'every pane'}")
