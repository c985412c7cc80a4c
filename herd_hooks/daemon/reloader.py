"""Load the config again when its files change."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

from herd_hooks.daemon.driver import Driver
from herd_hooks.system.config.files import FOLDERS, SETTINGS, is_absent, json_files
from herd_hooks.system.config.loading import Loaded, load_config, watched_folders
from herd_hooks.system.host.places import config_dir


class Reloader:
    def __init__(self, driver: Driver, loaded: Loaded, on_reload: Callable[[], None]) -> None:
        self.loaded = loaded
        self._driver, self._on_reload = driver, on_reload
        self._rewatch = asyncio.Event()
        self._seen = _fingerprint()
        self._report(Loaded(loaded.config))

    async def watch(self) -> None:
        while True:
            self._rewatch = asyncio.Event()
            folders = watched_folders()
            try:
                self.check()  # for a change between two watches
                if folders:
                    await self._watch(folders)
                    continue
            except (OSError, RuntimeError) as error:
                self._driver.journal.say_once("warning", f"cannot watch the config ({error}); checking it every 4 s")
            await self._rewatch.wait()

    async def _watch(self, folders: list[Path]) -> None:
        changes = awatch(*folders, watch_filter=None, recursive=False, debounce=400, step=100, stop_event=self._rewatch)
        async with contextlib.aclosing(changes):
            async for _ in changes:
                self.check(surely_changed=True)
                if watched_folders() != folders:
                    return

    def stop(self) -> None:
        self._rewatch.set()

    def check(self, *, surely_changed: bool = False) -> None:
        """Also called with each listing, for what a watch misses: a new config folder, or a link that was repointed."""
        seen, self._seen = self._seen, _fingerprint()
        if seen == self._seen and not surely_changed:
            return
        if not surely_changed:
            self._rewatch.set()
        before, self.loaded = self.loaded, load_config(self.loaded)
        self._report(before)
        if _contents(before) != _contents(self.loaded) or before.problems != self.loaded.problems:
            self._driver.journal.say("daemon", "the config was reloaded")
            self._driver.reload(self.loaded.config)
            self._driver.on_change("")  # the summary names broken files
            self._on_reload()

    def _report(self, before: Loaded) -> None:
        new = [problem for problem in self.loaded.problems if problem not in before.problems]
        for problem in new:
            self._driver.journal.say("warning" if problem.is_warning else "error", str(problem))
        if errors := [problem for problem in new if not problem.is_warning]:
            is_held = any(mode.lacks for mode in self.loaded.config.modes.values())
            self._driver.tell(f"{errors[0]}{'. The modes that need it only watch until then.' * is_held}")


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
