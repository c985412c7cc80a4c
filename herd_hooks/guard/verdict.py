"""What the guard answers, and the lists that it judges by."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from herd_hooks.guard.allow_list import AllowList

Verdict = Literal["allow", "ask", "deny"]


@dataclass(frozen=True)
class Judgement:
    """A verdict and its reason. The other fields describe an allowed command line.

    A command that the person's own lists hold counts in `own_list`, and not as running project code or hooks.
    """

    verdict: Verdict
    reason: str
    runs_project_code: bool = False
    runs_git_hooks: bool = False  # if the repository has any
    own_list: Literal["none", "some", "all"] = "none"  # how many of its commands `allow` or `allow_exact` holds

    def as_json(self) -> dict[str, str]:
        return {"verdict": self.verdict, "reason": self.reason}


@dataclass(frozen=True)
class SimpleCommand:
    """One command of a command line, in one folder where it may run. All paths are absolute."""

    forms: tuple[tuple[str, ...], ...]  # its words as written, and after each wrapper
    folder: str
    reads: tuple[str, ...] = ()  # each argument that may be a file; some are globs
    trees: tuple[str, ...] = ()  # the folders that it reads to any depth
    writes: tuple[str, ...] = ()  # the files that it makes or changes; some are globs
    rewrites: tuple[str, ...] = ()  # the files or folders in which it may change anything, as a formatter does
    suffixes: tuple[str, ...] = ()  # of the files that it rewrites, if they are known
    other_spellings: tuple[tuple[str, ...], ...] = ()  # such as `make test` for `gmake -j4 test`
    code: tuple[str, ...] = ()  # the files or folders whose code it is told to run; some are globs


@dataclass(frozen=True, slots=True)
class SecretFile:
    """A file on disk whose name says that it holds secrets."""

    path: str
    is_ignored: bool = False  # by git, and so by rg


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
    deny_in: Callable[[str], tuple[str, ...]] | None = None  # the `deny` of the projects that hold an absolute path
    secret_files: tuple[SecretFile, ...] = ()  # those in the project
    allows_safe_writes: bool = False  # writes that stay in the project and lose nothing, such as `git commit`

    @property
    def allow_list(self) -> AllowList:
        return self.built_in.with_writes if self.allows_safe_writes else self.built_in

    def absolute(self, path: str) -> str:
        """Resolve a path as `cd` would. It stays relative if the starting folder is not known."""
        expanded = self.home + path[1:] if path.partition("/")[0] == "~" else path
        return posixpath.normpath(posixpath.join("" if expanded[:1] == "~" else self.folder, expanded))

    def is_in_project(self, path: str) -> bool:
        """Outside any project, the starting folder stands in for one."""
        if roots := self.project_roots or ((self.folder,) if self.folder.strip("/") else ()):
            return self.are_within([path], roots)
        return not path.startswith(("/", "~")) and posixpath.normpath(path).partition("/")[0] != ".."

    def denied_in(self, folder: str) -> tuple[str, ...]:
        """The additions to the deny list for a command that runs in a folder."""
        return (*self.deny, *self.deny_in(self.absolute(folder))) if folder and self.deny_in else self.deny

    def allowed_in(self, folders: Sequence[str]) -> tuple[str, ...]:
        """The additions for a command that, after a `cd`, may run in any of these folders."""
        holding = (each for each in self.local if self.are_within(folders, each.roots))
        return (*self.allow, *(entry for each in holding for entry in each.allow))

    def are_within(self, folders: Sequence[str], roots: Sequence[str]) -> bool:
        """`folders` are as `cd` takes them."""
        paths = map(self.absolute, folders)
        return all(f"{path}/".startswith(tuple(f"{root.rstrip('/')}/" for root in roots)) for path in paths)


def quoted(text: str) -> str:
    """A piece of a command, fit to stand in a reason."""
    return repr(text[:60])
