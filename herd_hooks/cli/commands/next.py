"""`herd-hooks next`."""

import contextlib

import click

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.system.machine.address import own_pane
from herd_hooks.system.tmux.client import Tmux, TmuxError
from herd_hooks.system.tmux.navigation import remote_views, show_pane
from herd_hooks.text.naming import address


@click.command()
@click.option("--from", "origin", metavar="PANE", help="Start after this pane; by default the one that this runs in.")
@click.option("--client", metavar="NAME", help="The tmux client to move.")
@click.pass_obj
def command(socket: str, origin: str | None, client: str | None) -> None:
    """Jump to the next pane that needs you.

    Another host's pane opens over ssh in a window here. Set @herd-key-next to have a key for it.

    \b
    Example:
      herd-hooks next
    """
    tmux, origin = Tmux(socket), origin or own_pane(socket)
    panes = ask(socket, requests.Status(all=True))["panes"]
    views = remote_views(tmux) if any(pane.get("host") for pane in panes) else {}
    origin = next((shown for shown, view in views.items() if view == origin), origin)
    start = next((at + 1 for at, pane in enumerate(panes) if address(pane) == origin), 0)
    wanted = next((address(pane) for pane in panes[start:] + panes[:start] if pane["needs_person"]), None)
    if wanted:
        show_pane(tmux, wanted, client)
    elif client:
        with contextlib.suppress(TmuxError):
            tmux.run("display-message", "no pane needs you")
    click.echo(wanted or "no pane needs you")
