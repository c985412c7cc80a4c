"""`herd-hooks why`."""

import click

from herd_hooks.cli.explanation import print_explanation
from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane


@click.command()
@click.argument("target", metavar="[PANE]", required=False)
@click.option("-t", "--pane", "option_target", metavar="PANE", help="The same as the argument.")
@json_option
@click.pass_obj
def command(socket: str, target: str | None, option_target: str | None, as_json: bool) -> None:
    """Explain a pane's state, and why each rule has not acted.

    \b
    Example:
      herd-hooks why %3
    """
    report = ask(socket, requests.Why(find_pane(socket, target or option_target)))
    if as_json:
        print_json(report)
    else:
        print_explanation(report)
