"""Keep the daemon's process small. These steps save 5 MB together, and must come before the other imports."""

import importlib
import os
import sys
from importlib.util import find_spec

# One heap for all threads, so that what a load of the config frees is used again; and no columns for tracebacks.
VARIABLES = {"MALLOC_ARENA_MAX": "1", "PYTHONNODEBUGRANGES": "1"}


def forget_variables() -> None:
    """They have had their effect once the process runs, and are not meant for the programs that it starts."""
    for name, value in VARIABLES.items():
        if os.environ.get(name) == value:
            del os.environ[name]


def import_without_openssl() -> None:
    """These modules load OpenSSL if they can, and work without it. httpx loads it later, if it is needed."""
    has_own_hashes = find_spec("_md5") is not None  # some distributions leave them out
    hidden = {"ssl", *(["_hashlib"] if has_own_hashes else [])} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        for name in ("asyncio", "hashlib", "hmac"):
            importlib.import_module(name)
    finally:
        for name in hidden:
            del sys.modules[name]
