"""What `pause` and `resume` share."""

import click

from herd_hooks.cli.host_notes import warn_of_missed
from herd_hooks.client import requests, steering
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError
from herd_hooks.text.timed import until_label

all_option = click.option(
    "--all", "everywhere", is_flag=True, help="On every host, not only this one. Exits with 1 if a host is missed."
)


def change_pause(
    socket: str, target: str | None, everywhere: bool, *, paused: bool, seconds: float | None = None
) -> None:
    if target and everywhere:
        raise click.UsageError("give -t or --all, not both")
    address = steering.find_pane(socket, target, or_host=True) if target else ""
    done = "paused" if paused else "resumed"
    timed = ask(socket, requests.SetPaused(address, paused, seconds))["timed"]
    here = "every pane here" if everywhere else "every pane"
    where = f"every pane on {address[:-1]}" if address.endswith("/") else address or here
    click.echo(f"{done} {where}" + (f" {until_label(timed)}" if timed else ""))
    if everywhere:
        reached, missed = steering.set_paused_elsewhere(socket, paused, seconds)
        if reached:
            click.echo(f"{done} every pane on {', '.join(reached)}")
        warn_of_missed(missed)
        if missed:
            raise HerdError(f"did not reach {', '.join(missed)}; run this again once the link is back")
