"""`herd-hooks schema`."""

import click

from herd_hooks import api
from herd_hooks.rules.files.writer import to_json


@click.command()
@click.argument("kind", type=click.Choice(["rules", "settings", "agents"]), default="rules")
def command(kind: str) -> None:
    """Print a JSON Schema for your editor.

    Save it, and point to it with a "$schema" key. Modes and presets use that of rules.

    \b
    Example:
      herd-hooks schema rules > ~/.config/herd-hooks/rules.schema.json
    """
    click.echo(to_json(api.get_schema(kind)).encode())
