"""`herd-hooks signal`."""

import click

from herd_hooks.cli.quick import declare_state
from herd_hooks.client.steering import find_pane


@click.command()
@click.argument("state")
@click.argument("data", default="{}")
@click.option("-t", "--pane", "target", metavar="PANE", help="The pane; by default the one that this runs in.")
@click.pass_obj
def command(socket: str, state: str, data: str, target: str | None) -> None:
    """Declare a pane's state, as from an agent's own hook.

    DATA is JSON that goes into the log. The state lasts until the pane shows new work or a new program.

    \b
    Example:
      herd-hooks signal ready-for-review '{"task": "cart"}'
    """
    declare_state(socket, find_pane(socket, target), state, data)
