"""Wait for tmux-continuum to bring the layout back, and give it another try if it has tripped over itself.

It counts tmux's processes in the background while it still runs clients of its own. If the count meets one, it takes
that for a second server and restores nothing. That happens more often on a busy machine, as at a boot.
"""

import contextlib
import os
import re
import shlex
import socket
import time
from pathlib import Path

import psutil

from herd_hooks.system.tmux.client import MARK, Server, Tmux

_BEGINS_WITHIN = 5
_RESTORES_WITHIN = 20  # in an older server, a missing pane may have been closed on purpose
_SCRIPT = re.compile(r"/(?:continuum_restore|scripts/restore)\.sh$")


def _age_if_on(tmux: Tmux) -> float | None:
    is_on, started = tmux.run("display-message", "-p", "#{==:#{@continuum-restore},on} #{start_time}").split()
    return time.time() - int(started) if is_on == "1" else None


def is_expected(tmux: Tmux) -> bool:
    """Whether this server is new, and is to get its layout from continuum."""
    age = _age_if_on(tmux)
    return age is not None and age < _RESTORES_WITHIN


def is_pending(tmux: Tmux, server: Server) -> bool:
    """Whether continuum is about to begin, or it or tmux-resurrect is at work."""
    if (age := _age_if_on(tmux)) is not None and age < _BEGINS_WITHIN:
        return True
    for process in psutil.process_iter(["cmdline"]):
        if any(map(_SCRIPT.search, (process.info["cmdline"] or ())[:2])):
            with contextlib.suppress(psutil.Error):
                if f",{server.pid}," in process.environ().get("TMUX", ""):
                    return True
    return False


def try_again(tmux: Tmux) -> bool:
    """Run continuum's own script if a saved pane is missing. That still heeds its halt file and any other server."""
    found = re.search(r"#\((/[^()#]*)/continuum_save\.sh\)", tmux.run("show-options", "-gv", "status-right"))
    present = set(tmux.run("list-panes", "-aF", f"#S{MARK}#I{MARK}#P").split("\n"))
    if found is None or _saved_panes(tmux) <= present:
        return False
    tmux.run("run-shell", "-b", f"{shlex.quote(found[1])}/continuum_restore.sh >/dev/null 2>&1; true")
    return True


def _saved_panes(tmux: Tmux) -> set[str]:
    home, chosen = Path.home(), tmux.run("show-options", "-gqv", "@resurrect-dir").strip()
    chosen = re.sub(r"\$HOME\b|~", lambda _: str(home), chosen.replace("$HOSTNAME", socket.gethostname()))
    old, data = home / ".tmux/resurrect", Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    try:
        saved = Path(chosen or (old if old.is_dir() else data / "tmux/resurrect"), "last").read_text(errors="replace")
    except OSError:
        return set()
    rows = (line.split("\t") for line in saved.split("\n"))
    return {MARK.join((row[1], row[2], row[5])) for row in rows if row[0] == "pane" and len(row) > 5}
