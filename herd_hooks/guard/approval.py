"""Check one plain command against the allow list."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from herd_hooks.guard.allow_list import TASK, USAGES, Usage
from herd_hooks.guard.files import SEARCHERS, named_files, split_search
from herd_hooks.guard.paths import glob_may_match_secret, is_broad, is_private, is_secret, normalise
from herd_hooks.guard.scanner import Command

_HARMLESS_VARIABLE = re.compile(
    r"(?:CI|NODE_ENV|RAILS_ENV|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG|LANG|LC_ALL|TZ|CGO_ENABLED|DEBUG"
    r"|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.,:/-]*|PYTHONPATH=(?:\.|src)|(?:GIT_)?PAGER=cat"
)
_LOCAL_TOOL = re.compile(r"(?:\./)?(?:\.?venv/bin|node_modules/\.bin)/([\w.-]+)")
_RUNNERS = (("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"), ("bundle", "exec"), ("pnpm", "exec"))
# npx downloads what is not installed, so it only runs names that are the tool's own package.
_NPX_TOOLS = ("jest", "vitest", "mocha", "eslint", "prettier", "tsc", "playwright", "stylelint", "vite", "next")
_PYTHON_TOOLS = ("pytest", "mypy", "ruff", "black", "isort", "flake8", "pylint", "pyflakes", "pip", "tox", "coverage")
_ADDRESS = r"(?:\d+|\$|/[^/\\\n]*/)"
_SED_STEP = rf"(?:{_ADDRESS}(?:,(?:{_ADDRESS}|\+\d+))?)?(?:[pdq=]|s/[^/\\\n]*/[^/\\\n]*/[gip]*)"
_SED_SCRIPT = re.compile(rf"{_SED_STEP}(?:; ?{_SED_STEP})*;?")
_NAMES_ONLY = ("ls", "find", "fd", "tree", "wc", "du", "stat", "file", "echo", "cd")
_HUNTS_SECRETS = re.compile(r"(?i)secret|token|passw|key|credential|_url|sk-|akia")
_LONGEST_PREFIX = max(map(len, USAGES))


def why_not_listed(words: Sequence[str]) -> str | None:
    words = _unwrap(words)
    for length in range(min(len(words), _LONGEST_PREFIX), 0, -1):
        prefix = tuple(words[:length])
        as_task = (*prefix[:-1], "<task>") if TASK.fullmatch(prefix[-1]) else prefix
        if "<task>" not in prefix and (usage := USAGES.get(prefix) or USAGES.get(as_task)):
            return _why_not_usage(" ".join(prefix), usage, words[length:])
    return f"{_brief(' '.join(words[:2]))} is not on the allow list"


def why_secrets_in_reach(command: Command, folder: str) -> str | None:
    """Why a command that is otherwise harmless might show a secret."""
    words = _unwrap(command.words) or command.words
    inputs = [target for _, target in command.redirects]
    for path in [*named_files(words), *inputs]:
        resolved = normalise(path, folder)
        shows_content = words[0] not in _NAMES_ONLY
        if is_secret(resolved) or (shows_content and is_private(resolved)):
            return f"{_brief(path)} may hold secrets"
        # git expands a quoted glob itself.
        expanded = path in command.globs or (words[0] == "git" and path.startswith(".") and "*" in path)
        if shows_content and expanded and glob_may_match_secret(resolved):
            return f"{_brief(path)} could match a file of secrets"
    if words[0] == "cd" and command.globs:
        return "the folder is not known"
    if words[0] in SEARCHERS:
        return _why_search_reaches_secrets(words, folder)
    if words[0] == "diff" and any(is_broad(normalise(path, folder)) for path in words[1:] if path[:1] != "-"):
        return "the comparison takes in folders that hold secrets"
    return None


def _why_search_reaches_secrets(words: Sequence[str], folder: str) -> str | None:
    is_grep = words[0].endswith("grep")
    if is_grep and not any(re.match(r"-[a-zA-Z]*[rR]|--recursive", word) for word in words):
        return None
    patterns, paths, filters = split_search(words[1:])
    roots = [normalise(path, folder) for path in paths or ["."]]
    if any(map(is_broad, roots)):
        return "the search takes in folders that hold secrets"
    if any(fnmatchcase(".env", name.rpartition("/")[2]) for name in filters):
        return "the search's filter could match a file of secrets"
    # A project's top folder is where .env lives, and grep, unlike rg, reads hidden files.
    at_top = not paths or any(normalise(path) == "." or path.startswith(("/", "~")) for path in paths)
    inverted = any(re.match(r"-[a-zA-Z]*v|--invert", word) for word in words)
    revealing = inverted or any(_HUNTS_SECRETS.search(text) or not re.search(r"\w\w", text) for text in patterns)
    if is_grep and at_top and revealing and not filters:
        return "the search could print lines of a .env file"
    return None


def _unwrap(words: Sequence[str]) -> list[str]:
    """The command without the wrappers and settings that change nothing about what it may do."""
    rest = list(words)
    while rest:
        first, second = rest[0], "".join(rest[1:2])
        if local := _LOCAL_TOOL.fullmatch(first):
            rest[0] = local[1]
        elif family := re.fullmatch(r"(python|pip)3[\d.]*", first):
            rest[0] = family[1]
        elif second and (
            _HARMLESS_VARIABLE.fullmatch(first)
            or first in ("time", "env", "nice")
            or (first in ("npx", "yarn", "pnpm") and second in _NPX_TOOLS)
        ):
            del rest[0]
        elif len(rest) > 2 and (
            (first, second) in _RUNNERS
            or (first == "timeout" and re.fullmatch(r"\d+[smh]?", second))
            or ((first, second) == ("python", "-m") and rest[2] in _PYTHON_TOOLS)
        ):
            del rest[:2]
        elif (first, second) == ("git", "--no-pager"):
            del rest[1]
        elif (first, second) == ("git", "-C") and len(rest) > 3 and not is_secret(rest[2]):
            del rest[1:3]
        else:
            break
    return rest


def _why_not_usage(name: str, usage: Usage, arguments: Sequence[str]) -> str | None:
    operands, flags = [], []
    words = iter(arguments)
    for word in words:
        if word == "-" or not word.startswith("-"):
            operands.append(word)
        elif word != "--":  # what follows is still checked, as npm and cargo hand it on as flags
            takes_next = _takes_next_word(word, usage)
            # A flag in a value's place would be taken as a flag by a tool whose option has no value after all.
            if takes_next is None or (takes_next and re.match(r"--?[a-zA-Z]", next(words, ""))):
                return f"{name} with {_brief(word)} is not on the allow list"
            flags.append(word)
    if usage.requires and not set(flags) & set(usage.requires):
        return f"{name} is on the allow list only with {usage.requires[0]}"
    if name in ("just", "task") and not operands:
        return f"{name} without a recipe is not on the allow list"
    if name == "sed" and not (operands and _SED_SCRIPT.fullmatch(operands[0])):
        return "sed is on the allow list only with a script that prints"
    for index, operand in enumerate(operands):
        if not usage.operand.fullmatch(operand) or index == usage.max_operands:
            return f"{name} with {_brief(operand)} is not on the allow list"
    return None


def _takes_next_word(word: str, usage: Usage) -> bool | None:
    """Whether the flag's value is the next word; None if the flag is not allowed."""
    flag, equals, _ = word.partition("=")
    if _listed(flag, usage.options):
        return not equals
    if _listed(flag, usage.switches) or _listed(word, usage.switches):
        return False
    if word.startswith("--"):
        return None
    for position, letter in enumerate(word[1:], start=2):
        if _listed(f"-{letter}", usage.options):
            return position == len(word)
        if not _listed(f"-{letter}", usage.switches):
            return None
    return False


def _listed(flag: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(flag, pattern) for pattern in patterns)


def _brief(text: str) -> str:
    return repr(text[:60])
