"""`herd-hooks why`."""

import click

from herd_hooks.api.explanation import Report, evidence_rows, verdict_rows
from herd_hooks.api.outlook import outlook_rows
from herd_hooks.cli.reports import json_option, print_json, print_table
from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.client.steering import find_pane
from herd_hooks.text.naming import address


@click.command()
@click.argument("target", metavar="[PANE]", required=False)
@click.option("-t", "--pane", "option_target", metavar="PANE", help="The same as the argument.")
@click.option("-v", "--verbose", is_flag=True, help="Also list the built-in rules that do not apply now.")
@json_option
@click.pass_obj
def command(socket: str, target: str | None, option_target: str | None, verbose: bool, as_json: bool) -> None:
    """Say what a pane waits for, and what would move it.

    The evidence for its state follows, and why each of your rules has not acted.

    \b
    Example:
      herd-hooks why %3
    """
    report = ask(socket, requests.Why(find_pane(socket, target or option_target)))
    if as_json:
        print_json(report)
    else:
        print_explanation(report, verbose=verbose)


def print_explanation(report: Report, *, verbose: bool = True) -> None:
    if outlook := outlook_rows(report):
        print_table([(f"{name}:", value) for name, value in outlook])
        click.echo()
    evidence = evidence_rows(report)
    if "pane" in report:
        where = f"{address(report)} in {report['session']}:{report['window']}, running {report['command']}"
        evidence.insert(0, ("pane", where))
    print_table([(f"{name}:", value) for name, value in evidence])
    click.echo()
    rules = [rule for rule in report["rules"] if verbose or not _is_idle_builtin(rule)]
    if rules:
        print_table([("RULE", "VERDICT", "DETAIL"), *verdict_rows({"rules": rules})])
    if left_out := len(report["rules"]) - len(rules):
        click.echo(f"Built-in rules that do not apply now: {left_out}. `why -v` lists them.")
    elif not rules:
        click.echo("This mode has no rules.")


def _is_idle_builtin(rule: Report) -> bool:
    return bool(rule["verdict"] == "skipped" and rule.get("builtin"))
