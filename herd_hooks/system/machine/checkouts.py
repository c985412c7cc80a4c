"""Which git checkout a folder is in, read from git's own files (gitrepository-layout(5)) without running git."""

import math
import os
import time
from collections.abc import Iterable
from dataclasses import replace

from herd_hooks.engine.facts import Checkout
from herd_hooks.system.machine.cached_reads import CachedReads
from herd_hooks.system.machine.git_hooks import has_git_hooks
from herd_hooks.system.machine.secret_files import find_secret_files
from herd_hooks.text.printable import without_surrogates

_FRESH_FOR = 0.25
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
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


class Checkouts:
    """The checkout of each folder, as it was last read."""

    def __init__(self) -> None:
        self._reads = CachedReads(self._find)
        self._costly: dict[
            str, tuple[Checkout, float]
        ] = {}  # by tree: its secrets and hooks, and when to read them again

    def get(self, folder: str) -> Checkout | None:
        """None if the folder has never answered."""
        return self._reads.get(folder) if folder else Checkout()

    async def update(self, folders: Iterable[str], *, only_unknown: bool) -> None:
        await self._reads.update(filter(None, folders), max_age=math.inf if only_unknown else _FRESH_FOR)

    def _find(self, folder: str) -> Checkout:
        checkout = find_checkout(folder)
        tree = checkout.root or folder
        known, due = self._costly.get(tree, (checkout, 0.0))
        if time.monotonic() >= due:
            began = time.thread_time()
            known = with_secret_files(find_checkout(folder, with_hooks=True), folder)
            pause = max(_SECRETS_FRESH_FOR, (time.thread_time() - began) / _SECRETS_SHARE_OF_CPU)
            if len(self._costly) > _REMEMBERED:
                self._costly.clear()
            self._costly[tree] = (known, time.monotonic() + pause)
        return replace(checkout, secret_files=known.secret_files, may_have_git_hooks=known.may_have_git_hooks)
