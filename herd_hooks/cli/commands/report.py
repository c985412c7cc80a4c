"""`herd-hooks report`."""

from datetime import UTC, datetime

import click
from rich.console import Console

from herd_hooks.api.log import get_report
from herd_hooks.cli.report_text import render_report
from herd_hooks.cli.times import SINCE_HELP, read_span
from herd_hooks.system.log.format import format_json

_NARROWEST, _WIDEST = 50, 120


@click.command()
@click.option("--since", metavar="TIME", help=SINCE_HELP)
@click.option("--until", metavar="TIME", help="Up to this time.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(socket: str, since: str | None, until: str | None, as_json: bool) -> None:
    """Tell what each agent did, and what waited for you.

    It reads the log, all of it by default, and needs no daemon.

    \b
    Examples:
      herd-hooks report --since 22:00
      herd-hooks report --since 8h --json
    """
    start, end = (at if at is None else datetime.fromtimestamp(max(0, at), UTC) for at in read_span(since, until))
    report = get_report(start, end, socket=socket)
    if as_json:
        click.echo(format_json(report))
        return
    console = Console()
    for line in render_report(report, min(max(console.width, _NARROWEST), _WIDEST)):
        line.rstrip()
        console.print(line)
