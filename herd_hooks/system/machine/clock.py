"""The two clocks, and the user's time zone."""

import time
from datetime import tzinfo

from dateutil.tz import tzlocal

from herd_hooks.engine.facts import Now
from herd_hooks.system.machine.platform import LIKE_LINUX

# Each counts through sleep on its system and is shared by all processes, so saved times hold after a restart.
_STEADY = time.CLOCK_BOOTTIME if LIKE_LINUX else time.CLOCK_MONOTONIC


def steady() -> float:
    return time.clock_gettime(_STEADY)


def now() -> Now:
    return Now(time.clock_gettime(_STEADY), time.time())


def local_zone() -> tzinfo:
    """The C library's, so that every form of TZ works, with its daylight-saving rules."""
    return tzlocal()
