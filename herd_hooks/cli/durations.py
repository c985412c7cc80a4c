"""Options that take a duration."""

import click

from herd_hooks.rules.values import parse_duration


def read_duration(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else parse_duration(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a duration; write one such as 90s or 5m") from None
