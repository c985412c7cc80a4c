"""Find or make a pane for an agent that comes back, and give it the mode and the pause that the agent had."""

import os
import re
import shlex
import time
from collections.abc import Sequence

from herd_hooks.engine.events import Captured
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.launch import Seat
from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.client import MARK, Tmux, command

_UNTOUCHED_FOR = 10
_PROMPT_END = re.compile(r"(?:[$#%>❯»›λ➜→▶] ?|\A➜ +\S+ (?:git:\(\S+\) )?(?:✗ )?)\Z")
_CONTINUATION = re.compile(r"[a-z ]*> ?")
_ESCAPES = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_PLAIN_SHELLS = ("sh", "dash", "ash")
_LOGIN_SHELLS = ("sh", "dash", "ash", "bash", "zsh", "ksh", "mksh", "fish")  # which take -l, -i and -c together


def pane_at(tmux: Tmux, seat: Seat) -> str | None:
    rows = tmux.run("list-panes", "-aF", f"#{{pane_id}}{MARK}#{{window_index}}.#{{pane_index}}{MARK}#{{session_name}}")
    fields = (row.split(MARK) for row in rows.split("\n"))
    return next((pane for pane, *address in fields if address == [seat.index, seat.session]), None)


def is_idle_shell(seen: Captured) -> bool:
    """Whether a shell waits at its prompt, with nothing typed and nobody there."""
    facts, capture = seen.facts, seen.capture
    is_blocked = facts.dead or facts.in_mode or facts.synchronized or facts.input_off or facts.hides_input
    is_in_use = facts.has_unread_input or (facts.person_idle is not None and facts.person_idle < _UNTOUCHED_FOR)
    if facts.program.kind != "shell" or is_blocked or is_in_use or capture.cursor is None:
        return False
    column, row = capture.cursor
    rows = capture.text.split("\n")
    before = (rows[row] if row < len(rows) else "").ljust(column)[:column]
    return _PROMPT_END.search(before) is not None and _CONTINUATION.fullmatch(before) is None


def line_for(facts: PaneFacts, words: Sequence[str]) -> str:
    """The bytes that empty the shell's line and run the words. A crashed agent may have left the terminal raw."""
    cannot_edit = facts.program.name in _PLAIN_SHELLS and not facts.echoes
    return ("" if cannot_edit else "\x05\x15") + f" {shlex.join(words)}\n"


def open_window(tmux: Tmux, seat: Seat, words: Sequence[str]) -> str:
    """Run the words in a new window of the old session. The person's shell runs them, for its variables, and stays."""
    shell = tmux.run("show-options", "-gv", "default-shell").strip()
    flags = ("-l", "-i", "-c") if os.path.basename(shell) in _LOGIN_SHELLS else ("-c",)  # noqa: PTH119
    program = (shell, *flags, f"{shlex.join(words)}; exec {shlex.quote(shell)} -l")
    rows = tmux.run("list-sessions", "-F", f"#{{session_id}}{MARK}#{{session_name}}").split("\n")
    sessions = {name: session for session, _, name in (row.partition(MARK) for row in rows)}
    where = ["-dPF", "#{pane_id} #{window_name}", "-c", _unexpanded(seat.folder)]
    where += ["-n", _unexpanded(seat.window)] if seat.is_named else []
    if session := sessions.get(seat.session):
        opening = ("new-window", "-t", f"{session}:")
    else:
        opening = ("new-session", "-s", _unexpanded(_as_given(seat.session)))
    pane, _, window = tmux.script(command(*opening, *where, *program)).removesuffix("\n").partition(" ")
    if seat.is_named and window != seat.window:  # some versions escape the name of a new window too
        tmux.script(command("rename-window", "-t", pane, "--", _unexpanded(_as_given(seat.window))))
    return pane


def _as_given(name: str) -> str:
    """Undo the escapes with which tmux keeps a name, or it would escape them again."""

    def unescaped(found: re.Match[bytes]) -> bytes:
        return bytes([int(found[1], 8)]) if found[1] else _ESCAPES.get(found[2], found[2])

    return re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", unescaped, name.encode()).decode(errors="surrogateescape")


def _unexpanded(text: str) -> str:
    """tmux would run a `#(...)` in a name or a folder."""
    return re.sub(r"#(?!#*\[)", "##", text)


def reinstate(tmux: Tmux, pane: str, seat: Seat) -> bool:
    """Set what the pane lacks. What was set for a while ends at its old time. True if anything has changed."""
    shown = tmux.run("display-message", "-pt", pane, "#{?@herd-paused,1,0} #{@herd-mode}").rstrip("\n")
    paused, _, current = shown.partition(" ")
    has_ended = seat.mode_until is not None and seat.mode_until <= time.time()
    mode = seat.mode_after if has_ended else seat.mode
    if sets_mode := bool(mode) and mode != current:
        if seat.mode_until and not has_ended and seat.mode_after:
            options.set_mode(tmux, "pane", pane, seat.mode_after)
        options.set_mode(tmux, "pane", pane, mode, None if has_ended else seat.mode_until)
    if pauses := seat.paused and paused != "1" and (seat.paused_until or float("inf")) > time.time():
        options.set_paused(tmux, pane, True, seat.paused_until)
    return sets_mode or pauses
