"""`herd-hooks restore`."""

import json

import click

from herd_hooks.client import restoring
from herd_hooks.engine.status_types import LostAgent
from herd_hooks.text.printable import printable


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Every lost agent of this host, or of the one in --host.")
@click.option("--forget", is_flag=True, help="Give their tasks back instead.")
@click.option("--here", is_flag=True, help="Start one in this terminal.")
@click.option("--host", metavar="NAME", help="On that linked host.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_obj
def command(
    socket: str, ids: tuple[str, ...], everyone: bool, forget: bool, here: bool, host: str | None, as_json: bool
) -> None:
    """List the agents that a crash has taken, or bring them back.

    Each comes back in its own conversation, with its flags, mode, pause and queue.

    \b
    Example:
      herd-hooks restore --all
    """
    if ids and everyone:
        raise click.UsageError("give IDs or --all, not both")
    if forget and not (ids or everyone):
        raise click.UsageError("--forget needs IDs or --all")
    if here and (len(ids) != 1 or forget or host or as_json):
        raise click.UsageError("--here takes one ID, and no other option")
    if here:
        from herd_hooks.tools.resume_here import resume_here

        resume_here(socket, ids[0])
    if not (ids or everyone):
        agents = restoring.list_lost(socket, host)
        lines = [*map(_listed, agents), "Bring them back with `herd-hooks restore --all`, or name their IDs."]
    else:
        agents = restoring.restore(socket, ids or None, host, forget=forget)
        lines = [_forgotten(each) if forget else _restored(each) for each in agents]
    click.echo(json.dumps({"agents": agents}) if as_json else "\n".join(lines) if agents else "no agent is lost")
    if (ids or everyone) and not forget and not all(each["pane"] for each in agents):
        raise SystemExit(1)


def _name(agent: LostAgent) -> str:
    return printable(f"{restoring.address_of(agent)}  {agent['agent']} in {agent['folder']}")


def _listed(agent: LostAgent) -> str:
    about = [f"was in {agent['session']}:{agent['index']}", f"{agent['queued']} queued", agent["reason"]]
    lines = [agent["command"], ", ".join(about), *filter(None, [agent["trouble"]])]
    if agent["left_out"]:
        lines.append(f"left out, as its profile does not know them: {', '.join(agent['left_out'])}")
    return "\n  ".join([_name(agent), *map(printable, lines)])


def _restored(agent: LostAgent) -> str:
    outcome = f"is back in {agent['pane']}" if agent["pane"] else f"is not back: {agent['trouble']}"
    return f"{_name(agent)} {printable(outcome)}"


def _forgotten(agent: LostAgent) -> str:
    tasks = "; `herd-hooks queue --dropped` has its tasks" if agent["tasks"] else ""
    return f"{_name(agent)} is forgotten{tasks}"
