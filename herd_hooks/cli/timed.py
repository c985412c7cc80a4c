"""What `mode`, `pause` and `resume` share about changes that last for a while."""

import time
from contextlib import closing

import click

from herd_hooks.cli.times import read_duration
from herd_hooks.system.host.places import state_dir
from herd_hooks.system.timed_text import expiry_entry
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import Timed, end_timed

_LONGEST = 365 * 86_400


def _read_length(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    seconds = read_duration(context, option, value)
    if seconds is not None and not 1 <= seconds <= _LONGEST:
        raise click.BadParameter(f"{value!r} is out of range; write a duration between 1s and 365d")
    return seconds


for_option = click.option(
    "--for", "seconds", metavar="DURATION", callback=_read_length, help="Only this long, such as 30m or 8h."
)


def end_of(seconds: float | None) -> float | None:
    return None if seconds is None else time.time() + seconds


def catch_up(tmux: Tmux) -> list[Timed]:
    """End and log what is over, as no daemon may be there to do it. Returns the changes that go on."""
    ended, going_on = end_timed(tmux)
    if ended:
        from herd_hooks.system.log.writer import LogWriter  # late, as it brings in the guard

        with closing(LogWriter(state_dir(tmux.socket))) as writer:
            for each in ended:
                writer.write(expiry_entry(each.as_json(), time.time()) | {"server": tmux.server().identity})
    return going_on
