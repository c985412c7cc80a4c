"""Which git checkout a folder is in, read from git's own files (gitrepository-layout(5)) without running git."""

import asyncio
import os
import time
from collections.abc import Iterable

from herd_hooks.engine.facts import Checkout
from herd_hooks.text.printable import without_surrogates

_FRESH_FOR = 0.25
_ANSWERS_WITHIN = 0.5
_REMEMBERED = 1024


def find_checkout(folder: str) -> Checkout:
    root = os.path.realpath(folder)
    while not os.path.lexists(git := f"{root}/.git"):
        if root == "/":
            return Checkout()
        root = os.path.dirname(root)
    if link := _first_line(git).removeprefix("gitdir: "):
        git = os.path.join(root, link)
    # Any folder can claim to be a worktree, so the repository must name it too.
    is_worktree = os.path.realpath(os.path.join(git, _first_line(f"{git}/gitdir"))) == f"{root}/.git" != git
    common = os.path.realpath(os.path.join(git, _first_line(f"{git}/commondir")))
    is_worktree &= os.path.dirname(os.path.realpath(git)) == f"{common}/worktrees"
    head = _first_line(f"{git}/HEAD")
    # With the reftable format, HEAD holds only a stand-in.
    branch = head.removeprefix("ref: refs/heads/").removesuffix(".invalid") if head.startswith("ref:") else head[:7]
    main = common.removesuffix("/.git") if is_worktree else root
    return Checkout(*map(without_surrogates, (root, main, branch)))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


class Checkouts:
    """Reads in threads, because a folder may be on a network that has stopped answering."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Checkout, float]] = {}
        self._reading: dict[str, tuple[asyncio.Future[Checkout], float]] = {}

    def get(self, folder: str) -> Checkout | None:
        """None if the folder has never answered."""
        return self._known[folder][0] if folder in self._known else None if folder else Checkout()

    async def update(self, folders: Iterable[str], *, only_unknown: bool) -> None:
        now, awaited = time.monotonic(), []
        for folder in filter(None, set(folders)):
            if folder in self._known and (only_unknown or now < self._known[folder][1] + _FRESH_FOR):
                continue
            if folder not in self._reading:
                self._reading[folder] = (asyncio.ensure_future(self._read(folder)), now)
            reading, began = self._reading[folder]
            awaited += [reading] if now < began + _ANSWERS_WITHIN else []
        if awaited:
            await asyncio.wait(awaited, timeout=_ANSWERS_WITHIN)

    async def _read(self, folder: str) -> Checkout:
        try:
            checkout = await asyncio.to_thread(find_checkout, folder)
        finally:
            del self._reading[folder]
        self._known.pop(folder, None)
        self._known[folder] = (checkout, time.monotonic())
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        return checkout
