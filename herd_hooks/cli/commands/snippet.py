"""`herd-hooks snippet`."""

import click

from herd_hooks.system.machine.places import shipped_dir


@click.command()
def command() -> None:
    """Print the path of the tmux snippet.

    \b
    Example:
      tmux source-file "$(herd-hooks snippet)"
    """
    click.echo(shipped_dir("tmux") / "herd-hooks.conf")
