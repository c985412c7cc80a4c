"""Whether a command that is otherwise harmless might show a secret."""

import re
from fnmatch import fnmatchcase

from herd_hooks.guard.approval import Call
from herd_hooks.guard.files import SEARCHERS, is_recursive, named_files, split_search
from herd_hooks.guard.paths import glob_may_match_secret, is_broad, is_private, is_secret, normalise
from herd_hooks.guard.scanner import Command
from herd_hooks.guard.verdict import quoted

_HUNTS_SECRETS = re.compile(r"(?i)secret|token|passw|key|credential|_url|sk-|akia")
_OWN_INPUT = re.compile(r"/dev/(?:stdin|fd/.*)|/proc/.*/fd/.*")
_NO_LINES = ("-l", "-c", "-q", "--files", "--files-with-matches", "--files-without-match", "--count", "--quiet")


def why_secrets_in_reach(call: Call, command: Command, folder: str) -> str | None:
    words = call.words
    # wc and du quote the lines of a `--files0-from` file in their errors.
    shows_content = call.usage.shows == "content" or (words[0] in ("wc", "du") and " --f" in " ".join(words))
    shows_content &= call.name != "openssl x509"  # even of a file that holds a key too
    inputs = [target for _, target in command.redirects]
    for path in [*named_files(words), *call.wrapper_values, *inputs]:
        resolved = normalise(path, folder)
        is_read = shows_content or path in inputs
        # That a project has a `.env` is no secret.
        if (is_read or is_broad(resolved)) and is_secret(resolved):
            return f"{quoted(path)} may hold secrets"
        if is_read and is_private(resolved):
            return f"{quoted(path)} may hold secrets"
        # A test runner would run what is piped into it.
        if _OWN_INPUT.fullmatch(resolved) and not call.usage.takes_anything:
            return f"what {quoted(path)} holds is not known"
        # git expands a quoted glob itself.
        expanded = path in command.globs or (words[0] == "git" and path.startswith(".") and "*" in path)
        if is_read and expanded and glob_may_match_secret(resolved) and not _is_plain_search(call, resolved):
            return f"{quoted(path)} could match a file of secrets"
    if words[0] in ("cd", "pushd") and command.globs:
        return "the folder is not known"
    if words[0] in SEARCHERS:
        return _why_search_reaches_secrets(call, folder)
    if words[0] in ("diff", "colordiff") or call.arguments.has("--no-index"):
        compared = call.arguments.operands if call.name in ("diff", "colordiff") else words[1:]  # not `-x .git`
        folders = [normalise(path, folder) for path in [*compared, *call.wrapper_values] if path[:1] != "-"]
        if any(is_broad(path) for path in folders if path != "/dev/null"):
            return "the comparison takes in folders that hold secrets"
    return None


def prints_no_lines(call: Call) -> bool:
    """Whether a search or a comparison prints only names or counts."""
    if call.words[0] in SEARCHERS:
        return call.arguments.has(*_NO_LINES)
    return call.words[0] in ("diff", "colordiff") and call.arguments.has("-q", "--brief")


def prints_any_line(call: Call) -> bool:
    """Whether the command would show what is in a file of secrets, if it were given one."""
    if call.words[0] not in SEARCHERS:
        return call.usage.shows == "content"
    if prints_no_lines(call):
        return False
    patterns = split_search(call.words)[0]
    inverted = any(re.match(r"-[a-zA-Z]*v|--invert|--passthru", word) for word in call.words)
    return inverted or any(_HUNTS_SECRETS.search(text) or not _has_a_word(text) for text in patterns)


def _is_plain_search(call: Call, glob: str) -> bool:
    """Whether the command shows no more of these files than a search of the whole project would."""
    is_aimed = is_broad(glob.rpartition("/")[0]) or re.search(r"(?:^|/)\.", glob)
    return call.words[0] in SEARCHERS and not is_aimed and not prints_any_line(call)


def _has_a_word(pattern: str) -> bool:
    return bool(re.search(r"\w\w", re.sub(r"\[[^\]]*\]|\\\w", " ", pattern)))


def _why_search_reaches_secrets(call: Call, folder: str) -> str | None:
    words = call.words
    is_grep = words[0].endswith("grep")
    if not is_recursive(words):
        return None
    _, paths, filters = split_search(words)
    roots = [normalise(path, folder) for path in paths or ["."]]
    if any(map(is_broad, roots)):
        return "the search takes in folders that hold secrets"
    if any(fnmatchcase(".env", name.rpartition("/")[2]) for name in filters):
        return "the search's filter could match a file of secrets"
    # A project's top folder is where .env lives, and rg reads hidden files only when told to.
    at_top = not paths or any(normalise(path) == "." or path.startswith(("/", "~")) for path in paths)
    reads_hidden = is_grep or words[0] == "ack" or call.arguments.has("--hidden", "-.", "-u", "--unrestricted")
    if reads_hidden and at_top and not filters and prints_any_line(call):
        return "the search could print lines of a .env file"
    return None
