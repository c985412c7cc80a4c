"""`herd-hooks completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    Examples:
      eval "$(herd-hooks completion bash)"    # in ~/.bashrc; needs bash 4.4
      eval "$(herd-hooks completion zsh)"     # in ~/.zshrc, after compinit
      herd-hooks completion fish > ~/.config/fish/completions/herd-hooks.fish
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "herd-hooks", "_HERD_HOOKS_COMPLETE").source())
