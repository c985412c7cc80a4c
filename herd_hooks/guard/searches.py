"""Whether a search, a comparison or a glob would read one of the secret files that the project is known to hold."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from herd_hooks.guard.approval import UNKNOWN, Call
from herd_hooks.guard.exposure import prints_any_line, prints_no_lines
from herd_hooks.guard.feeding import ANY_FILE
from herd_hooks.guard.files import SEARCHERS, is_recursive, named_files, split_search
from herd_hooks.guard.paths import normalise
from herd_hooks.guard.verdict import Policy, SecretFile, quoted

# No word matches a line of these, and test keys are common.
_KEY_FILE = re.compile(r"\.(?:pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk)$|/id_\w+(?:\.pub)?$")
_NOT_A_PERSONS = re.compile(r"/(?:usr|opt|nix/store|var/log)/.*|.*/(?:site-packages|node_modules|pkg/mod|registry)\b.*")


def searched_folders(call: Call) -> list[str]:
    """The paths that the command reads to any depth."""
    words = call.words
    if call.name == "git grep":
        return split_search(words[1:])[1] or ["."]
    if words[0] in SEARCHERS and is_recursive(words):
        return split_search(words)[1] or ["."]
    if (words[0] in ("diff", "colordiff") and is_recursive(words)) or call.arguments.has("--no-index"):
        return list(call.arguments.operands)
    return []


def why_reads_secret_file(call: Call, given: Sequence[str], policy: Policy, folder: str) -> str | None:
    """`given` are globs for the files that the command gets from find, xargs or a loop."""
    if call.usage.shows != "content" or call.project_code or call.words[0] == "git" or prints_no_lines(call):
        return None

    def absolute(paths: Sequence[str]) -> list[str]:
        return [policy.absolute(normalise(path, folder)) for path in paths if UNKNOWN not in path]

    trees, fed = absolute(searched_folders(call)), absolute(given)
    globs = absolute([path for path in named_files(call.words) if "*" in path and path not in _filters(call)])
    for secret in policy.secret_files:
        if _KEY_FILE.search(secret.path) and not prints_any_line(call):
            continue
        is_named = any(_shell_selects(glob, secret.path) for glob in globs)
        is_fed = any(_finder_selects(glob, secret.path) for glob in fed)
        if is_named or is_fed or any(_search_reaches(call, tree, secret) for tree in trees):
            name = quoted(posixpath.relpath(secret.path, policy.folder or "/"))
            return f"{call.words[0]} would read {name}, which may hold secrets; name the folders or the kinds of file"
    # Nothing is known of the files in other folders.
    unknown = [tree for tree in trees if not (policy.is_in_project(tree) or _NOT_A_PERSONS.fullmatch(tree))]
    for tree in unknown:
        is_file = re.search(r"\w\.\w{1,5}$", tree)
        if not is_file and _search_reaches(call, tree, SecretFile(f"{tree}/.env", is_ignored=True)):
            return f"{call.words[0]} would read any .env file in {quoted(tree)}, outside the project"
    return None


def _shell_selects(glob: str, path: str) -> bool:
    patterns, names = glob.split("/"), path.split("/")
    return len(patterns) == len(names) and all(
        fnmatchcase(name, pattern) and (pattern[:1] == "." or name[:1] != ".")
        for pattern, name in zip(patterns, names, strict=True)
    )


def _finder_selects(glob: str, path: str) -> bool:
    """find and its like go to any depth."""
    root, _, name = glob.rpartition("/")
    return fnmatchcase(path, f"{root}/*") and (name == ANY_FILE or fnmatchcase(posixpath.basename(path), name))


def _filters(call: Call) -> list[str]:
    return split_search(call.words)[2] if call.words[0] in SEARCHERS else []


def _search_reaches(call: Call, tree: str, secret: SecretFile) -> bool:
    parts, depth = secret.path.split("/"), len(tree.rstrip("/").split("/"))
    if not _shell_selects(tree, "/".join(parts[:depth])) and parts[:depth] != tree.split("/"):
        return False
    below, arguments = parts[depth:], call.arguments
    if not below:
        return True
    if call.words[0] == "rg":
        return _rg_reads(call, below, secret)
    if call.words[0] == "ag" and (secret.is_ignored or any(name[:1] == "." for name in below)):
        return False
    skipped_folders = [each.rstrip("/") for each in arguments.values("--exclude-dir")]
    skipped_files = arguments.values("--exclude", *(["-x"] if call.words[0] not in SEARCHERS else []))
    if _any_fits(below[:-1], skipped_folders) or _any_fits(below[-1:], skipped_files):
        return False
    return not _filters(call) or _any_fits(below[-1:], _filters(call))


def _rg_reads(call: Call, below: Sequence[str], secret: SecretFile) -> bool:
    """A file that fits a `--glob` is read even if it is hidden or ignored."""
    arguments = call.arguments
    globs = arguments.values("-g", "--glob", "--iglob")
    if wanted := [each.rpartition("/")[2] for each in globs if each[:1] != "!"]:
        return _any_fits(below[-1:], wanted)
    if _any_fits(below, [each[1:].removeprefix("**/").removesuffix("/**").rstrip("/") for each in globs]):
        return False
    # The types `sh`, `json` and `yaml` take in secret files.
    types = arguments.values("-t", "--type")
    if types and not {"all", "sh", "config", "tf", "json", "yaml", "toml", "xml", "txt", "csv"} & set(types):
        return False
    level = len(arguments.values("-u", "--unrestricted"))
    reads_ignored = level > 0 or any(flag.startswith("--no-ignore") for flag, _ in arguments.flags)
    reads_hidden = level > 1 or arguments.has("--hidden", "-.") or bool(types)
    return (reads_ignored or not secret.is_ignored) and (reads_hidden or all(name[:1] != "." for name in below))


def _any_fits(names: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
