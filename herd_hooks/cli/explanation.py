"""Print what `why` and `test` have found."""

import click

from herd_hooks.api.explanation import Report, evidence_rows, verdict_rows
from herd_hooks.cli.reports import print_table
from herd_hooks.text.naming import address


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
