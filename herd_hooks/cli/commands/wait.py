"""`herd-hooks wait`."""

import json

import click

from herd_hooks.cli.times import read_duration
from herd_hooks.client.queue import wait_for_tasks, wait_until
from herd_hooks.client.steering import find_pane
from herd_hooks.rules.values import STATES
from herd_hooks.text.tasks import count_outcomes


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="The pane; by default the one that this runs in.")
@click.option(
    "--until", "states", metavar="STATE", type=click.Choice(STATES), multiple=True, help="May be repeated. [idle]"
)
@click.option("--tasks", is_flag=True, help="Until the tasks that are open now have ended; -t narrows them.")
@click.option("--timeout", metavar="DURATION", callback=read_duration, help="Such as 90s or 2h.")
@click.option("--json", "as_json", is_flag=True, help="Print the pane's status, or the outcomes, as JSON.")
@click.pass_obj
def command(
    socket: str, target: str | None, states: tuple[str, ...], tasks: bool, timeout: float | None, as_json: bool
) -> None:
    """Wait until a pane is in a state, or until the tasks have ended.

    `idle` includes `finished` and `stalled`, and holds only once no task is about to go or be checked. Exits with 1
    when the time is up, the agent ends or the pane closes; with --tasks, once nothing more can happen without you.

    \b
    Examples:
      herd-hooks wait -t %3 --until idle --until needs-input --timeout 2h
      herd-hooks wait --tasks && git push
    """
    if tasks and states:
        raise click.UsageError("give --tasks or --until, not both")
    if tasks:
        outcomes = wait_for_tasks(socket, find_pane(socket, target, or_host=True) if target else None, timeout)
        click.echo(json.dumps({"outcomes": outcomes}) if as_json else count_outcomes(outcomes) or "No task is open.")
        return
    status = wait_until(socket, find_pane(socket, target), list(states or ["idle"]), timeout)
    click.echo(json.dumps(status) if as_json else status["state"])
