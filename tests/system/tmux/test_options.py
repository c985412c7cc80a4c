import json
import time

import pytest

from herd_hooks.system.tmux import options
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.system.tmux.options import end_timed, set_mode, set_paused, timed_mode
from tests.support.herd import QUESTION, YES, until

PAST, AHEAD = 1, 4e9


@pytest.fixture
def tmux(herd):
    return Tmux(herd.socket)


def shown(tmux, option, pane="%0"):
    return tmux.run("display-message", "-pt", pane, f"#{{@herd-{option}}}").strip()


def test_a_mode_goes_back_to_what_held_before_in_each_scope(tmux):
    for scope in ("server", "session", "window", "pane"):
        inherited = shown(tmux, "mode")
        for before, expected in ((None, inherited), (f"{scope} #{{x}},", f"{scope} #{{x}},")):
            set_mode(tmux, scope, "%0", before)
            timed = set_mode(tmux, scope, "%0", "auto", AHEAD)
            assert (end_timed(tmux), shown(tmux, "mode")) == (([], [timed]), "auto")
            later = set_mode(tmux, scope, "%0", "drive", PAST)
            assert (end_timed(tmux), shown(tmux, "mode")) == (([later], []), expected)
    assert shown(tmux, "timed") == ""


def test_a_later_word_wins(herd, tmux):
    set_mode(tmux, "pane", "%0", "auto", PAST)
    set_mode(tmux, "pane", "%0", "auto")
    assert (end_timed(tmux), shown(tmux, "mode")) == (([], []), "auto")
    set_mode(tmux, "pane", "%0", "drive", PAST)
    herd.tmux("set", "-pt", "%0", "@herd-mode", "watch")
    assert (end_timed(tmux), shown(tmux, "mode")) == (([], []), "watch")
    set_paused(tmux, "%0", True, PAST)
    set_paused(tmux, None, True)
    assert (end_timed(tmux), shown(tmux, "paused")) == (([], []), "1")


def test_a_pause_for_a_while_leaves_other_pauses_and_exemptions_as_they_were(herd, tmux):
    other = herd.pane("exec cat").id
    set_paused(tmux, "%0", True)
    for pane in (None, "%0"):
        set_paused(tmux, pane, True, PAST)
        end_timed(tmux)
        assert (shown(tmux, "paused"), shown(tmux, "paused", other)) == ("1", "")
    set_paused(tmux, None, True)
    set_paused(tmux, other, False)
    set_paused(tmux, None, True, PAST)
    assert shown(tmux, "paused", other) == "1"
    end_timed(tmux)
    assert (shown(tmux, "paused"), shown(tmux, "paused", other)) == ("1", "0")


def test_a_closed_target_is_forgotten_and_a_narrower_mode_hides_a_timed_one(herd, tmux):
    other = herd.pane("exec cat").id
    timed = set_mode(tmux, "session", "%0", "auto", AHEAD)
    for scope in ("pane", "window"):
        set_mode(tmux, scope, other, "drive", PAST)
    assert [timed_mode(tmux, pane, [timed]) for pane in ("%0", other, None)] == [timed, None, None]
    herd.tmux("kill-pane", "-t", other)
    set_mode(tmux, "window", "%0", "drive")
    assert (end_timed(tmux), shown(tmux, "mode")) == (([], [timed]), "drive")


def test_two_changes_at_once_both_keep_their_end(tmux, monkeypatch):
    decode = options._decode

    def overtaken(stored):
        monkeypatch.undo()
        set_paused(tmux, None, True, AHEAD)
        return decode(stored)

    monkeypatch.setattr(options, "_decode", overtaken)
    set_mode(tmux, "pane", "%0", "auto", AHEAD)
    assert [each.value for each in end_timed(tmux)[1]] == ["1", "auto"]


def test_scan_and_the_commands_end_what_is_over_first(herd, tmux):
    herd.rules(YES)
    asker = herd.asker()
    asker.shows(QUESTION.strip())
    set_mode(tmux, "server", None, "watch")
    set_mode(tmux, "pane", asker.id, "auto", PAST)
    herd.cli("scan")
    assert (len(herd.events("expired", pane=asker.id)), herd.events("dispatch")) == (1, [])
    set_mode(tmux, "pane", asker.id, "auto", PAST)
    assert json.loads(herd.cli("mode", "-t", asker.id, "--json").stdout)["mode"] == "watch"
    assert len(herd.events("expired")) == 2
    assert "out of range" in herd.cli("pause", "--for", "0").stderr
    assert "needs a mode" in herd.cli("mode", "--for", "1h").stderr


def test_the_daemon_shows_the_end_and_acts_after_it(herd, tmux, monkeypatch):
    herd.start(YES)
    assert " until " in herd.cli("pause", "--for", "1h").stdout
    assert [each["option"] for each in herd.status()["timed"]] == ["@herd-paused"]
    assert "pause for the server, until" in herd.cli("status").stdout
    asker = herd.asker()
    asker.logs("skip", "paused")
    set_paused(tmux, None, True, time.time() + 0.5)
    assert asker.reads() == ["y"]
    herd.logs("expired", "the pause for the server has ended")
    until(lambda: herd.status()["timed"] == [])
