"""Run the dashboard in this terminal."""

import signal
from contextlib import suppress

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.address import own_pane
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.ui.app import Dashboard
from herd_hooks.ui.link import Link


def run_dashboard(socket: str, *, popup: bool, client: str | None, view: str) -> int:
    tmux, pane = Tmux(socket), None if popup else own_pane(socket)
    is_light = False
    with suppress(HerdError):
        is_light = tmux.run("show-options", "-gqv", "@herd-theme").strip() == "light"
    app = Dashboard(Link(tmux, pane, client), popup=popup, is_light=is_light, view=view)
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.exit))
    app.run()
    return app.return_code or 0
