"""The `tmux` action: one command, in which captured text stays text."""

import re
import shlex
from collections.abc import Callable, Sequence

_OWN_PANE = ("{pane_id}", "{pane}", "{session}", "{session_name}", "{session}:", "#{pane_id}")
_TYPES = re.compile(r"(?<![\w-])(send|send-[kp][a-z]*|pasteb|pas[a-z]*-?b[a-z]*|paste-?)(?![\w-])")
_INERT = re.compile(r"[\w./:@+=,-]*")

# Commands whose arguments are data and never code, and the characters that each would expand in them.
_EXPANDED = {
    "display-message": "#%",
    "display": "#%",
    "rename-window": "#",
    "renamew": "#",
    "rename-session": "#",
    "rename": "#",
    "select-pane": "#",
    "selectp": "#",
    "set-buffer": "",
    "setb": "",
}
_SETS_OPTION = ("set-option", "set", "set-window-option", "setw")

# Left to itself, tmux would aim these at whichever pane was used last.
_TARGETED = """capture-pane capturep choose-tree clear-history clearhist clock-mode copy-mode display-menu menu
display-message display display-popup popup if-shell if kill-pane killp kill-session kill-window killw last-pane lastp
last-window last next-layout nextl next-window next pipe-pane pipep previous-layout prevl previous-window prev
rename-session rename rename-window renamew resize-pane resizep resize-window resizew respawn-pane respawnp
respawn-window respawnw rotate-window rotatew run-shell run select-layout selectl select-pane selectp select-window
selectw set-environment setenv set-hook set-option set set-window-option setw split-window splitw switch-client switchc
unlink-window unlinkw"""
_SOURCED = """break-pane breakp join-pane joinp link-window linkw move-pane movep move-window movew swap-pane swapp
swap-window swapw"""
_TARGET_FLAGS = dict.fromkeys(_TARGETED.split(), "-t") | dict.fromkeys(_SOURCED.split(), "-s")


def aimed_at(words: Sequence[str], pane: str) -> tuple[str, ...]:
    """The command with `pane` as its target. A target of its own comes later, so that one wins."""
    name, *rest = words
    by_prefix = (flag for full, flag in _TARGET_FLAGS.items() if full.startswith(name))
    flag = _TARGET_FLAGS.get(name) or next(by_prefix, None)
    return (name, flag, pane, *rest) if flag and name != "new" else tuple(words)


def split_command(command: str | Sequence[str]) -> tuple[str, ...]:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError:
        raise ValueError("the tmux command has an open quote; close it, or give a list of arguments") from None
    if words[:1] == ["tmux"]:
        del words[0]
    if not words or not re.fullmatch("[a-z][a-z-]*", words[0]):
        raise ValueError('a `tmux` action starts with a command name, as in "select-window -t {pane_id}"')
    if ";" in words:
        raise ValueError("a `tmux` action is one command; list several actions in `do`")
    return tuple(words)


def typed_keys(command: str | Sequence[str]) -> tuple[tuple[str, ...], bool] | None:
    """The keys of a `send-keys` command and whether they are literal; None for a command that types nothing."""
    name, *rest = split_command(command)
    if name != "send" and not (len(name) > 5 and "send-keys".startswith(name)):
        holds_code = name not in _EXPANDED and name not in _SETS_OPTION
        pipes_in = name.startswith("pipe") and any(re.fullmatch(r"-\w*I\w*", word) for word in rest)
        pastes = len(name) > 1 and "paste-buffer".startswith(name)  # tmux takes any unambiguous prefix
        if pipes_in or pastes or _TYPES.search(" ".join([name, *rest]) if holds_code else name):
            raise ValueError("this tmux command would type without the checks; use `text` or `keys`")
        return None
    literal = False
    while rest and rest[0].startswith("-") and rest[0] != "-":
        flag = rest.pop(0)
        if flag == "--":
            break
        if flag == "-l":
            literal = True
        elif not flag.startswith("-t"):
            raise ValueError(f"`send-keys {flag}` is not supported; use `text` or `keys`")
        elif (flag[2:] or (rest.pop(0) if rest else "")) not in _OWN_PANE:
            raise ValueError("a rule types only into its own pane; use `-t {pane_id}`")
    if not rest:
        raise ValueError("`send-keys` has no keys; add some")
    return tuple(rest), literal


def value_quoter(words: Sequence[str]) -> Callable[[str], str]:
    """How a variable's value goes into this command. It raises ValueError for one that could run as code."""
    expanded = _EXPANDED.get(words[0])
    if words[0] in _SETS_OPTION and any(word.startswith("@") for word in words[:-1]):
        expanded = "#"  # a user option may be shown through a format later

    def quote(value: str) -> str:
        if expanded is not None:
            return "".join(character * 2 if character in expanded else character for character in value)
        if not re.fullmatch(r"%\d+", value) and (value.startswith("-") or not _INERT.fullmatch(value)):
            raise ValueError(f"`{words[0]}` could run {value!r} as code; pass it to a `run` action instead")
        return value

    return quote
