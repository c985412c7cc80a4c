"""`herd-hooks stop`."""

import click

from herd_hooks.tools.lifecycle import stop


@click.command()
@click.pass_obj
def command(socket: str) -> None:
    """Stop the daemon and detach every pane.

    Pending actions are kept, and are checked again at the next start.

    \b
    Example:
      herd-hooks stop
    """
    click.echo("stopped" if stop(socket) else "no daemon was running")
