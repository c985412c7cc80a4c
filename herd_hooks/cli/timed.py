"""The option `--for`, of `mode` and `pause`."""

import click

from herd_hooks.cli.times import read_duration

_LONGEST = 365 * 86_400


def _read_length(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    seconds = read_duration(context, option, value)
    if seconds is not None and not 1 <= seconds <= _LONGEST:
        raise click.BadParameter(f"{value!r} is out of range; write a duration between 1s and 365d")
    return seconds


for_option = click.option(
    "--for", "seconds", metavar="DURATION", callback=_read_length, help="Only this long, such as 30m or 8h."
)
