"""Reads the time that follows "resets" or "try again" in a limit message."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SPELLINGS = {
    0.001: "ms millisecond milliseconds",
    1: "s sec secs second seconds 秒钟 秒",
    60: "m min mins minute minutes 分钟 分鐘 分",
    3600: "h hr hrs hour hours 小时 小時 个小时",
    86400: "d day days 天",
    604800: "w week weeks",
}
_UNITS = {unit: seconds for seconds, spellings in _SPELLINGS.items() for unit in spellings.split()}
# Hours east of UTC. Others, such as IST, name several zones and are understood only as the user's own.
_OFFSETS = {
    "Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SGT": 8, "HKT": 8,
    "北京时间": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_REGIONS = {"PT": "America/Los_Angeles", "MT": "America/Denver", "CT": "America/Chicago", "ET": "America/New_York"}

_FILLER = re.compile(
    r"""(?:[\s,:="'\\~，：为约于在]|(?:at|on|in|after|for|about|around|approximately|and|next)(?![a-z]))*+""", re.I
)
_EPOCH = re.compile(r"(\d{10})(?:\d{3})?(?!\d)")
_AMOUNT = re.compile(
    r"(\d{1,9}(?:\.\d{1,12})?|(?:less than )?(?:an?|one) ) ?"
    rf"({'|'.join(_UNITS)})(?![a-z])",
    re.I,
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:]| ?[ap]m)"
_YEAR = r"(?:,? ?(?P<year>\d{4})(?!\d))?"
_PARTS = [
    re.compile(part, re.I)
    for part in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)T?",
        r"(?P<month>\d\d)-(?P<day>\d\d)(?= \d\d?:)",
        r"(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日",
        r"(?P<half>[上下]午|晚上|凌晨)? ?(?P<hour>\d\d?) ?[点點] ?(?:(?P<minute>\d\d?) ?分?)?",
        r"(?P<half>[上下]午|晚上|凌晨) ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?",
        r"[(（]?(?P<zone>北京时间)[)）]?",
        rf"{_MONTH} ?{_DAY}{_YEAR}",
        rf"{_DAY} ?{_MONTH}{_YEAR}",
        rf"(?P<weekday>{'|'.join(_WEEKDAYS)})(?:[a-z]{{0,3}}day|s|rs?)?\b\.?",
        r"(?P<relative>today|tomorrow|[今明][天日])",
        r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<half>[ap])\.?m(?![a-z])\.?",
        r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?",
        r"(?P<named>noon|midnight)",
        r"[(（]?(?:(?:UTC|GMT) ?|(?<=\d))(?P<offset>[-+−]\d\d?(?::?\d\d)?)[)）]?",
        r"\((?P<zone>[A-Za-z_ ]{2,20}/[\w/+\- ]{2,40}|(?-i:[A-Z][\w+-]{1,15}))\)",
        r"(?-i:(?P<zone>[A-Z][a-z]{1,15}/[\w/+-]{2,40}|UTC|MSK|[A-Z]{1,4}T|Z)(?![A-Za-z0-9]))",
    )
]


class Reset(NamedTuple):
    at: datetime
    absolute: bool  # a duration is only as fresh as the message
    length: int  # the characters understood, which tells the best way to unwrap a message


def read_reset(text: str, now: datetime, *, grace: timedelta) -> Reset | None:
    """The time at the start of `text`. A time of day that passed less than `grace` ago is not the next one."""
    try:
        start = _skip_filler(text, 0)
        if epoch := _EPOCH.match(text, start):
            return Reset(datetime.fromtimestamp(int(epoch[1]), UTC), True, epoch.end())
        return _duration(text, start, now) or _moment(text, start, now, grace)
    except (ValueError, OverflowError, KeyError, OSError):  # no such date, hour or zone
        return None


def _skip_filler(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def _length(text: str) -> int:
    return len(text) - text.count(" ")


def _duration(text: str, position: int, now: datetime) -> Reset | None:
    seconds, end = 0.0, 0
    while amount := _AMOUNT.match(text, position):
        seconds += (float(amount[1]) if amount[1][0].isdigit() else 1) * _UNITS[amount[2].lower()]
        end = amount.end()
        position = _skip_filler(text, end)
    # In UTC, because adding to a local time would gain or lose the hour of a clock change.
    return Reset(now.astimezone(UTC) + timedelta(seconds=seconds), False, _length(text[:end])) if end else None


def _moment(text: str, position: int, now: datetime, grace: timedelta) -> Reset | None:
    fields: dict[str, str] = {}
    end = 0
    while part := next(filter(None, (pattern.match(text, position) for pattern in _PARTS)), None):
        found = {name: value for name, value in part.groupdict().items() if value}
        if found.keys() & fields.keys():
            break
        fields |= found
        end = part.end()
        position = _skip_filler(text, end)
    if not fields.keys() - {"zone", "offset", "relative"}:
        return None
    zone = _zone(fields, now)
    hour, minute, second = _clock(fields)
    moments = {
        datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=zone, fold=fold).astimezone(UTC)
        for day in _days(fields, now.astimezone(zone).date())
        for fold in (0, 1)  # an hour comes twice when the clocks go back
    }
    now = now.astimezone(UTC)
    if "day" not in fields:
        moments = {moment for moment in moments if moment >= now - grace} or moments
    return Reset(min(moments, key=lambda moment: abs(moment - now)), True, _length(text[:end]))


def _clock(fields: dict[str, str]) -> tuple[int, int, int]:
    hour = int(fields.get("hour", 12 if fields.get("named", "").lower() == "noon" else 0))
    if "half" in fields and hour <= 12:
        hour = hour % 12 + (12 if fields["half"].lower() in ("p", "下午", "晚上") else 0)
    return hour, int(fields.get("minute", 0)), int(fields.get("second", 0))


def _days(fields: dict[str, str], today: date) -> list[date]:
    if "day" in fields:
        name = fields["month"].lower()
        month, day = int(name) if name.isdigit() else _MONTHS.index(name) + 1, int(fields["day"])
        if "year" in fields:
            return [date(int(fields["year"]), month, day)]
        years = range(today.year - 1, today.year + 2)
        return [date(year, month, day) for year in years if (month, day) != (2, 29) or year % 4 == 0]
    if "relative" in fields:
        return [today + timedelta(days=fields["relative"].lower() in ("tomorrow", "明天", "明日"))]
    if "weekday" in fields:
        days = (today + timedelta(days=ahead) for ahead in range(-1, 8))
        return [day for day in days if _WEEKDAYS[day.weekday()] == fields["weekday"].lower()]
    return [today + timedelta(days=ahead) for ahead in (-1, 0, 1)]


def _zone(fields: dict[str, str], now: datetime) -> tzinfo | None:
    if offset := fields.get("offset"):
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        return timezone((1 if offset[0] == "+" else -1) * timedelta(hours=int(hours), minutes=int(minutes)))
    name = fields.get("zone", "").replace(" ", "")
    if not name or (name == now.tzname() and name not in ("UTC", "GMT")):
        return now.tzinfo
    if name in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name]))
    return ZoneInfo(_REGIONS.get(name, name))
