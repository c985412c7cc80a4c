"""Load the config again when its files change. Files are read and compiled beside the loop, under the old config."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from herd_hooks.daemon.background import Background
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.config import Config
from herd_hooks.log import events as logged
from herd_hooks.system.config.files import FOLDERS, SETTINGS, is_absent, json_files, watched_folders
from herd_hooks.system.config.loading import Loaded, load_config
from herd_hooks.system.machine.places import config_dir
from herd_hooks.system.machine.threads import in_own_thread
from herd_hooks.system.machine.watching import watch_folders

_CHECK_EVERY = 4  # for what a watch misses: a new config folder, or a link that was repointed
_TURN = 0.0005  # after each system call, the loop waits this long for a thread that computes


async def load_beside_loop(previous: Loaded | None = None) -> Loaded:
    """Load the config, and compile what the engine would otherwise compile on first use."""

    def load() -> Loaded:
        loaded = load_config(previous)
        for mode in loaded.config.modes.values():
            mode.compile()
        return loaded

    sys.setswitchinterval(_TURN)
    return await in_own_thread(load)


class Reloader:
    def __init__(
        self,
        loaded: Loaded,
        apply: Callable[[Config], None],
        journal: Journal,
        background: Background,
        warn: Callable[[str], None],
    ) -> None:
        self.loaded = loaded
        self._apply, self._journal, self._background, self._warn = apply, journal, background, warn
        self._stopped = False
        self._is_outdated = threading.Event()
        self._one_at_a_time = asyncio.Lock()
        self._seen: object = None
        self._report(Loaded(loaded.config))

    async def watch(self) -> None:
        while not self._stopped:
            try:
                await self._check()  # for a change between two watches
                await self._watch(await in_own_thread(watched_folders))
            except (OSError, RuntimeError) as error:
                reason = f"cannot watch the config ({error}); checking it every {_CHECK_EVERY} s"
                self._journal.log_once(logged.Warning(reason))
                await asyncio.sleep(_CHECK_EVERY)

    async def _watch(self, folders: list[Path]) -> None:
        """Returns when other folders may need watching."""
        self._is_outdated = outdated = threading.Event()
        polling = asyncio.create_task(in_own_thread(partial(self._poll, outdated)))
        changes = watch_folders(folders, outdated, debounce=500, step=250)
        try:
            async with contextlib.aclosing(changes):
                async for _ in changes:
                    await self._check(surely_changed=True)
                    if await in_own_thread(watched_folders) != folders:
                        return
        finally:
            outdated.set()
            polling.cancel()

    def _poll(self, outdated: threading.Event) -> None:
        """End a watch that has missed a change. In a thread, so that the loop sleeps on."""
        try:
            while not outdated.wait(_CHECK_EVERY) and _fingerprint() == self._seen:
                pass
        finally:
            outdated.set()

    def stop(self) -> None:
        self._stopped = True
        self._is_outdated.set()

    async def refresh(self) -> None:
        """Take up any change now. A load that takes long goes on after this returns."""
        await asyncio.wait([self._background.spawn(self._check())], timeout=1)

    async def _check(self, *, surely_changed: bool = False) -> None:
        async with self._one_at_a_time:
            seen, self._seen = self._seen, await in_own_thread(_fingerprint)
            if seen == self._seen and not surely_changed:
                return
            before, self.loaded = self.loaded, await load_beside_loop(self.loaded)
            self._report(before)
            if _contents(before) != _contents(self.loaded) or before.problems != self.loaded.problems:
                self._journal.log(logged.Daemon("the config was reloaded"))
                self._apply(self.loaded.config)

    def _report(self, before: Loaded) -> None:
        new = [problem for problem in self.loaded.problems if problem not in before.problems]
        for problem in new:
            self._journal.log((logged.Warning if problem.is_warning else logged.Error)(str(problem)))
        if errors := [problem for problem in new if not problem.is_warning]:
            is_held = any(mode.lacks for mode in self.loaded.config.modes.values())
            self._warn(f"{errors[0]}. The modes that need it only watch until then." if is_held else str(errors[0]))


def _contents(loaded: Loaded) -> dict[Path, object]:
    return {path: file.inputs for path, file in loaded.files.items()}


def _fingerprint() -> list[tuple[str, int, int, int]]:
    found = []
    folders = [config_dir() / name for name in FOLDERS]
    for path in (config_dir() / SETTINGS, *folders, *(path for folder in folders for path in json_files(folder))):
        try:
            about = path.stat()
            found.append((str(path), about.st_ino, about.st_ctime_ns, about.st_size))
        except OSError:
            found.append((str(path), is_absent(path), 0, 0))
    return found
