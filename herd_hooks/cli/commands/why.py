"""`herd-hooks why`."""

import click

from herd_hooks.api.explanation import Report, evidence_rows, verdict_rows
from herd_hooks.cli.reports import json_option, print_json, print_table
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane
from herd_hooks.text.naming import address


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


def print_explanation(report: Report) -> None:
    evidence = evidence_rows(report)
    if "pane" in report:
        where = f"{address(report)} in {report['session']}:{report['window']}, running {report['command']}"
        evidence.insert(0, ("pane", where))
    print_table([(f"{name}:", value) for name, value in evidence])
    click.echo()
    if rows := verdict_rows(report):
        print_table([("RULE", "VERDICT", "DETAIL"), *rows])
    else:
        click.echo("This mode has no rules.")
