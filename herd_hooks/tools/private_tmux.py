"""A tmux server of our own, in a temporary folder, that reads none of the user's config and outlives nothing."""

import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from herd_hooks.system.tmux.client import Tmux, TmuxError

_LONGEST_FOLDER = 70  # a socket's path may be only about 100 bytes long


@contextlib.contextmanager
def exit_on_signals() -> Iterator[None]:
    """Being terminated or hung up on then runs the same clean-up as Ctrl-C."""
    signals = (signal.SIGTERM, signal.SIGHUP)
    before = [signal.signal(each, lambda number, _: sys.exit(128 + number)) for each in signals]
    try:
        yield
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)


@contextlib.contextmanager
def private_tmux() -> Iterator[tuple[Tmux, Path]]:
    """Its client and its folder, which also holds the XDG folders of whatever runs there. See `start_server`."""
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) < _LONGEST_FOLDER else "/tmp"
    with tempfile.TemporaryDirectory(prefix="herd-", dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        # HOME stays, because Python finds a `pip install --user` through it.
        own = {f"XDG_{kind.upper()}_HOME": str(folder / kind) for kind in ("config", "state", "data")}
        tmux = Tmux(str(folder / "tmux"), {**os.environ, **own, "SHELL": "/bin/sh"})
        tmux.check_version()
        try:
            yield tmux, folder
        finally:
            kill_server(tmux)


def start_server(tmux: Tmux, session: str, size: tuple[int, int], *argv: str) -> str:
    """The id of its first pane, which runs `argv`. The window keeps its size until `window-size` is unset on it."""
    opening = ("new-session", "-dPF", "#{pane_id}", "-s", session, *argv)
    # 3.2a ignores the -x and -y of new-session.
    return tmux.run("-f", os.devnull, *opening, ";", "resize-window", "-x", str(size[0]), "-y", str(size[1])).strip()


def kill_server(tmux: Tmux) -> None:
    with contextlib.suppress(TmuxError):
        tmux.run("kill-server")
