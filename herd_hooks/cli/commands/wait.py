"""`herd-hooks wait`."""

import json

import click

from herd_hooks.client.queue import wait_until
from herd_hooks.client.steering import find_pane
from herd_hooks.rules.values import STATES, parse_duration


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="The pane; by default the one that this runs in.")
@click.option(
    "--until", "states", metavar="STATE", type=click.Choice(STATES), multiple=True, help="May be repeated. [idle]"
)
@click.option("--timeout", metavar="DURATION", type=parse_duration, help="Such as 90s or 2h.")
@click.option("--json", "as_json", is_flag=True, help="Print the pane's status as JSON.")
@click.pass_obj
def command(socket: str, target: str | None, states: tuple[str, ...], timeout: float | None, as_json: bool) -> None:
    """Wait until a pane is in a state.

    `idle` includes `finished` and `stalled`, and holds only once no queued message is about to go. Exits with 1 when
    the time is up or the pane closes.

    \b
    Example:
      herd-hooks wait -t %3 --until idle --until needs-input --timeout 2h
    """
    status = wait_until(socket, find_pane(socket, target), list(states or ["idle"]), timeout)
    click.echo(json.dumps(status) if as_json else status["state"])
