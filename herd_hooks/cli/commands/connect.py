"""`herd-hooks connect`."""

import sys

import click

from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.errors import HerdError
from herd_hooks.text.printable import printable
from herd_hooks.tools import agent_settings


def complete_agent(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [agent.name for agent in agent_settings.hooked_agents() if agent.name.startswith(typed)]


@click.command()
@click.argument("agents", nargs=-1, metavar="[AGENT]...", shell_complete=complete_agent)
@click.option("-y", "--yes", is_flag=True, help="Do not ask first, even at a terminal.")
@click.option("--dry-run", is_flag=True, help="Only show the entries.")
@json_option
def command(agents: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Add our hooks to the agents' own settings.

    With them the guard and the inbox see a whole command however long, and Claude Code is approved without a key.
    AGENT is claude, codex or gemini; the default is each that has a settings folder. `disconnect` undoes it.

    \b
    Example:
      herd-hooks connect claude
    """
    chosen = agent_settings.hooked_agents(agents) if agents else agent_settings.agents_in_use()
    edits = [agent_settings.plan_connect(agent) for agent in chosen]
    if not edits:
        names = ", ".join(agent.name for agent in agent_settings.hooked_agents())
        raise HerdError(f"no agent has a settings folder yet; name one of {names}")
    if not as_json:
        for edit in edits:
            click.echo(printable(f"{edit.file} {'gets' if edit.changes else 'already has'} this hook:"))
            click.echo(printable(f"  on {', '.join(edit.agent.table.events)}"))
            click.echo(printable(f"  {agent_settings.hook_command(edit.agent.name)}"))
            if edit.agent.table.status_line:
                click.echo("  and its status line tells herd-hooks how full your plan is; one of your own still shows")
    changing = [edit for edit in edits if edit.changes and not dry_run]
    if changing and not (yes or as_json) and sys.stdin.isatty():
        click.confirm("Go ahead?", abort=True)
    for edit in changing:
        agent_settings.connect(edit)
        if not as_json:
            click.echo(printable(f"Connected {edit.agent.name}. {edit.agent.table.takes_effect}"))
    if as_json:
        listed = [
            {"agent": each.agent.name, "file": each.file, "changed": each in changing}
            | {"hooks": {event: [group] for event, group in agent_settings.entries(each.agent).items()}}
            for each in edits
        ]
        print_json({"agents": listed})
    elif dry_run:
        click.echo("Nothing was changed.")
