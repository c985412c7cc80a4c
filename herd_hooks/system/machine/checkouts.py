"""Which git checkout a folder is in, read from git's own files (gitrepository-layout(5)) without running git."""

import math
import os
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from herd_hooks.engine.facts import Checkout
from herd_hooks.system.machine.cached_reads import CachedReads
from herd_hooks.system.machine.git_hooks import has_git_hooks
from herd_hooks.system.machine.reads import open_nonblocking
from herd_hooks.system.machine.secret_files import find_secret_files
from herd_hooks.text.printable import without_surrogates

_FRESH_FOR = 0.25
_NAMES_FRESH_FOR = 2
_REMEMBERED = 1024
_SECRETS_FRESH_FOR = 2.0
_SECRETS_SHARE_OF_CPU = 0.003  # a large tree is listed less often


def find_checkout(folder: str, *, with_hooks: bool = False) -> Checkout:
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
    names = without_surrogates(root), without_surrogates(main), without_surrogates(branch)
    return Checkout(*names, may_have_git_hooks=not with_hooks or has_git_hooks(root, git, common))


def with_secret_files(checkout: Checkout, folder: str) -> Checkout:
    """Add what the guard needs to judge a search. This lists the tree, so `find_checkout` leaves it out."""
    return replace(checkout, secret_files=find_secret_files(checkout.root or os.path.realpath(folder)))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb", opener=open_nonblocking) as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


class Checkouts:
    """The checkout of each folder, as it was last read."""

    def __init__(self) -> None:
        self._names = CachedReads(find_checkout)
        self._details = CachedReads(self._find_details)  # by tree: its secrets and hooks, which are costly to list
        self._pauses: dict[str, float] = {}  # by tree

    def get(self, folder: str) -> Checkout | None:
        """None if the folder has never answered."""
        if not folder:
            return Checkout()
        if (names := self._names.get(folder)) is None or (details := self._details.get(names.root or folder)) is None:
            return None
        return _with_details(names, details)

    async def update(self, folders: Iterable[str], *, only_unknown: bool) -> None:
        """Read all that the guard needs anew."""
        trees = await self._update_names(folders, math.inf if only_unknown else _FRESH_FOR)
        for tree in trees:
            self._details.begin([tree], max_age=math.inf if only_unknown else self._pauses.get(tree, 0))
        await self._details.update(trees, max_age=math.inf)

    async def update_names(self, folders: Iterable[str]) -> None:
        """Follow each folder's project and branch, and leave its tree unlisted if that is known."""
        await self._details.update(await self._update_names(folders, _NAMES_FRESH_FOR), max_age=math.inf)

    async def _update_names(self, folders: Iterable[str], max_age: float) -> set[str]:
        """Returns the folders' trees."""
        wanted = set(filter(None, folders))
        await self._names.update(wanted, max_age=max_age)
        return {names.root or folder for folder in wanted if (names := self._names.get(folder))}

    def _find_details(self, tree: str) -> Checkout:
        began = time.thread_time()
        details = with_secret_files(find_checkout(tree, with_hooks=True), tree)
        if len(self._pauses) > _REMEMBERED:
            self._pauses.clear()
        self._pauses[tree] = max(_SECRETS_FRESH_FOR, (time.thread_time() - began) / _SECRETS_SHARE_OF_CPU)
        return details


@lru_cache(maxsize=256)
def _with_details(names: Checkout, details: Checkout) -> Checkout:
    return replace(names, secret_files=details.secret_files, may_have_git_hooks=details.may_have_git_hooks)
