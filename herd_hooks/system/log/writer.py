"""Write the log: JSON Lines, private, redacted and bounded. Trouble with the log never stops the daemon."""

import errno
import math
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.guard.secrets import REDACTED, redact
from herd_hooks.system.machine.files import make_private_dir
from herd_hooks.system.machine.places import log_paths
from herd_hooks.text.printable import shorten, without_surrogates

MAX_FILE_BYTES = 10_000_000
MAX_STRING_LENGTH = 2_000
MAX_ENTRY_BYTES = 64_000
MAX_ITEMS = 100
MAX_DEPTH = 8

_ALWAYS_PRESENT = {"version": 1, **dict.fromkeys(("time", "event", "pane", "session", "window", "rule", "reason"))}


class LogWriter:
    def __init__(self, folder: Path, *, max_file_bytes: int = MAX_FILE_BYTES) -> None:
        self._folder = folder
        self._paths = log_paths(folder)
        self._max_file_bytes = max_file_bytes
        self._descriptor: int | None = None
        self._inode = 0
        self._warned = False

    def write(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Returns the entry as stored, also when the disk refused it."""
        stored = _ALWAYS_PRESENT | {key: _clean(value) for key, value in entry.items()}
        stored["time"] = _iso_time(entry.get("time"))
        line = orjson.dumps(stored, option=orjson.OPT_APPEND_NEWLINE)
        if len(line) > MAX_ENTRY_BYTES:
            stored = {key: _flatten(value) for key, value in stored.items()}
            line = orjson.dumps(stored, option=orjson.OPT_APPEND_NEWLINE)
        try:
            _write_whole(self._ready_for(len(line)), line)
        except OSError as error:
            self.close()
            self._warn(f"cannot write {self._paths[0]}: {error.strerror}; free some space, or check its permissions")
        except HerdError as error:
            self._warn(f"cannot write the log: {error}")
        else:
            self._warned = False
        return stored

    def close(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.close(self._descriptor)
            self._descriptor = None

    def _ready_for(self, size: int) -> int:
        """The descriptor of the file that now bears the log's name, with room for `size` bytes."""
        try:
            found = self._paths[0].stat()
        except (FileNotFoundError, NotADirectoryError):
            if self._descriptor is not None:
                self._warn(f"{self._paths[0]} was deleted; starting a new one")
            return self._open()
        if found.st_size and found.st_size + size > self._max_file_bytes:
            for older, newer in pairwise(reversed(self._paths)):
                with suppress(FileNotFoundError):
                    newer.replace(older)
            return self._open()
        return self._descriptor if self._descriptor is not None and found.st_ino == self._inode else self._open()

    def _open(self) -> int:
        self.close()
        make_private_dir(self._folder.resolve() if self._folder.is_dir() else self._folder)
        self._descriptor = descriptor = os.open(self._paths[0], os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        found = os.fstat(descriptor)
        self._inode = found.st_ino
        if found.st_size:
            os.fchmod(descriptor, 0o600)
            if os.pread(descriptor, 1, found.st_size - 1) != b"\n":
                self._warn(f"the last line of {self._paths[0]} was cut short; it is skipped")
                _write_whole(descriptor, b"\n")
        return descriptor

    def _warn(self, message: str) -> None:
        """Once until the next entry that is written."""
        if not self._warned:
            self._warned = True
            # stderr may be a file on the same full disk.
            with suppress(OSError, ValueError):
                print(f"herd-hooks: {message}", file=sys.stderr, flush=True)


def _write_whole(descriptor: int, line: bytes) -> None:
    if os.write(descriptor, line) < len(line):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _iso_time(epoch: float | None) -> str:
    moment = datetime.fromtimestamp(time.time() if epoch is None else epoch, UTC)
    return moment.astimezone().isoformat(timespec="milliseconds")


def _clean(value: object, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _clean_name(value) if len(value) <= 200 else _clean_text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 64 else "…"
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if depth >= MAX_DEPTH:
        return "…"
    if isinstance(value, Mapping):
        pairs = ((_clean(str(key)), _clean(item, depth + 1)) for key, item in islice(value.items(), MAX_ITEMS))
        return {key: _hide_if_named_secret(key, item) for key, item in pairs}
    if isinstance(value, list | tuple | set | frozenset):
        return [_clean(item, depth + 1) for item in islice(value, MAX_ITEMS)]
    return _clean(str(value))


def _clean_text(text: str) -> str:
    # The last cut comes after redaction: half a secret is no longer recognised.
    return shorten(redact(without_surrogates(text[: 4 * MAX_STRING_LENGTH])), MAX_STRING_LENGTH)


# Most strings are the same few events, panes, rules and reasons.
_clean_name = lru_cache(maxsize=256)(_clean_text)


def _hide_if_named_secret(key: str, value: Any) -> Any:
    """In {"password": "hunter2"}, only the key shows that the value is a secret."""
    return REDACTED if isinstance(value, str) and _clean(f"{key}=example").endswith(REDACTED) else value


def _flatten(value: Any) -> Any:
    return shorten(orjson.dumps(value).decode(), MAX_STRING_LENGTH) if isinstance(value, dict | list) else value
