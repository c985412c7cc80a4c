"""Options that take a duration or a time."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

import click

SINCE_HELP = "From this time: an age (10m), 22:00, yesterday, 'monday 9am', or an ISO 8601 date and time."

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_AND_CLOCK = re.compile(r"([a-z]{3,9})? ?(?:(\d\d?)(?=:| ?[ap]m)(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?)?")
_LONGEST = 365 * 86_400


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
        return None if value is None else _seconds(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a duration; write one such as 90s or 5m") from None


def read_span(since: str | None, until: str | None, now: datetime | None = None) -> tuple[float | None, float | None]:
    """`--since` and `--until` as epoch seconds. A clock time is the last such; one before `since` is the next."""
    now = now or datetime.now()
    start = None if since is None else _read_past(since, now, "--since")
    end = None if until is None else _read_past(until, now, "--until")
    if start is not None and end is not None and start > end:
        end = _named_time(until or "", now, may_be_ahead=True) or end
        if start > end:
            raise click.UsageError("--since is later than --until; swap them")
    return start, end


def _read_past(value: str, now: datetime, option: str) -> float:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(value).timestamp()
    with suppress(ValueError):
        return _named_time(value, now) or now.timestamp() - _seconds(value.strip().removesuffix("ago"))
    fix = "write an age such as 10m, a time such as 22:00 or 'yesterday 9am', or a date such as 2026-03-01T14:30"
    raise click.BadParameter(f"{value!r} is not a time; {fix}", param_hint=option)


def _named_time(value: str, now: datetime, *, may_be_ahead: bool = False) -> float | None:
    """From a day, a clock time or both. Counted on the local calendar, so a change of the clocks does not shift it."""
    words = " ".join(value.lower().split())
    if words == "now":
        return now.timestamp()
    if not words or not (found := _DAY_AND_CLOCK.fullmatch(words)):
        return None
    day, half = found[1], found[5]
    hour, minute, second = (int(part or 0) for part in found.group(2, 3, 4))
    if half and not 1 <= hour <= 12:
        return None
    moment = datetime.combine(now, time(hour % 12 + 12 * (half == "pm") if half else hour, minute, second))
    if day is None:
        days_back = int(moment > now and not may_be_ahead)
    elif day in ("today", "yesterday"):
        days_back = int(day == "yesterday")
    elif named := [number for number, name in enumerate(_WEEKDAYS) if name.startswith(day)]:
        days_back = (now.weekday() - named[0]) % 7 or 7 * (moment > now and not may_be_ahead)
    else:
        return None
    return (moment - timedelta(days=days_back)).timestamp()


def _seconds(duration: str) -> float:
    from herd_hooks.rules.values import parse_duration  # late, as it brings in pydantic

    return parse_duration(duration)


def _read_length(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    seconds = read_duration(context, option, value)
    if seconds is not None and not 1 <= seconds <= _LONGEST:
        raise click.BadParameter(f"{value!r} is out of range; write a duration between 1s and 365d")
    return seconds


for_option = click.option(
    "--for", "seconds", metavar="DURATION", callback=_read_length, help="Only this long, such as 30m or 8h."
)
