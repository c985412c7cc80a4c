"""What the guard answers, and the lists that it judges by."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from herd_hooks.guard.allow_list import AllowList

Verdict = Literal["allow", "ask", "deny"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class LocalList:
    """A project's additions to the allow list. They hold for commands that run within one of `roots`."""

    roots: tuple[str, ...]
    allow: tuple[str, ...]


@dataclass(frozen=True)
class Policy:
    """The built-in allow list and a user's additions to both lists.

    An addition is a command's first words, each a glob: "make deploy", "just *". Deny beats allow.
    Those in `exact` are whole commands. `folder` is where a command starts, and `project` the key that advice names.
    """

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    built_in: AllowList = field(kw_only=True)
    exact: tuple[str, ...] = ()
    local: tuple[LocalList, ...] = ()
    folder: str = ""
    home: str = "~"
    project: str = ""
    project_roots: tuple[str, ...] = ()

    def allowed_in(self, folders: Sequence[str]) -> tuple[str, ...]:
        """The additions for a command that, after a `cd`, may run in any of these folders."""
        holding = (each for each in self.local if self.are_within(folders, each.roots))
        return (*self.allow, *(entry for each in holding for entry in each.allow))

    def are_within(self, folders: Sequence[str], roots: Sequence[str]) -> bool:
        """`folders` are as `cd` takes them."""
        expanded = (self.home + each[1:] if each.partition("/")[0] == "~" else each for each in folders)
        paths = (posixpath.normpath(posixpath.join("" if each[:1] == "~" else self.folder, each)) for each in expanded)
        return all(f"{path}/".startswith(tuple(f"{root.rstrip('/')}/" for root in roots)) for path in paths)


def quoted(text: str) -> str:
    """A piece of a command, fit to stand in a reason."""
    return repr(text[:60])
