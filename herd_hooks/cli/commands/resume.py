"""`herd-hooks resume`."""

import click

from herd_hooks.cli.pausing import all_option, change_pause


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane; or with HOST/, all of that host's.")
@all_option
@click.pass_obj
def command(socket: str, target: str | None, everywhere: bool) -> None:
    """Let rules act again after `pause`.

    Prompts that are still waiting are answered now.

    \b
    Example:
      herd-hooks resume
    """
    change_pause(socket, target, everywhere, paused=False)
