"""Check what xargs, `find -exec` and `fd -x` hand to a command, which its own words do not show."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from herd_hooks.guard.approval import UNKNOWN, Call
from herd_hooks.guard.exposure import prints_any_line
from herd_hooks.guard.files import SEARCHERS, split_search
from herd_hooks.guard.paths import glob_may_match_secret, is_broad, is_secret, normalise

ANY_FILE = ".*"
_LISTS_MATCHES = ("-l", "--files", "--files-with-matches", "--files-without-match")
_GIT_NAMES = ("-z", "-c", "-m", "--cached", "--staged", "--modified", "--name-only", "--diff-filter", "--relative")
_ACTIONS = frozenset({"-print", "-print0"})
_PLAIN_FILTER = frozenset({"-v", "-E", "-F", "-i", "-z", "-w"})
# Commits, containers, packages and runs, whose names are neither flags nor files.
_PRINTS_IDS = re.compile(
    r"git (?:log --(?:format|pretty=format)[=:]%[hH]|rev-list|merge-base)(?: (?:-n? ?\d+|--reverse|\w[\w./~^-]*))*"
    r"|docker (?:compose )?(?:ps|images)(?: -[al])? -[al]?q[al]?(?:f \S+)?(?: (?:-f|--filter) \S+| \w[\w-]*)*"
    r"|go list(?: \./[\w./-]*)+"
    r"|gh (?:run|pr|issue) list(?: [\w=./-]+)* --json \w+ (?:-q|--jq) \.\[0?\]\.(?:databaseId|number)"
)


def fed_names(call: Call, pipeline: Sequence[Call] | None) -> list[str] | None:
    """Globs that cover what `call` hands to its commands, or None. `pipeline` leads to it, and is None if not known."""
    if call.name == "xargs" and call.arguments.has("-a", "--arg-file"):
        return None
    return _listed_by(call) if call.usage.runs == "matches" else listed_by_pipeline(pipeline)


def why_not_fed(call: Call, globs: Sequence[str] | None, folder: str) -> str | None:
    """Why a command that `call` runs may get harmful arguments."""
    for inner in call.runs:
        if globs is None:
            if inner.usage.takes_anything and inner.usage.shows == "names":
                continue
            return f"{inner.words[0]} gets arguments that are not known; pipe them from find, fd, grep -l or git"
        if reason := why_given_secrets(inner, globs, folder):
            return reason
    return None


def why_given_secrets(call: Call, globs: Sequence[str], folder: str) -> str | None:
    if call.usage.shows != "content":
        return None
    for glob in (normalise(each, folder) for each in globs):
        root, _, name = (glob if "/" in glob else f"./{glob}").rpartition("/")
        aims_at_secrets = is_broad(root) or is_secret(root) or is_secret(glob)
        if aims_at_secrets or (_may_match_secret(name) and prints_any_line(call)):
            return f"{call.words[0]} could be given a file of secrets"
    return None


def _may_match_secret(name: str) -> bool:
    # Unlike a shell, these programs let `*` match a leading dot.
    return glob_may_match_secret(name) or fnmatchcase(".env", name) or fnmatchcase(".env.local", name)


def listed_by_pipeline(pipeline: Sequence[Call] | None) -> list[str] | None:
    """Globs that cover the files whose names it prints, or None if it may print something else."""
    if pipeline is None:
        return None
    if not pipeline:
        return []
    source, *filters = pipeline
    return _listed_by(source) if not source.runs and all(map(_only_selects_lines, filters)) else None


def _only_selects_lines(call: Call) -> bool:
    flags, operands = {flag for flag, _ in call.arguments.flags}, call.arguments.operands
    if call.name == "grep":
        return len(operands) == 1 and flags <= _PLAIN_FILTER
    return call.name in ("head", "tail", "sort", "uniq") and "-c" not in flags and all(map(str.isdigit, operands))


def _listed_by(call: Call) -> list[str] | None:
    arguments, names = call.arguments, []
    if any(UNKNOWN in word for word in call.words):
        return None
    if _PRINTS_IDS.fullmatch(" ".join(call.words)):
        return []
    if call.name == "find" and not arguments.has("-printf", "-ls"):
        roots, names = [word for word in arguments.operands if word not in ("(", ")", "!")], _names_found(call)
    elif call.name == "fd" and not arguments.has("--format", "-C", "--base-directory", "-l", "--list-details"):
        roots = [*arguments.operands[1:], *arguments.values("--search-path")]
        names = [f"*.{extension}" for extension in arguments.values("-e", "--extension")]
    elif call.name in SEARCHERS and arguments.has(*_LISTS_MATCHES):
        _, roots, names = split_search(call.words)
    elif call.name == "ls" and all(flag == "-1" for flag, _ in arguments.flags):
        return [each if "*" in each else f"{each}/{ANY_FILE}" for each in arguments.operands or ["."]]
    elif call.name == "git grep" and arguments.has(*_LISTS_MATCHES):
        roots = []
    elif call.name == "git ls-files" or (call.name == "git diff" and arguments.has("--name-only")):
        # What git tracks, `git show` may show too.
        only_names = all(flag in _GIT_NAMES for flag, _ in arguments.flags)
        return [f"./{each}" for each in arguments.operands] if only_names else None
    else:
        return None
    return [f"{root}/{name}" for root in roots or ["."] for name in names or [ANY_FILE]]


def _names_found(call: Call) -> list[str]:
    """The `-name` patterns, if every file that is found must match one of them."""
    names: list[str] = []
    branches = " ".join(word.replace(" ", "_") for word in call.words).replace(" -or ", " -o ").split(" -o ")
    for branch in branches:
        words = branch.split()
        # With no action anywhere, find prints what it prunes too.
        if words[-1:] == ["-prune"] and _ACTIONS.isdisjoint(words) and not _ACTIONS.isdisjoint(call.words):
            continue
        if any(first in ("!", "-not") and second == "(" for first, second in pairwise(words)):
            return []
        triples = zip(["", *words], words, words[1:], strict=False)
        wanted = [name for before, flag, name in triples if flag in ("-name", "-iname") and before not in ("!", "-not")]
        # An action before the test is done on every file.
        if not wanted or "," in words or not _ACTIONS.isdisjoint(words[: words.index(wanted[0])]):
            return []
        names += [name.lower() for name in wanted]
    return names
