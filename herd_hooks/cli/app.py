"""The `herd-hooks` command group. Each command is `command` in the module of its name."""

import importlib

import click

from herd_hooks import __version__
from herd_hooks.system.machine.address import find_socket

SECTIONS = {
    "For a night": ("send", "queue", "mode", "wait", "report", "restore"),
    "What needs you": ("inbox", "answer", "ui", "next", "status", "why"),
    "Stop and go": ("pause", "resume", "cancel", "rearm"),
    "Set up": ("demo", "install", "doctor", "connect", "phone", "web", "hosts", "completion"),
    "Policy and rules": ("guard", "suggest", "presets", "rules", "check", "test", "import", "export"),
    "The log and recordings": ("tail", "signal", "record", "replay"),
    "Start, stop and remove": ("start", "stop", "disconnect", "uninstall"),
}
# Other programs run these, so the help leaves them out.
PLUMBING = ("hook", "bridge", "snippet", "run", "scan", "schema")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in (*SECTIONS.values(), PLUMBING) for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"herd_hooks.cli.commands.{'import_' if cmd_name == 'import' else cmd_name}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), each.get_short_help_str(64)) for name, each in commands.items()])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-S", "socket", metavar="SOCKET", help="The tmux server's socket path.")
@click.option("-L", "name", metavar="NAME", help="The tmux server's socket name.")
@click.version_option(__version__, prog_name="herd-hooks", message="%(prog)s %(version)s")
@click.pass_context
def herd_hooks(context: click.Context, socket: str | None, name: str | None) -> None:
    """Keep the agents that you leave in tmux working, and answer them in one inbox.

    \b
    Examples:
      herd-hooks demo
      herd-hooks send --any --check 'npm test' --list tonight.md
      herd-hooks report --since 22:00
    """
    if socket and name:
        raise click.UsageError("give -S or -L, not both")
    context.obj = find_socket(socket, name)
