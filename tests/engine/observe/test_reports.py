"""Screens from public bug reports, and what the engine must remember or count about an agent."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from herd_hooks.engine.events import Output
from herd_hooks.engine.facts import Program
from herd_hooks.screen.model import Capture
from tests.support.casts import RECORDINGS
from tests.support.simulation import NOON, PlainPane, Simulation

DATA = Path(__file__).parents[2] / "data"
CASES = {case["name"]: case for case in json.loads((DATA / "reports.json").read_text(encoding="utf-8"))}
SCREENS = {each["name"]: each["capture"] for each in json.loads((DATA / "screens.json").read_text(encoding="utf-8"))}
RESET = NOON + 600
LIMIT = "❯ go on\n  ⎿  You've hit your weekly limit · resets 2pm (UTC)"
TWO_HOURS = 7200


class StandIn(PlainPane):
    """Shows a case's screens, and moves between them by time and by key. Text and Enter in a box set it to work."""

    def play(self, case):
        self.case, self.text, self.began_work, self.strays = case, "", None, []
        self.change(program=Program("2/2", case["agent"], agent=case["agent"]))
        self.show(0)

    def show(self, number):
        self.screen = screen = self.case["screens"][number]
        if lasts := screen.get("lasts"):
            seconds = RESET - self.wall if lasts == "reset" else lasts
            self.simulation.later(seconds, lambda: self.screen is screen and self.show(screen.get("next", number + 1)))
        self.repaint()

    def repaint(self):
        announced = "".join(f"\x1b]{each}\x07" for each in self.screen.get("osc", ()))
        self.simulation.feed(Output(self.id, f"{announced}\x1b[H{self.capture().text}".encode()))

    @property
    def wall(self):
        return self.simulation.steady + self.simulation.wall_offset

    def capture(self):
        if not hasattr(self, "screen"):
            return super().capture()
        rows, cursor = [], None
        for row in self.screen["rows"]:
            for name, at in (("{reset}", RESET), ("{later}", RESET + 3 * 3600)):
                row = row.replace(name, datetime.fromtimestamp(at, UTC).strftime("%I:%M %p"))
            prompt, box, placeholder = row.partition("{box}")
            if box:
                cursor = (len(re.sub(r"\x1b\[[\d;]*m", "", prompt + self.text)), len(rows))
            rows.append(prompt + (self.text or placeholder) if box else row)
        title = next((each[2:] for each in self.screen.get("osc", ()) if each.startswith("0;")), "")
        shows_cursor = cursor is not None and self.case["agent"] == "codex"
        return Capture("\n".join(rows), *self.case["size"], cursor or (0, len(rows) - 1), shows_cursor, title)

    def press(self, text):
        target = self.screen.get("on", {}).get({"\r": "Enter"}.get(text, text))
        has_box = any("{box}" in row for row in self.screen["rows"])
        if target == "work" or (target is None and text == "\r" and self.text):
            self.began_work, self.text = self.wall, ""
            rule = "─" * 40
            self.screen = {"rows": WORK[self.case["agent"]].replace("RULE", rule).split("\n")}
        elif target is not None:
            return self.show(target)
        elif has_box and text.startswith("\x1b[200~"):
            self.text += text[6:-6]
        else:
            self.strays.append(text)
        return self.repaint()


WORK = {
    "claude": "✻ Working…\n\nRULE\n❯ \nRULE\n  esc to interrupt",
    "codex": "◦ Working (1s • esc to interrupt)\n\nRULE\n› \nRULE",
    "gemini": " ⠋ Thinking... (esc to cancel, 1s)\nRULE\n\n >   Type your message\n\n ~/shop",
}


def play(case):
    simulation = Simulation(default_mode=case["mode"], stall_after=8)
    pane = simulation.pane(StandIn)
    pane.play(case)
    return simulation, pane


def still(agent, text, mode, size=(80, 24)):
    return {"agent": agent, "mode": mode, "size": size, "screens": [{"rows": text.rstrip("\n").split("\n")}]}


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
@pytest.mark.parametrize("name", CASES)
def test_report(name, restarts):
    case, expected = CASES[name], CASES[name]["expected"]
    simulation, pane = play(case)
    simulation.wait(9)
    if restarts and "next" not in case["screens"][-1]:  # one that loops comes back to the screen that was saved
        simulation.restart()
    simulation.wait(60 if "lasts" in case["screens"][-1] else 590)
    has_told = bool(simulation.notices)
    simulation.wait(60)
    assert (bool(pane.began_work), bool(pane.typed), pane.strays) == (expected["keys"], expected["keys"], [])
    if pane.began_work and "{reset}" in json.dumps(case["screens"]):
        assert pane.began_work >= RESET
    assert simulation.state(pane) in expected.get("states", [simulation.state(pane)])
    assert has_told == expected.get("notify", has_told)


def test_a_later_reset_replaces_a_nearer_one():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(LIMIT, 60)
    agent.say(LIMIT.replace("2pm", "4pm"), 2 * TWO_HOURS - 120)
    assert agent.typed == []
    simulation.wait(120)
    assert (agent.messages, len(simulation.notices)) == (["continue"], 2)


@pytest.mark.parametrize(("first", "then"), [("{later}", "{reset}"), ("12:05 PM", "{reset}")])
def test_the_newest_reset_in_an_error_menu_counts(first, then):
    rows = SCREENS["gemini/limit"]["text"].rstrip("\n")
    menus = [re.sub(r"\d+:\d\d PM UTC\. *", f"{at} UTC. ", rows).split("\n") for at in (first, then)]
    screens = [{"rows": menus[0], "lasts": 5}, {"rows": menus[1], "on": {"Enter": "work"}}]
    simulation, pane = play({"agent": "gemini", "mode": "recover", "size": (80, 24), "screens": screens})
    simulation.wait(700)
    assert (pane.typed, pane.began_work >= RESET) == (["\r"], True)


@pytest.mark.parametrize("is_seen", [True, False], ids=["watched", "while_down"])
def test_new_work_ends_a_limit_whose_banner_has_gone(is_seen):
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(LIMIT, 10)
    reply = ["  the end of a long reply"]
    if is_seen:
        agent.draw(1, is_working=True)
        agent.draw(1, is_working=False, transcript=reply)
    else:
        agent.transcript = reply
        simulation.restart()
    simulation.wait(2 * TWO_HOURS)
    assert agent.typed == []


def test_an_announced_failure_does_not_end_the_limit_that_it_was_about():
    box = ["", "─" * 80, "› {box}", "─" * 80, "  ? for shortcuts"]
    rows, osc = ["", "› fix the total", ""], ["7501;state=error:app=codex"]
    banner = "■ You've hit your usage limit. Try again at {reset}."
    screens = [{"rows": [*rows, banner, *box], "osc": osc, "lasts": 5}, {"rows": [*rows, *box]}]
    simulation, pane = play({"agent": "codex", "mode": "recover", "size": (80, 24), "screens": screens})
    simulation.wait(700)
    assert pane.began_work >= RESET


def test_a_note_about_a_background_command_does_not_hide_the_limit():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(f'{LIMIT}\n\n● Background command "npm test" completed (exit code 0)', TWO_HOURS + 120)
    assert agent.messages == ["continue"]


def test_a_message_of_the_person_ends_a_limit():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(LIMIT, 10)
    agent.say("❯ /model sonnet\n  ⎿  Set model to Sonnet", 2 * TWO_HOURS)
    assert agent.typed == []


def test_a_duration_is_read_once_though_its_banner_goes_and_comes_back():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say("∷ Rate limit reached. Try again in 2 hours.", 3000)
    shown = agent.transcript
    agent.draw(600, transcript=["  ◻ Task"] * 9)
    agent.draw(3700, transcript=shown)
    assert agent.messages == ["continue"]


def test_an_error_of_no_known_kind_gets_two_tries_and_is_then_told():
    error = "∷ API Error: The teapot is brewing"
    simulation = Simulation(remind_after=0)
    agent = simulation.agent()
    agent.replies.extend([error] * 9)
    agent.say(error, 40)
    simulation.restart()
    simulation.wait(3600)
    assert (agent.messages, simulation.state(agent)) == (["continue"] * 2, "needs-input")
    assert simulation.notices == ["claude needs you: 2 tries did not mend this error: API Error: The teapot is brewing"]


def test_moving_text_is_work_until_it_stops():
    simulation = Simulation()
    agent = simulation.agent()
    for words in range(1, 6):
        agent.draw(1, transcript=["● " + "more " * words])
    assert simulation.state(agent) == "working"
    simulation.wait(3)
    assert simulation.state(agent) == "idle"


def test_text_that_moves_slowly_is_not_nudged():
    simulation = Simulation(default_mode="drive", stall_after=8)
    agent = simulation.agent()
    for step in range(9):
        agent.draw(5, transcript=[f"  Step {step} of the checkout."])
    assert agent.typed == []


def test_an_agent_whose_shell_still_runs_is_nudged_only_after_half_an_hour():
    simulation = Simulation(default_mode="drive", stall_after=8)
    agent = simulation.agent()
    agent.say("❯ build it\n\n● The build is under way.\n\n✻ Cooked for 5s · 1 shell still running", 1700)
    assert agent.typed == []
    simulation.wait(200)
    assert len(agent.messages) == 1


@pytest.mark.parametrize(("lag", "asked"), [(0.4, ["other"]), (5, ["unknown", "other"])])
def test_a_title_that_runs_ahead_of_its_dialog_is_no_question_of_its_own(lag, asked):
    title = ["0;✋ Action Required"]
    dialog = ["╭────╮", "│ Do you want to proceed? │", "│ ● 1. Yes │", "│   2. No │", "╰────╯"]
    screens = [{"rows": ["✦ One moment."], "osc": title, "lasts": lag}, {"rows": dialog, "osc": title}]
    simulation, _ = play({"agent": "gemini", "mode": "recover", "size": (80, 24), "screens": screens})
    simulation.wait(10)
    assert [kind for (kind,) in simulation.entries("asked", "kind")] == asked


def test_an_unreadable_agent_is_told_once():
    simulation, pane = play(still("claude", "a layout that no profile knows", "recover"))
    simulation.wait(100)
    assert simulation.notices == []
    simulation.wait(100)
    simulation.restart()
    pane.play(CASES["limit-in-tool-output"])
    simulation.wait(10)
    pane.play(still("claude", "another such layout", "recover"))
    simulation.wait(3600)
    assert [f"`herd-hooks record -t {pane.id} " in notice for notice in simulation.notices] == [True]


def test_a_transcript_that_is_left_scrolled_back_is_told():
    simulation, _ = play(CASES["old-error-on-view"])
    simulation.wait(3600)
    assert simulation.notices == ["claude is not watched while its transcript is scrolled back"]


def buttons(name):
    return {
        "rows": (RECORDINGS / f"opencode/perm-over-draft-80x24.{name}.ansi").read_text(encoding="utf-8").split("\n")
    }


def test_only_the_person_moves_a_highlight_that_someone_has_moved():
    moved = buttons("moved")
    first = (
        "\n".join(moved["rows"]).replace("\x1b[48;5;215m", "").replace("Allow once", "\x1b[41mAllow once\x1b[48;5;234m")
    )
    screens = [moved | {"on": {"Left": 1}}, {"rows": first.split("\n"), "on": {"Enter": 2}}, buttons("after")]
    simulation, pane = play({"agent": "opencode", "mode": "auto", "size": (80, 24), "screens": screens})
    simulation.wait(10)
    assert (pane.typed, simulation.reasons("blocked")) == ([], ["someone has moved the highlight"])
    simulation.answer(simulation.engine.questions()[0], yes=True)
    assert pane.typed == ["Left", "\r"]


def test_a_line_that_a_repaint_doubles_or_drops_for_a_moment_is_not_news():
    simulation = Simulation({"id": "said", "match": {"contains": "three steps"}, "do": [{"log": "{match}"}]})
    agent, line = simulation.agent(), "● It has three steps."
    for times, pause in ((1, 1), (2, 0.1), (1, 1), (0, 0.45), (1, 1), (2, 0.1), (1, 5)):
        agent.draw(pause, transcript=[line] * times)
    assert len(simulation.matches()) == 1
    agent.draw(2, transcript=[line] * 2)
    assert len(simulation.matches()) == 2
