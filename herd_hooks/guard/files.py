"""Which files a command's words name, and whether they are secrets."""

import re
from collections.abc import Sequence

from herd_hooks.guard.deny_list import git_subcommand, program_name
from herd_hooks.guard.paths import normalise

SEARCHERS = frozenset({"grep", "egrep", "fgrep", "rg", "ag", "ack"})
_TEXT_FLAGS = re.compile(
    r"-[abchiln-suvwxzEFHILNPRSU]*[ABCm]|--(?:max-(?:count|depth|columns|filesize)|(?:after-|before-)?context|type|type-not"
    r"|exclude|exclude-dir|sortr?|replace|binary-files|encoding|threads)"
)
_RG_TEXT_FLAGS = re.compile(r"-[a-cfhiln-qsuw-zFHINPSU]*[tTMrdj]|--color")  # switches in grep
_FILE_FLAGS = ("-g", "--glob", "--iglob", "--include")
# For each program that takes a script: the words that may come before it, and how many values follow each.
_SKIPPED_BEFORE_SCRIPT: dict[str, dict[str, int]] = {
    "jq": {"--arg": 2, "--argjson": 2, "--indent": 1, "-e": 0, "-re": 0},
    "yq": {"e": 0, "eval": 0, "-o": 1, "-p": 1, "-I": 1, "-e": 0},
    "awk": {"-F": 1, "-v": 1},
}
_FOLDER_FLAG = re.compile(r"(-C|--(?:git-dir|work-tree|prefix|cwd|dir|(?:project-)?directory|chdir)|-chdir)(?:=(.*))?")
# A folder of source code, though a file of this name holds secrets.
_PACKAGE = re.compile(r"(?:\./)?(?:\w[\w-]*/)+credentials/?")
_GIT_TEXT = re.compile(r"-[mSG]|--(?:grep|author|message|format|pretty)")


def split_search(command: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The patterns, paths and file filters of a grep-like command."""
    patterns: list[str] = []
    operands: list[str] = []
    filters: list[str] = []
    words = iter(command[1:])
    for word in words:
        flag, equals, value = word.partition("=")
        if word == "--":
            operands += words
        elif not word.startswith("-"):
            operands.append(word)
        elif flag in _FILE_FLAGS:
            filters.append(value if equals else next(words, ""))
        elif flag == "--regexp":
            patterns.append(value if equals else next(words, ""))
        elif _TEXT_FLAGS.fullmatch(word) or (program_name(command[0]) == "rg" and _RG_TEXT_FLAGS.fullmatch(word)):
            next(words, "")
        elif attached := re.fullmatch(r"-[^-egtT]*([eg])(.*)", word, re.DOTALL):
            (patterns if attached[1] == "e" else filters).append(attached[2] or next(words, ""))
        elif word == "--files":
            patterns.append(word)
    if not patterns:
        patterns, operands = operands[:1], operands[1:]
    return patterns, operands, [name for name in filters if not name.startswith("!")]


def is_recursive(words: Sequence[str]) -> bool:
    """Whether a search or a comparison goes into folders."""
    if program_name(words[0]) in ("rg", "ag", "ack"):
        return True
    return any(re.match(r"-[a-zA-Z0-9]*[rR]|--(?:dereference-)?recursive", word) for word in words[1:])


def named_files(words: Sequence[str]) -> list[str]:
    """Every argument that may be a path; search patterns, messages and printed text are left out."""
    name, arguments = program_name(words[0]), words[1:]
    if name == "git" and tuple(git_subcommand(arguments)[:1]) == ("grep",):
        name, arguments = "grep", git_subcommand(arguments)[1:]
    if name in ("echo", "printf"):
        return []
    if name in SEARCHERS:
        _, paths, filters = split_search([name, *arguments])
        return [path for path in paths if not (is_recursive(words) and _PACKAGE.fullmatch(path))] + filters
    if name in ("go", "pytest"):
        arguments = [word for word in arguments if not _PACKAGE.fullmatch(word)]
    if name in _SKIPPED_BEFORE_SCRIPT:
        arguments = _without_script(name, arguments)
    files: list[str] = []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        if name == "git" and (_GIT_TEXT.fullmatch(previous) or _GIT_TEXT.match(word)):
            continue
        # `--file=.env`, `HEAD:.env` and `@.env` all name a file.
        tail = re.split(r"[=:@]", word)[-1]
        files += [word] if tail in (word, "") else [word, tail]
    return files


def _without_script(name: str, arguments: Sequence[str]) -> Sequence[str]:
    """A filter such as `.api.key` looks like the name of a secret."""
    skipped, index = _SKIPPED_BEFORE_SCRIPT[name], 0
    while index < len(arguments) and (arguments[index].startswith("-") or arguments[index] in skipped):
        if re.match(r"-[a-zA-Z]*[ef]$|--.*(?:file|expression)", arguments[index]) and arguments[index] not in skipped:
            return arguments
        index += 1 + skipped.get(arguments[index], 0)
    is_only_operand = name == "yq" and index == len(arguments) - 1  # which yq reads as a file, if there is one
    return arguments if is_only_operand else arguments[index + 1 :]


def without_folder_flags(words: Sequence[str], folder: str) -> tuple[list[str], list[str]]:
    """The words without flags such as `-C web`, and the folders that those flags name."""
    kept, folders, rest = list(words[:1]), [folder], iter(words[1:])
    for word in rest:
        if program_name(words[0]) == "git" and git_subcommand(kept[1:]):
            kept.append(word)  # `git log -C` finds copies
        elif (flag := _FOLDER_FLAG.fullmatch(word)) and program_name(words[0]) not in SEARCHERS:
            folders.append(normalise(flag[2] or next(rest, ""), folders[-1])[-300:])
        else:
            kept.append(word)
    return kept, folders[1:]


def folders_entered(words: Sequence[str], folder: str) -> list[str]:
    """The folders that `env -C` or git's variables send a command to."""
    found = [word.partition("=")[2] for word in words if word.startswith(("GIT_DIR=", "GIT_WORK_TREE="))]
    moved = without_folder_flags(words, folder)[1] if words and program_name(words[0]) == "env" else []
    return [*(normalise(each, folder)[-300:] for each in found[:2]), *moved[:2]]


def folder_after(words: Sequence[str], folder: str) -> str:
    """The working folder after a command, relative to the one that the script started in."""
    if not words or words[0] not in ("cd", "pushd"):
        return folder
    # The bound keeps a long chain of `cd` cheap; the end of a path is what gets matched.
    return normalise(words[-1] if len(words) > 1 else "~", folder)[-300:]
