"""The two clocks, and the user's time zone."""

import os
import time
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from herd_hooks.engine.facts import Now

# Both count through sleep and are shared by all processes, so saved times hold after a restart.
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def steady() -> float:
    return time.clock_gettime(_STEADY)


def now() -> Now:
    return Now(time.clock_gettime(_STEADY), time.time())


def local_zone() -> tzinfo:
    """With its daylight-saving rules, which a plain UTC offset would lose."""
    name = os.environ.get("TZ", "/etc/localtime").removeprefix(":")
    try:
        if not name.startswith("/"):
            return ZoneInfo(name)
        with Path(name).open("rb") as file:
            return ZoneInfo.from_file(file)
    except (OSError, ValueError, ZoneInfoNotFoundError):
        return datetime.now().astimezone().tzinfo or UTC
