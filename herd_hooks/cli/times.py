"""Options that take a duration or a time."""

from datetime import datetime

import click

from herd_hooks.rules.values import parse_duration


def read_time(_context: click.Context, _option: click.Parameter, value: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(value) if value else None
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a time; write one such as 2026-03-01T14:30+01:00") from None
    if moment and not 1970 < moment.year < 3000:
        raise click.BadParameter(f"{value!r} is out of range; write a year between 1971 and 2999")
    return moment


def read_duration(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else parse_duration(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a duration; write one such as 90s or 5m") from None
