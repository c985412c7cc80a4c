"""`herd-hooks pause`."""

import click

from herd_hooks.cli.timed import catch_up, end_of, for_option
from herd_hooks.system.timed_text import until_label
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import set_paused


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane.")
@for_option
@click.pass_obj
def command(socket: str, target: str | None, seconds: float | None) -> None:
    """Stop all typing, tmux and run actions.

    Rules are still evaluated, notified and logged. Pending actions wait for `resume`.

    \b
    Examples:
      herd-hooks pause
      herd-hooks pause --for 30m
    """
    tmux = Tmux(socket)
    pane = tmux.find_pane(target) if target else None
    catch_up(tmux)
    timed = set_paused(tmux, pane, True, end_of(seconds))
    click.echo(f"paused {pane or 'every pane'}" + (f" {until_label(timed.as_json())}" if timed else ""))
