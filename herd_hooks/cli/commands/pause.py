"""`herd-hooks pause`."""

import click

from herd_hooks.cli.pausing import all_option, change_pause
from herd_hooks.cli.times import for_option


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane; or with HOST/, all of that host's.")
@all_option
@for_option
@click.pass_obj
def command(socket: str, target: str | None, everywhere: bool, seconds: float | None) -> None:
    """Stop all typing, tmux and run actions.

    Rules are still evaluated, notified and logged. Pending actions wait for `resume`.

    \b
    Examples:
      herd-hooks pause
      herd-hooks pause --for 30m
    """
    change_pause(socket, target, everywhere, paused=True, seconds=seconds)
