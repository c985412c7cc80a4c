"""Hear of changes to the agents' records, so that an idle agent's are never polled."""

import contextlib
import threading
from collections.abc import Callable

from herd_hooks.daemon.background import Background
from herd_hooks.system.machine.watching import watch_folders

_STEP = 1000  # ms, for which the watcher's thread sleeps. The end of a turn does not wait for it.


class FolderWatch:
    def __init__(self, background: Background, on_change: Callable[[set[str]], None]) -> None:
        self._background, self._on_change = background, on_change
        self._folders: set[str] = set()
        self._stop = threading.Event()

    def follow(self, folders: set[str]) -> set[str]:
        """Watch just these. Returns those that are new, in which a change may have gone by."""
        new = folders - self._folders
        if folders != self._folders:
            self._stop.set()
            self._folders, self._stop = folders, threading.Event()
            if folders:
                self._background.spawn(self._watch(folders, self._stop))
        return new

    async def _watch(self, folders: set[str], stop: threading.Event) -> None:
        changes = watch_folders(folders, stop, debounce=1, step=_STEP)
        try:
            async with contextlib.aclosing(changes):
                async for paths in changes:
                    self._on_change(paths)
        except (OSError, RuntimeError):  # a folder has gone, or no watch is left; turns are still counted
            pass
        finally:
            stop.set()
