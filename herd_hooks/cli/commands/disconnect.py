"""`herd-hooks disconnect`."""

import click

from herd_hooks.cli.commands.connect import complete_agent
from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.text.printable import printable
from herd_hooks.tools import agent_settings


@click.command()
@click.argument("agents", nargs=-1, metavar="[AGENT]...", shell_complete=complete_agent)
@json_option
def command(agents: tuple[str, ...], as_json: bool) -> None:
    """Take our hooks out of the agents' settings.

    AGENT is claude, codex or gemini; the default is all three. Your own hooks stay.

    \b
    Example:
      herd-hooks disconnect
    """
    edits = [agent_settings.plan_disconnect(agent) for agent in agent_settings.hooked_agents(agents)]
    for edit in edits:
        agent_settings.disconnect(edit)
        if edit.changes and not as_json:
            click.echo(printable(f"Removed our hooks from {edit.file}."))
        if edit.still_calls_us and not as_json:
            click.echo(printable(f"A hook of your own in {edit.file} also calls herd-hooks. It stays as you wrote it."))
    if as_json:
        listed = [{"agent": each.agent.name, "file": each.file, "changed": each.changes} for each in edits]
        print_json({"agents": listed})
    elif not any(edit.changes for edit in edits):
        click.echo(printable(f"No hook of ours is in {' or '.join(str(edit.file) for edit in edits)}."))
