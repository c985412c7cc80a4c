"""An agent in mid-turn is captured less often than once a second, and nothing is seen later for it."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from statistics import mean

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.observe import animation
from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.styles import strip_styles
from tests.support.casts import AGENTS, RECORDINGS
from tests.support.films import Screening, film_of
from tests.support.simulation import config_of

FILMS = {
    **{
        f"{agent} {cast}": RECORDINGS / agent / f"{cast}.cast"
        for agent in AGENTS
        for cast in ("working", "perm-npm-test")
    },
    **{agent: RECORDINGS.parent / "turns" / f"{agent}.cast" for agent in ("copilot", "opencode", "pi", "qwen")},
}
PHASES = (0, 0.33, 0.67)  # of the grid of routine captures


def logging(pattern, **more):
    return {"id": "mine", "match": {"regex": pattern}, "do": [{"log": "{match}"}], "cooldown": 0, **more}


def screenings(name, *rules):
    runs = [Screening(*rules, default_mode="watch") for _ in PHASES]
    for simulation, phase in zip(runs, PHASES, strict=True):
        pane = simulation.film_pane(name.split()[0])
        simulation.wait(phase)
        pane.play(film_of(FILMS[name]))
        simulation.wait(3)
    return runs


def capture_every_second(monkeypatch):
    for name in ("is_unchanged", "is_in_mid_turn"):
        monkeypatch.setattr(animation, name, lambda *_: False)


def delays(run, reference):
    """For each state or dialog that the reference knew for a second, how much later `run` knew it."""
    spans = [*pairwise([*run.known, (run.steady, None)])]
    lasting = [(at, until, shown) for (at, shown), (until, _) in pairwise([*reference.known, (reference.steady, None)])]
    return [
        next(since for (since, its), (end, _) in spans if its == shown and end > at and since < until) - at
        for at, until, shown in lasting
        if until - at >= 1
    ]


@pytest.mark.parametrize("name", FILMS)
def test_a_recording_takes_fewer_captures_and_nothing_is_known_later(name, monkeypatch):
    rule = logging("payment reference|completes the tour")  # words of the `working` recordings' streaming reply
    runs = screenings(name, rule)
    capture_every_second(monkeypatch)
    pairs = list(zip(runs, screenings(name, rule), strict=True))
    later = [delay for pair in pairs for delay in delays(*pair)]
    assert len(later) >= 2 * len(PHASES) and max(later) < 0.05 and mean(later) < 0.005
    assert sum(run.captures - reference.captures for run, reference in pairs) < 0
    for run, reference in pairs:
        assert run.entries("turn", "ending") == reference.entries("turn", "ending")
        assert set(run.matches()) == set(reference.matches())
        assert ("completes the tour" in run.matches()) == name.endswith("working")
        assert all(first_match(run, text) < first_match(reference, text) + 0.05 for text in run.matches())
    assert states_where_a_glance_shows_work(name) == {"working"}


def first_match(run, text):
    return next(time for time, matched in run.entries("match", "time", "matched") if matched == text)


def states_where_a_glance_shows_work(name):
    profile, now = config_of().profile(name.split()[0]), datetime.now(UTC)
    return {
        read_agent(profile, screen, now).state
        for screen in {frame.screen for frame in film_of(FILMS[name])}
        if read_agent(profile, replace(screen, text=strip_styles(screen.text)), now).state == "working"
    }


def spinning(*rules):
    """Claude in mid-turn, and a function that turns its spinner for some seconds, printing `also` with each frame."""
    simulation = Screening(*rules)
    agent = simulation.agent()
    agent.draw(0.5, transcript=["❯ fix the cart", "", "✻ Pondering… (1s)"], is_working=True)
    simulation.captures = 0

    def spin(seconds, also=""):
        for frame in range(round(seconds * 10)):
            text = f"\x1b[H\x1b[2B{'✢✶✻'[frame % 3]}\x1b[5C{'Pondering'[frame % 9]} {frame}{also}"
            simulation.feed(events.Output(agent.id, text.encode()))
            simulation.wait(0.1)

    return simulation, agent, spin


def test_a_spinner_alone_is_captured_every_five_seconds():
    simulation, _, spin = spinning(logging("tests failed"))
    spin(60)
    assert 10 <= simulation.captures <= 12 and simulation.glances == 0


def test_new_words_bring_a_glance_each_second():
    simulation, _, spin = spinning(logging("tests failed"))
    spin(60, also="\r\nprose")
    assert 10 <= simulation.captures <= 12 and simulation.captures + simulation.glances >= 59


def test_a_rule_s_words_are_found_when_the_agent_skips_the_letters_that_were_there():
    simulation, agent, spin = spinning(logging("tests failed"))
    spin(1.3)
    agent.transcript.insert(1, "● 3 tests failed.")
    spin(1.05, also="\r\n● 3 te\x1b[1Cts f\x1b[2Cled")
    assert simulation.matches() == ["tests failed"]


def test_a_rule_whose_words_are_on_the_screen_sees_each_change_of_a_digit():
    simulation, agent, spin = spinning(logging(r"\d+ tests failed"))
    for count in range(4):
        agent.transcript[1] = f"● {count} tests failed."
        spin(1.05, also="" if count else "\r\n● 0 tests failed")
    assert simulation.matches() == [f"{count} tests failed" for count in range(4)]


def test_a_state_rule_that_reads_a_working_agent_s_screen_keeps_its_captures():
    simulation, agent, spin = spinning(logging(r"\(90s\)", on="state", states=["working"], scope="screen"))
    spin(1.3)
    agent.transcript[-1] = "✻ Pondering… (90s)"
    spin(1.05)
    assert simulation.matches() == ["(90s)"]


def test_a_dialog_of_unknown_words_beside_a_spinner_is_seen_within_a_second():
    simulation, agent, spin = spinning()
    spin(1.3)
    agent.menu = ([" Which colour?"], ["Red", "Blue"])
    spin(1.1, also="\r\n Which colour?")
    assert simulation.state(agent) == "needs-input"


def test_a_turn_that_ends_without_a_word_in_a_pane_that_never_falls_quiet_is_seen():
    simulation, agent, spin = spinning()
    spin(1.3)
    agent.transcript[-1], agent.is_working = "● It is fixed.", False
    for second in range(16):
        simulation.feed(events.Output(agent.id, b"\r%d" % second))
        simulation.wait(0.1)
    assert simulation.known[-1][1] == ("idle", None)


def test_frames_that_are_held_back_may_be_words_in_another_script():
    simulation, agent, spin = spinning(logging("失败了"))
    spin(1.3)
    simulation.feed(events.Output(agent.id, "\r✻ 测试".encode(), repeats_for=3))
    simulation.wait(1)
    agent.transcript[1] = "● 测试失败了。"
    simulation.wait(1.05)
    assert simulation.matches() == ["失败了"]


def test_empty_frames_after_a_hint_leave_captures_for_the_dialog():
    simulation, agent, _ = spinning()
    for _ in range(4):
        simulation.feed(events.Output(agent.id, b"\x1b]7501;state=%d\a" % simulation.captures))
        for _ in range(15):
            simulation.feed(events.Output(agent.id, b"\x1b[?2026h\x1b[9;3H\x1b[?2026l"))
            simulation.wait(0.01)
    agent.ask_to_run("make deploy", then=0.05)
    assert simulation.state(agent) == "needs-input"


@pytest.mark.parametrize("phase", [0.1, 0.4, 0.75, 0.95])
@pytest.mark.parametrize(("agent", "within"), [("claude", 0.05), ("codex", 0.05), ("gemini", 0.05), ("aider", 0.45)])
def test_a_turn_s_end_is_known_at_once_from_a_hint_and_else_when_the_pane_is_quiet(agent, within, phase):
    simulation, frames = Screening(), film_of(FILMS[f"{agent} working"])
    profile, now = config_of().profile(agent), datetime.now(UTC)
    last = max(at for at, frame in enumerate(frames) if read_agent(profile, frame.screen, now).state == "working")
    pane = simulation.film_pane(agent)
    simulation.wait(phase)
    pane.play(frames[: last + 2])
    simulation.wait(within)
    assert [state for _, (state, _) in simulation.known[-2:]] == ["working", "idle"]


def test_words_of_a_turn_s_end_in_every_frame_bring_captures_only_once():
    simulation, _, spin = spinning()
    spin(60, also="\r\n? for shortcuts")
    assert simulation.captures <= 15


def test_the_starts_of_turns_share_their_captures_and_a_dialog_does_not_wait():
    simulation = Screening()
    agents = [simulation.agent() for _ in range(3)]
    simulation.wait(2.012)
    for number, agent in enumerate(agents):
        agent.is_working = True
        simulation.feed(events.Output(agent.id, b"\x1b]0;task %d\a" % number))
        simulation.wait(0.02)
    simulation.wait(0.15)
    assert len({round(simulation.engine._panes[agent.id].status.since, 2) for agent in agents}) == 1
    assert [simulation.state(agent) for agent in agents] == ["working"] * 3
    agents[0].ask_to_run("make deploy", then=0.035)
    assert simulation.state(agents[0]) == "needs-input"
