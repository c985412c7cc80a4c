"""`herd-hooks cancel`."""

import json

import click

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane
from herd_hooks.text.naming import address


@click.command()
@click.argument("target", metavar="[PANE]", required=False)
@click.option("-t", "--pane", "option_target", metavar="PANE", help="The same as the argument.")
@click.option("--all", "everywhere", is_flag=True, help="In every pane of this host; other hosts are left alone.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(socket: str, target: str | None, option_target: str | None, everywhere: bool, as_json: bool) -> None:
    """Cancel a pane's pending actions.

    The prompt or state that they were for is then left to you.

    \b
    Example:
      herd-hooks cancel %3
    """
    reply = ask(socket, requests.Cancel(None if everywhere else find_pane(socket, target or option_target)))
    lines = [f"cancelled {each['rule']} in {address(each)}" for each in reply["cancelled"]]
    click.echo(json.dumps(reply) if as_json else "\n".join(lines) or "nothing was pending")
