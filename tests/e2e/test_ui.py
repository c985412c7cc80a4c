"""The dashboard and the opt-in keys, in real tmux against a live daemon."""

import time
from pathlib import Path

from herd_hooks.system.machine.waiting import wait_for
from herd_hooks.ui.panes.answering import READING_TIME
from tests.support.herd import QUESTION, YES, until

SLOW = YES | {"do": [{"wait": "10m"}, {"text": "y"}]}


def needy(herd, *how):
    pane = herd.program("say('what now?')", *how)
    herd.cli("signal", "needs-input", "-t", pane.id).check_returncode()
    pane.reaches(needs_person=True)
    return pane


def test_the_dashboard_steers_a_live_daemon_and_outlives_it(herd):
    herd.start(SLOW, {"id": "seen", "match": {"contains": "Continue?"}, "do": [{"log": "noticed {match}"}]})
    asker = herd.asker("new-window", "-n", "asker")
    ui = herd.pane("herd-hooks ui; echo ended $?; exec cat")
    ui.shows("1 asker")
    ui.type("Down")
    ui.shows(f"│{QUESTION}")
    ui.shows('text "y" · yes')
    ui.type("c")
    asker.logs("cancelled")
    ui.shows(f"{asker.id} cancelled yes")
    ui.type("p")
    ui.shows("PAUSED")
    asker.reaches(paused=True)
    ui.type("p")
    asker.reaches(paused=False)
    ui.type("w")
    ui.shows(f"Why: {asker.id} main:asker")
    ui.type("q")
    herd.cli("stop").check_returncode()
    ui.shows("DAEMON DOWN")
    ui.type("s")
    ui.shows("1 needs you")
    asker.type("typed later")
    ui.shows("typed later")
    assert herd.events("match", pane=ui.id) == []
    ui.type("q")
    ui.shows("ended 0")
    assert asker.lines == []


def test_without_a_terminal_it_names_the_other_commands(herd):
    done = herd.cli("ui")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "needs a terminal" in done.stderr


def test_the_keys_move_the_client_that_pressed_them(herd):
    def shown():
        """Each client's pane, the first to attach first."""
        panes = dict(row.split() for row in herd.tmux("list-clients", "-F", "#{client_name} #{pane_id}").split("\n"))
        return [panes.pop(viewer("display", "-p", "#{pane_tty}")), *panes.values()]

    herd.tmux("set", "-g", "@herd-key-ui", "H", ";", "set", "-g", "@herd-key-next", "N")
    herd.start()
    until(lambda: "herd-hooks: next pane" in herd.tmux("list-keys", "-N"))
    viewer = herd.attach()
    viewer("send-keys", "C-b", "N")
    until(lambda: "no pane needs you" in viewer("capture-pane", "-p"))
    first, second = needy(herd, "new-session", "-s", "one"), needy(herd, "new-session", "-s", "two")
    other = herd.attach()
    until(lambda: len(shown()) == 2)
    for pane in (first, second, first, second):
        viewer("send-keys", "C-b", "N")
        until(lambda wanted=pane.id: shown() == [wanted, "%0"])
    viewer("send-keys", "C-b", "H")
    until(lambda: "one:0 " + first.id in viewer("capture-pane", "-p"))
    other("send-keys", "later")
    until(lambda: "later" in other("capture-pane", "-p"))
    viewer("send-keys", "Enter")
    until(lambda: shown() != [second.id, "%0"])
    assert shown() == [first.id, "%0"]
    until(lambda: "Presets" not in viewer("capture-pane", "-p"))


def test_a_question_flags_its_window_until_the_popup_has_answered_it(herd):
    def bar():
        return viewer("capture-pane", "-p").split("\n")[-1]

    def says_yes():
        """On a busy machine the reading time begins late, and the first key is not taken."""
        time.sleep(2 * READING_TIME)
        viewer("send-keys", "y")
        return wait_for(lambda: asker.lines, 3)

    herd.tmux("set", "-g", "@herd-key-inbox", "I", ";", "set", "-g", "window-status-format", "<#I,##>")
    herd.start(YES | {"do": [{"notify": "it asks"}]})
    viewer, asker, own = herd.attach(), herd.asker(), herd.asker()
    herd.tmux("set", "-wt", own.id, "window-status-format", "[mine]")
    until(lambda: " ?<1,#> [mine]" in bar())
    herd.cli("pause")
    until(lambda: herd.tmux("show", "-gv", "@herd-summary") == "paused, 2 waiting")
    own.type("n", "Enter")
    viewer("send-keys", "C-b", "I")
    until(lambda: "y Yes" in viewer("capture-pane", "-p") and "1 of 3: waiting" in viewer("capture-pane", "-p"))
    until(says_yes)
    assert (asker.reads(), asker.logs("answered")["by"]) == (["y"], "dashboard")
    until(lambda: "window-status" not in herd.tmux("show", "-wt", asker.id))
    viewer("send-keys", "q")
    until(lambda: " <1,#> [mine]" in bar())
    last = herd.asker()
    until(lambda: "?<3,#>" in bar())
    herd.cli("uninstall").check_returncode()
    assert "herd" not in herd.tmux("list-keys") + herd.tmux("show", "-wt", last.id) + herd.tmux("show", "-pt", last.id)
    assert herd.tmux("show", "-wvt", own.id, "window-status-format") == "[mine]"


def test_the_documented_status_line_and_borders(herd):
    manual = (Path(__file__).parents[2] / "docs/dashboard.md").read_text(encoding="utf-8")
    (herd.home / "tmux.conf").write_text(manual.split("```tmux\n")[1].split("```")[0])
    herd.tmux("source-file", herd.home / "tmux.conf")
    herd.start()
    viewer = herd.attach()
    needy(herd, "split-window")
    until(lambda: all(text in viewer("capture-pane", "-p") for text in ("1 waiting", " needs-input ")))
