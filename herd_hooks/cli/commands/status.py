"""`herd-hooks status`."""

import click

from herd_hooks.cli.quick import print_status


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="The panes of every host, not only this one.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(socket: str, everywhere: bool, as_json: bool) -> None:
    """List the panes with their state, mode and actions.

    Exits with 1 if no daemon is running.

    \b
    Example:
      herd-hooks status --json
    """
    print_status(socket, as_json=as_json, everywhere=everywhere)
