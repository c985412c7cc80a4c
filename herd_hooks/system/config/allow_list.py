"""Load the guard's built-in allow list."""

from functools import cache

import orjson

from herd_hooks.guard.allow_list import AllowList
from herd_hooks.system.config.files import builtin_files


@cache
def load_allow_list() -> AllowList:
    """Read once in a process, so that an upgrade on disk never meets the code of the release before it."""
    return AllowList(orjson.loads(path.read_bytes()) for path in builtin_files("guard").values())
