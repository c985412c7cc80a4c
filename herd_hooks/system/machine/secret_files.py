"""Find the files of a project whose names say that they hold secrets, so that the guard knows what a search reads."""

import os
from collections import deque
from fnmatch import fnmatchcase
from itertools import islice

from herd_hooks.guard.paths import is_home_or_root, is_secret
from herd_hooks.guard.verdict import SecretFile
from herd_hooks.system.machine.reads import read_start
from herd_hooks.text.printable import without_surrogates

_MOST_ENTRIES = 20_000
_MOST_FOUND = 200
_LONGEST_IGNORE_FILE = 32_000
# What tools install or generate is large, and holds none of the person's secrets.
_SKIPPED = frozenset({".git", ".hg", "node_modules", "site-packages", "__pycache__", ".mypy_cache", ".tox", "target"})

_Ignores = tuple[tuple[str, str], ...]  # each line of a .gitignore, after that file's folder


def find_secret_files(root: str) -> tuple[SecretFile, ...]:
    """List them from the top down, as far as a bound. Only names and .gitignore files are read."""
    found: list[SecretFile] = []
    pending: deque[tuple[str, _Ignores]] = deque([] if is_home_or_root(root) else [(root, ())])
    budget = _MOST_ENTRIES
    while pending and budget > 0:
        folder, ignores = pending.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = list(islice(listing, budget))
        except OSError:
            continue  # a search cannot read it either
        budget -= len(entries)
        if any(entry.name == ".gitignore" for entry in entries):
            ignores += _read_ignores(folder)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending += [] if entry.name in _SKIPPED else [(entry.path, ignores)]
            elif is_secret(entry.path[len(root) :]):
                found.append(SecretFile(without_surrogates(entry.path), _is_ignored(entry.path, ignores)))
    return tuple(sorted(found[:_MOST_FOUND], key=lambda each: each.path))


def _read_ignores(folder: str) -> _Ignores:
    try:
        text = os.fsdecode(read_start(f"{folder}/.gitignore", _LONGEST_IGNORE_FILE))
    except OSError:
        return ()
    return tuple((folder, line.strip()) for line in text.splitlines())


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    """The last pattern that fits the file or a folder above it decides, as in gitignore(5)."""
    for folder, line in reversed(ignores):
        names = path[len(folder) + 1 :].split("/")
        pattern = line.removeprefix("!").removeprefix("**/").rstrip("/")
        parts = pattern.lstrip("/").split("/")
        starts = range(1 if "/" in pattern else len(names))
        if any(len(names) >= at + len(parts) and all(map(fnmatchcase, names[at:], parts)) for at in starts):
            return not line.startswith("!")
    return False
