"""`herd-hooks queue`."""

import json

import click

from herd_hooks.system.control import request
from herd_hooks.system.dropped import read_dropped
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.printable import printable
from herd_hooks.system.tmux.client import Tmux


@click.command()
@click.option("-t", "--pane", "target", metavar="PANE", help="Only this pane's.")
@click.option("--remove", "ids", metavar="ID", multiple=True, help="Remove this message; may be repeated.")
@click.option("--clear", is_flag=True, help="Remove all that would be listed.")
@click.option("--dropped", is_flag=True, help="Show, whole, the messages that could not be sent.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(socket: str, target: str | None, ids: tuple[str, ...], clear: bool, dropped: bool, as_json: bool) -> None:
    """List or remove the messages that wait for agents.

    \b
    Examples:
      herd-hooks queue
      herd-hooks queue --remove m1f0c22ab
    """
    if sum(map(bool, (ids, clear, dropped))) > 1:
        raise click.UsageError("give only one of --remove, --clear and --dropped")
    pane = target and (target if target.startswith("%") else Tmux(socket).find_pane(target))
    key = "dropped" if dropped else "removed" if ids or clear else "queue"
    listed = read_dropped(state_dir(socket)) if dropped else request(socket, "queue")["queue"]
    messages = [each for each in listed if pane in (None, each["pane"])]
    if key == "removed":
        messages = request(socket, "dequeue", ids=ids or [each["id"] for each in messages])[key]
    if as_json:
        click.echo(json.dumps({key: messages}))
        return
    for each in messages:
        note = "removed" if key == "removed" else each.get("reason") or each["held"] or ""
        click.echo(f"{click.style(each['id'], bold=True)}  {each['pane']}  {click.style(printable(note), dim=True)}")
        for line in each["text"].split("\n"):
            click.echo(f"  {printable(line)}")
    if not messages:
        click.echo("No message was dropped." if dropped else "No message is waiting.")
