"""`herd-hooks hook`. `cli/main.py` serves it without this module, which is here for the help."""

import click

from herd_hooks.cli.quick_hook import serve_hook


@click.command()
@click.argument("agent")
@click.pass_obj
def command(socket: str, agent: str) -> None:
    """Pass an agent's hook payload to the daemon.

    The entries from `connect` run this. It reads the payload on stdin, prints an approval or nothing, and always exits
    with 0.

    \b
    Example:
      herd-hooks hook claude < payload.json
    """
    serve_hook(socket, agent)
