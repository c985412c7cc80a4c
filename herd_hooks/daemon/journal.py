"""The daemon's side of the log."""

import asyncio
import contextlib
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from herd_hooks.guard.secrets import redact
from herd_hooks.log import events as logged
from herd_hooks.log.conversion import as_entry
from herd_hooks.system.log.writer import LogWriter
from herd_hooks.system.machine import clock

Entry = dict[str, Any]


class Journal:
    """Entries are written after the work in hand, so that logging never stands between a prompt and its answer."""

    def __init__(self, folder: Path, server: str | None = None) -> None:
        self.listeners: set[Callable[[Entry], None]] = set()
        self._writer = LogWriter(folder)
        self._server = {"server": server}
        self._waiting: list[Entry] = []
        self._said: dict[tuple[str | None, str | None], float] = {}

    def add(self, record: logged.Record) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(0.001, self.flush)
        self._waiting.append(as_entry(record))

    def log(self, event: logged.Event, pane: str | None = None) -> None:
        self.add(logged.Record(time.time(), event, logged.Place(pane) if pane else None, clock.steady()))

    def log_once(self, event: logged.Event, pane: str | None = None, *, per_pane: bool = False) -> bool:
        """Log a trouble that would repeat, at most once in ten minutes."""
        now, key = time.monotonic(), (event.reason, pane if per_pane else None)
        self._said = {said: at for said, at in self._said.items() if at > now - 600}
        if key in self._said:
            return False
        self._said[key] = now
        self.log(event, pane)
        return True

    def fault(self, pane: str | None, error: BaseException) -> None:
        trace = "".join(traceback.format_exception(error))
        reason = f"internal error, details in daemon.err: {trace.splitlines()[-1]}"
        if self.log_once(logged.Error(reason), pane, per_pane=True):
            with contextlib.suppress(OSError):  # on a full disk
                print(redact(trace), file=sys.stderr, flush=True)

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for entry in waiting:
            stored = self._writer.write(entry | self._server)
            for listener in list(self.listeners):
                listener(stored)

    def close(self) -> None:
        self.flush()
        self._writer.close()
