"""Which program a command line runs, looking through its interpreter."""

import re
from collections.abc import Sequence

_INTERPRETER = re.compile(r"(?:node(?:js)?|bun|deno|python|pypy|(?:ba|da|z)?sh)[\d.]*t?(?:\.exe)?", re.IGNORECASE)
_TAKES_A_VALUE = {"-W", "-X", "-r", "--require", "--import", "--loader", "--experimental-loader"}
_INLINE_CODE = re.compile(r"-[a-zA-Z]{0,4}c|-e|-p|--eval|--print")


def program_of(argv: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The executable, script or module, and its own arguments."""
    if not argv:
        return "", ()
    is_renamed_node = "--use-system-ca" in argv[1:2]  # Cursor's launcher gives Node the name `agent`
    if not (is_renamed_node or _INTERPRETER.fullmatch(argv[0].rpartition("/")[2])):
        return argv[0].rstrip(), argv[1:]  # a process that renames itself pads the name
    index = 1
    while index < len(argv) and not _INLINE_CODE.fullmatch(argv[index]):
        if not argv[index].startswith("-") and argv[index] != "run":
            return argv[index], argv[index + 1 :]
        index += 2 if argv[index] in _TAKES_A_VALUE else 1
    return "", ()
