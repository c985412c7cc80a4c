"""`herd-hooks queue`."""

import json
from collections.abc import Mapping
from itertools import chain, groupby
from typing import Any

import click

from herd_hooks.cli.host_notes import require_reachable, warn_of_missed, warn_of_unreachable
from herd_hooks.client import requests
from herd_hooks.client.asking import ask, on_every_host
from herd_hooks.client.steering import find_pane
from herd_hooks.text.naming import split_address
from herd_hooks.text.printable import printable
from herd_hooks.text.tasks import queued_in_words, task_place


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane's.")
@click.option("--all", "everywhere", is_flag=True, help="On every host, not only this one.")
@click.option("--remove", "ids", metavar="ID", multiple=True, help="Remove this task; may be repeated.")
@click.option("--retry", "retried", metavar="ID", multiple=True, help="Put a failed or dropped task back; -t moves it.")
@click.option("--first", "moved", metavar="ID", multiple=True, help="Move this task to the front; may be repeated.")
@click.option("--clear", is_flag=True, help="Remove all that would be listed.")
@click.option("--dropped", is_flag=True, help="Show, whole, the tasks that could not be sent.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str,
    target: str | None,
    everywhere: bool,
    ids: tuple[str, ...],
    retried: tuple[str, ...],
    moved: tuple[str, ...],
    clear: bool,
    dropped: bool,
    as_json: bool,
) -> None:
    """List, remove, reorder or retry tasks.

    \b
    Examples:
      herd-hooks queue
      herd-hooks queue --remove m1f0c22ab
      herd-hooks queue --retry m1f0c22ab -t %5
      herd-hooks queue --dropped --clear
    """
    if ids and (clear or dropped):
        raise click.UsageError("--remove goes with neither --clear nor --dropped")
    if sum(map(bool, (retried, moved, ids or clear or dropped))) > 1:
        raise click.UsageError("--retry and --first each go alone")
    if retried or moved:
        pane = find_pane(socket, target) if target and retried else None
        queued = ask(socket, requests.Retry(retried, pane) if retried else requests.MoveToFront(moved))["queue"]
        lines = (printable(queued_in_words(each)) for each in queued)
        click.echo(json.dumps({"queue": queued}) if as_json else "\n".join(lines))
        return
    where = target if (target or "%").startswith("%") else find_pane(socket, target, or_host=True)
    key = "removed" if ids or clear else "dropped" if dropped else "queue"
    tasks = _dropped(socket, where, everywhere) if dropped else _waiting(socket, where, everywhere)
    tasks = [each for each in tasks if where in (None, task_place(each), f"{each.get('host')}/")]
    if ids:
        tasks = list(ask(socket, requests.Dequeue(ids))["removed"])
    elif clear and dropped:
        for host, its in groupby(tasks, key=lambda each: each.get("host")):
            ask(socket, requests.ForgetDropped([each["id"] for each in its], host=host))
    elif clear:
        hosts = groupby(tasks, key=lambda each: each.get("host"))
        removals = [ask(socket, requests.Dequeue([each["id"] for each in its], host=host)) for host, its in hosts]
        tasks = [each for reply in removals for each in reply["removed"]]
    if as_json:
        click.echo(json.dumps({key: tasks}))
        return
    for each in tasks:
        note = "removed" if key == "removed" else each.get("reason") or each.get("held") or ""
        if key == "dropped" and each.get("may_have_arrived"):
            note += "; the agent may have it all the same"
        place = printable(task_place(each))
        click.echo(f"{click.style(each['id'], bold=True)}  {place}  {click.style(printable(note), dim=True)}")
        for line in each["text"].split("\n"):
            click.echo(f"  {printable(line)}")
        if each.get("check"):
            click.echo(click.style(printable(f"  check: {each['check']}"), dim=True))
    if not tasks:
        click.echo("No task was dropped." if dropped else "No task is waiting.")


def _waiting(socket: str, where: str | None, everywhere: bool) -> list[Mapping[str, Any]]:
    host = split_address(where or "")[0]
    reply = ask(socket, requests.Queue(everywhere or bool(host)))
    if host:
        require_reachable(host, reply.get("hosts", []))
    else:
        warn_of_unreachable(reply.get("hosts", []))
    return list(reply["queue"])


def _dropped(socket: str, where: str | None, everywhere: bool) -> list[Mapping[str, Any]]:
    if host := split_address(where or "")[0]:
        return list(ask(socket, requests.Dropped(host=host))["dropped"])
    remote, missed = on_every_host(socket, lambda host: _dropped(socket, f"{host}/", False)) if everywhere else ({}, {})
    warn_of_missed(missed)
    return [*ask(socket, requests.Dropped())["dropped"], *chain(*remote.values())]
