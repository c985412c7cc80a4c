"""Which of the project's files a command makes or changes, as far as its words tell."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from herd_hooks.guard.approval import UNKNOWN, Call
from herd_hooks.guard.deny_list import program_name

# These are not on the built-in list, so they matter where the person's own list or rule approves them.
_WRITERS = frozenset({"tee", "touch", "mkdir", "rmdir", "truncate", "unlink", "patch", "dd"})
_TREE_WRITERS = frozenset({"rm", "mv", "chmod", "chown", "restore"})
_COPIERS = frozenset({"cp", "ln", "rsync"})
_IN_PLACE = re.compile(r"--(?:fix|write|in-place|autocorrect)(?:[=-].*)?")
_SHORT_IN_PLACE = re.compile(r"-[a-zA-Z]*i.*")
_OUTPUT_FLAG = re.compile(r"-o|--?(?:out(?:put)?(?:-?(?:[fF]ile|[dD]ir))?|junit-?xml|\w+profile|log-file)")


class Written(NamedTuple):
    files: Sequence[str] = ()
    trees: Sequence[str] = ()
    suffixes: tuple[str, ...] = ()


def written_by(call: Call, given: Sequence[str]) -> Written:
    """Paths are as written. `given` are the names that the command gets at run time."""
    operands = [each for each in (*call.arguments.operands, *given) if UNKNOWN not in each]
    if call.usage.writes == "operands":
        return Written(operands)
    if call.usage.formats:
        # Go's `./...` is a folder, and `cargo fmt -- x` still formats everything.
        trees = [each.removesuffix("...") or "." for each in operands if call.name != "cargo fmt"]
        return Written((), trees or ["."], tuple(call.usage.formats.strip("*").split()))
    if not call.name:
        return _by_unlisted([*call.words, *given])
    outputs = [value for flag, value in call.arguments.flags if call.project_code and _OUTPUT_FLAG.fullmatch(flag)]
    return Written([each for each in outputs if re.fullmatch(r"(?!/dev/)[^=]*[./][^=]*", each)])


def _by_unlisted(words: Sequence[str]) -> Written:
    """Its wrappers are not known, so the program may be any word."""
    for at, name in enumerate(map(program_name, words[:8])):
        rest = words[at + 1 :]
        operands = [each.removeprefix("of=") for each in rest if each[:1] not in ("", "-") and UNKNOWN not in each]
        if name in _WRITERS:
            return Written(operands)
        if name in _TREE_WRITERS or (name in ("sed", "perl") and any(map(_SHORT_IN_PLACE.fullmatch, rest))):
            return Written((), operands)
        if name in _COPIERS and operands:
            into = (f"{operands[-1]}/{each.rstrip('/').rpartition('/')[2]}" for each in operands[:-1])
            return Written([operands[-1], *into])
    if any(map(_IN_PLACE.fullmatch, words)):
        paths = [each for each in words[1:] if re.match(r"(?!-)[^=]*[./]", each)]
        return Written((), paths or ["."])
    return Written()
