"""`herd-hooks ui`."""

import sys

import click

from herd_hooks.errors import HerdError


@click.command()
@click.option("--popup", is_flag=True, help="Quit after jumping to a pane, as suits a tmux popup.")
@click.option("--client", metavar="NAME", help="The tmux client that a jump moves; by default the last one used.")
@click.option("--show", type=click.Choice(["all", "agents", "waiting"]), default="all", help="The panes to list.")
@click.pass_obj
def command(socket: str, popup: bool, client: str | None, show: str) -> None:
    """Open the dashboard: questions, panes, log, rules and settings.

    Press ? in it for the keys. Set @herd-key-ui or @herd-key-inbox to have a key that opens it in a popup.

    \b
    Example:
      herd-hooks ui
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise HerdError("the dashboard needs a terminal; in a script, use `herd-hooks status` or `herd-hooks tail`")
    from herd_hooks.ui.launch import run_dashboard

    raise SystemExit(run_dashboard(socket, popup=popup, client=client, view=show))
