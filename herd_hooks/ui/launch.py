"""Run the dashboard in this terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from herd_hooks.errors import HerdError
from herd_hooks.system.address import own_pane
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import set_mode
from herd_hooks.ui.app import Dashboard
from herd_hooks.ui.link import Link


def run_dashboard(socket: str, *, popup: bool, client: str | None) -> int:
    tmux, pane = Tmux(socket), None if popup else own_pane(socket)
    is_light = False
    with suppress(HerdError):
        is_light = tmux.run("show-options", "-gqv", "@herd-theme").strip() == "light"
    app = Dashboard(Link(tmux, pane, client), popup=popup, is_light=is_light)
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.exit))
    with _unwatched(tmux, pane):
        app.run()
    return app.return_code or 0


@contextmanager
def _unwatched(tmux: Tmux, pane: str | None) -> Iterator[None]:
    """The dashboard repeats other panes' text and the log, so a rule that read it would fire on its own matches."""
    before: str | None = None
    if pane:
        with suppress(HerdError):
            before = tmux.run("show-options", "-pqvt", pane, "@herd-mode").strip()
            set_mode(tmux, "pane", pane, "off")
    try:
        yield
    finally:
        if before is not None:
            with suppress(HerdError):
                set_mode(tmux, "pane", pane, before or None)
