"""Which of the settings' projects hold a folder. Names only: no file is read."""

import glob
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from herd_hooks.rules.settings import ProjectSettings

# A key's folders up to the first with a wildcard. Brackets count as a name's own, since such names are common.
_FIXED_START = re.compile(r"[^*?]*(?=/|\Z)")
_EVERYTHING_BELOW = re.compile(r"/\*\*/?\Z")


@dataclass(frozen=True)
class Project:
    """An entry of `projects`. Its `folder` is the key as a real path; `pattern` is the key as a glob on real paths."""

    key: str
    folder: str
    pattern: str
    settings: ProjectSettings

    @classmethod
    def of(cls, key: str, settings: ProjectSettings, resolve: Callable[[str], str]) -> "Project":
        """`resolve` expands `~` and follows links."""
        text = _EVERYTHING_BELOW.sub("", key.strip()) or "/"  # a project holds all that is below it in any case
        start = found[0] if (found := _FIXED_START.match(text)) else ""
        rest = text[len(start) :].rstrip("/")
        plain = start.partition("[")[0].rpartition("/")[0] if "[" in start else start

        def joined(head: str, escape: Callable[[str], str]) -> str:
            tail = start[len(head) :] + rest
            return posixpath.normpath(escape(resolve(head)).rstrip("/") + tail or "/") if head else tail or "/"

        return cls(key, _composed(joined(start, str)), _composed(joined(plain, glob.escape)), settings)

    def names(self, folder: str) -> bool:
        """Whether the key stands for just this folder."""
        return _composed(folder) == self.folder or glob.escape(_composed(folder)) == self.pattern


@dataclass(frozen=True)
class Membership:
    """A project holds a folder, because its key fits `root`. In a worktree, `twin` is the counterpart of that."""

    project: Project
    root: str
    twin: str


def memberships(projects: Iterable[Project], folder: str, tree: str = "", main: str = "") -> list[Membership]:
    """The nearest project first. `tree` is the working tree that holds the folder, and `main` its main checkout."""
    places = [_ancestors(folder)]
    if tree != main and is_within(folder, tree):
        places.append(_ancestors(main + folder[len(tree) :]))
    ranked = []
    for project in projects:
        for is_main, ancestors in enumerate(places):
            fitting = (at for at, each in enumerate(ancestors) if _fits(project, each))
            if (distance := max(fitting, default=None)) is not None:
                root = ancestors[distance]
                twin = tree + root[len(main) :] if is_within(root, main) else tree
                rank = (distance, not project.names(root), is_main, -len(project.pattern))
                ranked.append((rank, Membership(project, root, twin if is_main else root)))
    return [membership for _, membership in sorted(ranked, key=lambda each: each[0])]


def is_within(path: str, folder: str) -> bool:
    return bool(folder) and f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _fits(project: Project, folder: str) -> bool:
    patterns = {project.pattern, project.pattern.replace("/**/", "/")}  # `**` may stand for no folder at all
    return project.names(folder) or any(fnmatchcase(_composed(folder), pattern) for pattern in patterns)


def _composed(path: str) -> str:
    """macOS may spell an accent in a folder's name otherwise than a keyboard does."""
    return unicodedata.normalize("NFC", path)


def _ancestors(folder: str) -> list[str]:
    """The folder first, and / last. There are none for a folder that is not known."""
    parts = folder.rstrip("/").split("/") if folder.startswith("/") else []
    return ["/".join(parts[:length]) or "/" for length in range(len(parts), 0, -1)]
