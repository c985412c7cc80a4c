"""`herd-hooks report`."""

from datetime import UTC, datetime
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from herd_hooks.api.log import get_report
from herd_hooks.cli.host_notes import warn_of_missed
from herd_hooks.cli.report_text import render_costs, render_report
from herd_hooks.cli.times import SINCE_HELP, read_span
from herd_hooks.client.asking import on_every_host
from herd_hooks.client.steering import find_pane
from herd_hooks.errors import HerdError
from herd_hooks.log.format import format_json
from herd_hooks.report.costs import totals_of
from herd_hooks.report.summary import most_needed
from herd_hooks.text.naming import split_address
from herd_hooks.text.printable import printable

Report = dict[str, Any]

_NARROWEST, _WIDEST = 50, 120


@click.command()
@click.option("--since", metavar="TIME", help=SINCE_HELP)
@click.option("--until", metavar="TIME", help="Up to this time.")
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane; or with HOST/, that host's report.")
@click.option("--all", "everywhere", is_flag=True, help="Cover every host, not only this one.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str, since: str | None, until: str | None, target: str | None, everywhere: bool, as_json: bool
) -> None:
    """Tell what became of the tasks, and what each agent did.

    It reads the log, all of it by default, and needs a daemon only for other hosts.

    \b
    Examples:
      herd-hooks report --since 22:00
      herd-hooks report --since 8h --json
    """
    start, end = (at if at is None else datetime.fromtimestamp(max(0, at), UTC) for at in read_span(since, until))
    if target and everywhere:
        raise click.UsageError("give -t or --all, not both")
    host, pane = split_address(_address(socket, target) if target else "")
    reports = {host: get_report(start, end, host=host, socket=socket)}
    remote, missed = (
        on_every_host(socket, lambda name: get_report(start, end, host=name, socket=socket)) if everywhere else ({}, {})
    )
    reports.update(remote.items())
    console, lines = Console(), []
    width = min(max(console.width, _NARROWEST), _WIDEST)
    for name, report in list(reports.items()):
        try:
            reports[name] = report = _of_pane(_on_host(report, name), pane)
            if not as_json or name:  # which also tries another host's, whose JSON is passed on
                shown = list(render_report(report, width))
                lines += [Text(), Text(name or "this host", "bold reverse"), *shown] if everywhere else shown
        except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError):
            if name is None:
                raise
            del reports[name]
            missed[name] = "it sent a malformed report, which was refused; check its herd-hooks"
    if host in missed:
        raise HerdError(f"{host}: {missed[host]}")
    joint = _joint(reports, missed) if everywhere else reports[host]
    if as_json:
        click.echo(format_json(joint))
        return
    lines += render_costs(joint, width)
    for line in lines[1:] if everywhere else lines:
        line.plain = printable(line.plain.rstrip())
        console.print(line)
    warn_of_missed(missed)


def _address(socket: str, target: str) -> str:
    """The log also tells of panes that have closed."""
    return target if target.startswith("%") else find_pane(socket, target, or_host=True)


def _on_host(report: Report, host: str | None) -> Report:
    named = {key: [each | {"host": host} for each in report.get(key, [])] for key in ("tasks", "panes")}
    return report | named | totals_of(named["panes"]) if host else report


def _of_pane(report: Report, pane: str) -> Report:
    panes = [each for each in report["panes"] if each["pane"] == pane]
    tasks = [each for each in report["tasks"] if each["pane"] == pane]
    return report | {"tasks": tasks, "panes": panes, **_sums(panes)} if pane else report


def _joint(reports: dict[str | None, Report], missed: dict[str, str]) -> Report:
    """All tasks in one list, and all panes in another. What else a host's report says goes into `hosts`."""
    panes = [{"host": None} | pane for report in reports.values() for pane in report["panes"]]
    tasks = [{"host": None} | task for report in reports.values() for task in report["tasks"]]
    hosts = [{"name": name, "reachable": False, "reason": reason} for name, reason in missed.items()]
    for name, report in reports.items():
        if name:
            about = {key: report.get(key) for key in ("since", "until", "is_watched", "unwatched")}
            hosts.append({"name": name, "reachable": True, "reason": None, **about})
    return reports[None] | {"tasks": tasks, "panes": panes, **_sums(panes), "hosts": hosts}


def _sums(panes: list[dict[str, Any]]) -> Report:
    return {"needed_you": most_needed(panes), **totals_of(panes)}
