"""`herd-hooks record`."""

import signal
from pathlib import Path

import click

from herd_hooks.cli.reports import json_option, print_json
from herd_hooks.cli.times import read_duration
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.tools.recording.recorder import record


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("-t", "--pane", "target", metavar="PANE", required=True, help="The pane to record.")
@click.option("--duration", metavar="TIME", callback=read_duration, help="Stop after this long, such as 90s.")
@click.option("--force", is_flag=True, help="Overwrite FILE.")
@json_option
@click.pass_obj
def command(socket: str, file: Path, target: str, duration: float | None, force: bool, as_json: bool) -> None:
    """Save a pane's screen and output as an asciicast.

    It ends on Ctrl-C, after --duration or with the pane. Only you can read FILE: nothing in it is redacted.

    \b
    Example:
      herd-hooks record -t %3 --duration 2m bug.cast
    """
    tmux = Tmux(socket)
    pane = tmux.find_pane(target)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)

    def announce() -> None:
        click.echo(f"recording {pane}; Ctrl-C ends it", err=True)

    done = record(tmux, pane, file, duration=duration, overwrite=force, on_start=announce)
    if as_json:
        print_json({"file": file, "pane": pane, "seconds": done.seconds, "bytes": done.size, "end": done.ended_because})
    else:
        click.echo(f"saved {done.seconds:.1f} s of {pane} in {file}: {done.ended_because}")
        click.echo("It holds all that the pane showed, secrets too. Read it before you share it.")
