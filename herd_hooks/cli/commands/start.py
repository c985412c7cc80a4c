"""`herd-hooks start`."""

import click

from herd_hooks.tools.lifecycle import start


@click.command()
@click.pass_obj
def command(socket: str) -> None:
    """Start the daemon in the background and attach every pane.

    It does nothing if the daemon is running, and replaces one from another version. The snippet runs it for you.

    \b
    Example:
      herd-hooks -L work start
    """
    pid, is_new = start(socket)
    click.echo(f"started (pid {pid})" if is_new else f"already running (pid {pid})")
