"""The pane on which `doctor` tries the whole path. It has a detached session to itself, so no layout changes."""

import contextlib
import secrets
import sys
from collections.abc import Iterator

from herd_hooks.system.tmux.client import Tmux, TmuxError, command

READY = "ready"
_PREFIX = "herd-doctor-"
# It ends by itself if nobody removes it. Its reply differs from the terminal's echo.
_PROGRAM = f"import signal; signal.alarm(60); print({READY!r}); print(input()[::-1].upper()); input()"


def reply_to(word: str) -> str:
    return word[::-1].upper()


def is_scratch(session: str) -> bool:
    return session.startswith(_PREFIX)


@contextlib.contextmanager
def scratch_pane(tmux: Tmux) -> Iterator[str]:
    """In `watch` it is piped even if the server's mode is `off`, and none of the user's rules can type into it."""
    session = _PREFIX + secrets.token_hex(3)
    options = [
        ("destroy-unattached", "off"),
        ("-w", "remain-on-exit", "off"),
        ("-w", "synchronize-panes", "off"),
        ("-p", "@herd-mode", "watch"),
        ("-p", "@herd-paused", "0"),
    ]
    opening = command("new-session", "-ds", session, "-c", "/", sys.executable, "-ISc", _PROGRAM)
    setting = [command("set", "-t", f"={session}:", *option) for option in options]
    try:
        naming = command("display", "-pt", f"={session}:", "#{pane_id}")
        yield tmux.script(" ; ".join([opening, *setting, naming])).split()[-1]
    finally:
        with contextlib.suppress(TmuxError):
            tmux.run("kill-session", "-t", f"={session}")
