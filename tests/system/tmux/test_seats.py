"""An agent's new window gets the names that its old one had."""

import pytest

from herd_hooks.engine.launch import Seat
from herd_hooks.system.tmux import seats
from herd_hooks.system.tmux.client import Tmux, command


@pytest.mark.parametrize("name", [r"a\b", "c\\\\d\\", r"\101 é $HOME \$x"])
def test_a_session_and_a_window_with_backslashes_get_their_names_back(herd, name):
    tmux = Tmux(herd.socket)

    def names_of(pane):
        return [tmux.run("display", "-pt", pane, f"#{{{each}_name}}").rstrip("\n") for each in ("session", "window")]

    old = tmux.script(command("new-session", "-dPF", "#{pane_id}", "-s", name, "cat")).strip()
    tmux.script(command("rename-window", "-t", old, name))
    session, window = before = names_of(old)
    tmux.run("kill-pane", "-t", old)
    seat = Seat(session=session, window=window, is_named=True, folder=str(herd.home))
    assert [names_of(seats.open_window(tmux, seat, ["cat"])) for _ in range(2)] == [before, before]
