from datetime import UTC, datetime, timedelta

import pytest

from herd_hooks.client import following
from herd_hooks.system.machine.places import state_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.ui.panes import page
from herd_hooks.ui.panes.log_view import LogView
from herd_hooks.ui.panes.pane_rows import pane_rows, plan
from tests.support.logs import write_entries
from tests.ui.driving import dashboard, entry, pane, question

pytestmark = pytest.mark.anyio

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
ASKING = {"needs_person": True, "state": "needs-input", "question": "Run it?"}


def job(due=None, held=None):
    return {"rule": "resume", "action": 'text "go"', "due": due and due.isoformat(), "held": held}


def write_log(herd, entries):
    write_entries(state_dir(herd.socket), *(each | {"time": NOW.timestamp()} for each in entries))


def test_questions_come_first_then_others_that_need_the_person_then_agents():
    panes = [
        pane("%1", "shell", session="a", agent=None, command="bash", state="idle"),
        pane("%2", "api", session="a", state="error", pending=[job(NOW + timedelta(seconds=75))]),
        pane("%3", session="b", paused=True, folder="/srv/shop", branch="fix-cart", last_message="Done."),
        pane("%4", "数据库" * 9, session="b", **ASKING),
        pane("%1", "far", session="a", host="build", **ASKING),
    ]
    questions = {"build/%1": question(panes[-1], "make")}
    rows = pane_rows(panes, questions, 110, NOW)
    assert [key for key, _ in rows] == ["build/%1", "%4", "%2", "%3", "%1"]
    assert [" ".join(text.plain.split()) for _, text in rows] == [
        "● build/1 far claude auto 1m make",
        f"● b:4 {'数据库' * 9} claude auto waiting Run it?",
        "a:2 api claude auto in 1m15s",
        "b:3 shop fix-cart claude auto paused Done.",
        "a:1 shell bash auto idle",
    ]
    assert {text.cell_len for _, text in pane_rows(panes, questions, 31, NOW)} == {31}


def test_a_stop_without_a_pane_has_no_window_and_counts_as_no_session():
    stop = pane("%9", "herd-hooks", agent=None, command="", state="stopped") | {
        "pane": "q1",
        "session": "",
        "index": "",
    }
    for sessions, first in (("a", "1"), ("ab", "a:1")):
        panes = [pane(f"%{number}", "api", session=name) for number, name in enumerate(sessions, 1)]
        rows = {key: text.plain.split()[0] for key, text in pane_rows([*panes, stop], {}, 110, NOW)}
        assert (rows["%1"], rows["q1"]) == (first, "herd-hooks")


PLANS = {
    "due": (job(NOW + timedelta(seconds=9)), 'in 9s: text "go" · resume'),
    "overdue": (job(NOW - timedelta(seconds=9)), 'now: text "go" · resume'),
    "held": (job(held="you are typing"), 'held: text "go" · you are typing'),
}


@pytest.mark.parametrize(("pending", "shown"), PLANS.values(), ids=PLANS)
def test_the_plan(pending, shown):
    assert plan(pane("%1", pending=[pending]), NOW).plain == shown


async def test_the_selection_stays_on_its_pane_and_the_countdown_runs(herd, daemon):
    daemon.show(pane("%0", "one"), pane("%1", "two"), pane("%2", "three"), pane("%3", "myself"))
    async with dashboard(herd.socket, "j", "down", "k", sees="%1 main:two", own_pane="%3") as person:
        assert "myself" not in person.view
        await person.press("space", sees="No pane needs you")
        soon = job(datetime.now(UTC) + timedelta(seconds=3000))
        daemon.show(pane("%0", "one", **ASKING), pane("%1", "two", pending=[soon]), pane("%2", "three", **ASKING))
        await person.sees("2 need you", "%1 main:two", 'text "go" · resume')
        first = person.rows[3]
        await person.until(lambda: person.rows[3] != first)
        await person.press("space", sees=("%0 main:one", "needs-input Run it?"))
        await person.press("space", sees="%2 main:three")
        daemon.show(pane("%0", "one"))
        await person.sees("%0 main:one", "nobody needs you")


async def test_the_screen_is_captured_only_when_the_pane_prints(herd, daemon, monkeypatch):
    commands = []

    class NotingTmux(Tmux):
        def run(self, *arguments):
            output = super().run(*arguments)
            commands.append(arguments[0])
            return output

    monkeypatch.setattr(following, "Tmux", NotingTmux)
    monkeypatch.setattr(following, "_FRAME", 0)
    async with dashboard(herd.socket) as person:
        await person.until(lambda: len(commands) >= 2)  # at first, and once the daemon passes the pane's output on
        herd.tmux("send-keys", "-t", "%0", "unannounced")
        await person.press("v", sees="verbose")
        assert commands == ["capture-pane"] * 2 and "unannounced" not in person.view
        await person.until(lambda: "unannounced" in herd.tmux("capture-pane", "-pt%0"))
        daemon.push("record", {"bytes": ""})
        await person.sees("unannounced")
        await person.press("2", sees="allow")
        await person.until(lambda: "record" not in daemon.subscribers.values())


async def test_names_and_log_text_stay_text(herd, daemon):
    odd = "[b]x[/i]\x1b[2J"
    daemon.show(pane("%0", odd, session=odd, agent=odd, **ASKING | {"question": odd}), problems=[odd])
    daemon.replies["cancel"] = {"error": odd}
    async with dashboard(herd.socket, size=(160, 48)) as person:
        daemon.log(entry(odd, rule=odd))
        await person.press("c")
        await person.until(lambda: person.view.count("[b]x[/i]\\u001b[2J") == 9)
        assert "\x1b" not in person.view


async def test_it_says_when_the_daemon_is_down_and_reconnects(herd, daemon, monkeypatch):
    started = []
    monkeypatch.setattr(page, "start", started.append)
    async with dashboard(herd.socket, "s", sees="working") as person:
        await daemon.stop()
        await person.sees("DAEMON DOWN", "no rule acts", "No state", "s Start")
        await person.sees_no("working")
        assert not started
        herd.tmux("send-keys", "-t", "%0", "still live")
        await person.press("s", sees="still live")
        await person.until(lambda: started == [herd.socket])
        await daemon.start()
        await person.sees("nobody needs you", "working")
        await person.sees_no("DAEMON DOWN")


async def test_mode_pause_cancel_and_why(herd, daemon):
    def option(name, *flags):
        return herd.tmux("show", "-qv", *flags, name)

    daemon.replies["cancel"] = {"cancelled": [{"pane": "%0", "rule": "resume"}]}
    nothing = dict.fromkeys(("dialog", "prompt", "input_box", "last_message"))
    rules = [{"rule": "allow", "verdict": "blocked", "reason": "rm deletes files"}]
    daemon.replies["why"] = pane("%0", confidence=90, limit={"cause": None}, rules=rules, **nothing)
    async with dashboard(herd.socket, "m", sees="Mode of %0 main:work") as person:
        await person.press("down", "right", "right", "left", "enter")
        await person.until(lambda: option("@herd-mode", "-wt%0") == "off")
        await person.press("m", sees="(inherit)")
        await person.press("end", "right", "enter")
        await person.until(lambda: option("@herd-mode", "-wt%0") == "")
        await person.press("P")
        await person.until(lambda: option("@herd-paused", "-pt%0") == "1")
        await person.press("p")
        await person.until(lambda: option("@herd-paused", "-g") == "1")
        daemon.show(pane("%0", paused=True))
        await person.sees("PAUSED", "Resume all", "q Quit")
        await person.press("p")
        await person.until(lambda: option("@herd-paused", "-g") == "")
        await person.press("c", sees="Cancelled resume in %0")
        assert {"request": "cancel", "pane": "%0"} in daemon.asked
        await person.press("w", sees=("working (90% sure): it spins", "allow  blocked  rm deletes files"))


@pytest.mark.parametrize("popup", [False, True], ids=["window", "popup"])
async def test_jumping_quits_only_a_popup(herd, daemon, popup):
    other = herd.pane("exec cat")
    daemon.show(pane(other.id), pane("%99"))
    async with dashboard(herd.socket, "down", "enter", sees="can't find", popup=popup) as person:
        await person.press("up", "enter")
        await person.until(lambda: other.format("#{window_active}") == "1")
        await person.until(lambda: not any("jump" in each.name for each in person.app.workers))
        assert person.app._exit is popup


async def test_the_log_keeps_ten_thousand_lines_and_follows_until_scrolled(herd, daemon):
    write_log(herd, [entry(f"old {number}.", text="") for number in range(10_050)])
    async with dashboard(herd.socket, sees="old 10049.") as person:
        daemon.log(entry("old 10049.", text=""), entry("new 1."))
        await person.sees("new 1.")
        assert person.view.count("old 10049.") == 1
        await person.press("tab", "tab", "pageup", sees=("old 10041.", "End follows"))
        before = person.view.count("old"), person.rows[-5][40:70]
        daemon.log(entry("new 2."), entry("new 3."))
        log = person.app.screen.query_one(LogView)
        await person.until(lambda: "new 3." in log.line_at(9_999).plain)
        assert (person.view.count("old"), person.rows[-5][40:70]) == before
        await person.press("home", sees="old 53.")
        await person.press("end", sees="new 3.")
        daemon.log(entry("new 4."))
        await person.sees("new 4.")
        assert log.virtual_size.height == 10_000


async def test_filtering_and_zooming(herd, daemon):
    write_log(herd, [entry("red apple"), entry("red plum", pane="%7"), entry("dull", "skip")])
    async with dashboard(herd.socket, sees=("apple", "plum"), popup=True) as person:
        assert "dull" not in person.view
        await person.press("v", sees=("dull", "verbose"))
        await person.press("O", sees="only %0")
        await person.sees_no("plum")
        await person.press("O", "slash", *"PLU re", "enter", sees=("/PLU re", "plum"))
        await person.sees_no("apple")
        await person.press("escape", sees="apple")
        await person.press("slash", "q", sees="Clear filter")
        await person.press("escape", "z", sees="it spins")
        await person.sees_no("Panes (", "apple")
        await person.press("z", sees="apple")
        await person.sees_no("it spins")
        await person.press("escape", sees=("Panes (", "it spins", "apple"))
        await person.press("escape")
        await person.until(lambda: person.app._exit)


async def test_each_page_has_help_that_fits_and_the_theme_is_remembered(herd):
    async with dashboard(herd.socket, "t") as person:
        await person.until(lambda: herd.tmux("show", "-gqv", "@herd-theme") == "light")
        assert not person.app.current_theme.dark
        await person.press("question_mark", sees=("Help: Panes", "Jump to the pane", "Quit"))
        for key, name in zip("2345", ("Rules", "Presets", "Tester", "Settings"), strict=True):
            await person.press("escape", "escape", key, sees="Help")
            await person.press("f1", sees=(f"Help: {name}", "Quit"))
        await person.press("escape")
        await person.pilot.click("Tab", offset=(2, 0))
        await person.sees("Panes (")
        await person.press("q")
        await person.until(lambda: person.app._exit)
