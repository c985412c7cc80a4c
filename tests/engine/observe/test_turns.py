"""What follows a turn, and that nothing stops in silence."""

import pytest

from herd_hooks.engine.events import Cancel, Gone, Noticed, Rearm
from herd_hooks.engine.facts import Program
from herd_hooks.engine.observe import turns
from tests.screen.samples import LABELS, recorded
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

SHELL = Program("2/2 shell", "bash", "shell")
INTERRUPTED = "❯ push it\n  ⎿  Interrupted · What should Claude do instead?"
ASKING = "● This cannot be undone. Should I run it against production?"


def after_turn(reply, *rules, work=5, then=5, **settings):
    simulation = Simulation(*rules, **{"remind_after": 0, **settings})
    agent = simulation.agent()
    agent.draw(work, is_working=True)
    agent.say(reply, then)
    return simulation, agent


ENDINGS = {
    "done": ("● All 12 tests pass.", "finished"),
    "asking": (ASKING, "idle"),
    "interrupted": (INTERRUPTED, "idle"),
    "background": ("● I'll wait for the build to finish.", "idle"),
    "drifted": ("● Step 1 is done. Next I will write the tests.", "stalled"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_only_an_agent_that_drifted_off_is_nudged(ending):
    simulation, agent = after_turn(ENDINGS[ending][0], default_mode="drive", then=115)
    simulation.restart()
    simulation.wait(600)
    assert (simulation.entries("turn", "ending"), bool(agent.typed)) == ([(ending,)], ending == "drifted")
    assert ending == "drifted" or simulation.state(agent) == ENDINGS[ending][1]


NO_TASK = [name for name in LABELS if name.endswith(("declined", ".empty", "trust.after"))]


@pytest.mark.parametrize("name", NO_TASK)
def test_no_real_agent_is_nudged_when_fresh_or_after_a_refusal_at_the_pane(name, monkeypatch):
    simulation = Simulation(default_mode="drive")
    agent = simulation.agent()
    if name.endswith("declined"):
        agent.ask_to_run("git push", 2)
    monkeypatch.setattr("herd_hooks.engine.observe.reading.read_agent", lambda *_: recorded(name))
    agent.draw(600, menu=None)
    assert simulation.engine.describe(agent.id)["ending"] == ("interrupted" if "declined" in name else "unbegun")
    assert agent.typed == []


def test_an_agent_that_goes_on_after_a_no_is_not_nudged():
    simulation = Simulation(default_mode="drive")
    agent = simulation.agent()
    agent.ask_to_run("git push", 2)
    simulation.answer(simulation.engine.questions()[0], yes=False, then=0.5)
    agent.draw(3, is_working=True)
    agent.say("● I have not pushed.", 600)
    assert agent.messages == []


@pytest.mark.parametrize("ending, typed", [("done", True), ("drifted", False), ("asking", False)])
def test_herds_rules_keep_their_markers_but_never_type_after_a_question(ending, typed):
    _, agent = after_turn(ENDINGS[ending][0], {"id": "herd", "on": "stall", "do": [{"text": "go"}]}, then=130)
    assert agent.messages == ["go"] * typed


def test_a_hooks_word_on_background_work_holds_the_nudge_for_a_while():
    simulation, agent = after_turn("● I have started it.", default_mode="drive", then=0.1)
    turns.take_report(simulation.engine._ctx, simulation.engine._panes[agent.id], "I have started it.", True)
    simulation.wait(turns.LONGEST_BACKGROUND - 10)
    assert agent.messages == []
    simulation.wait(20)
    assert len(agent.messages) == 1


@pytest.mark.parametrize("reply, message", [({"text": "wait"}, "wait"), ({"yes": False, "text": "Wait"}, "No. Wait")])
def test_a_closing_question_is_told_and_takes_a_reply(reply, message):
    simulation, agent = after_turn(ASKING)
    (question,) = simulation.engine.questions()
    assert (question["kind"], question["yes"], simulation.notices) == ("closing", "Yes", [f"claude asks: {ASKING[2:]}"])
    assert (simulation.answer(question, **reply).error, agent.messages) == ("", [message])
    assert simulation.entries("answered", "by", "answer") == [("cli", message)]


def test_a_long_turn_is_told_once_and_is_unread_until_a_visit():
    simulation, agent = after_turn("● All 12 tests pass.", work=90)
    simulation.restart()
    agent.change(person_idle=500)
    simulation.wait(60)
    assert simulation.notices == ["claude has finished after 1m30s: All 12 tests pass."]
    assert simulation.engine.summary() == "1 done"
    agent.change(person_idle=1)
    simulation.feed(Noticed(agent.id))
    simulation.wait(1)
    assert simulation.engine.summary() == ""


def test_a_pause_within_a_turn_does_not_end_it():
    simulation, agent = after_turn("● First I read it.", work=40, then=0.8)
    agent.draw(40, is_working=True)
    agent.say("● The cart is finished.", 5)
    assert (len(simulation.entries("turn")), len(simulation.notices)) == (1, 1)


@pytest.mark.parametrize("is_working, idle, notices", [(True, None, 1), (True, 1, 0), (False, None, 0)])
@pytest.mark.parametrize("how", ["shell", "closed"])
def test_an_agent_that_dies_in_mid_turn_is_told_unless_the_person_did_it(how, is_working, idle, notices):
    simulation = Simulation()
    agent = simulation.agent(person_idle=idle)
    agent.draw(5, is_working=is_working)
    agent.change(program=SHELL)
    simulation.feed(Gone(agent.id)) if how == "closed" else agent.draw(5)
    assert [text.partition(":")[0] for text in simulation.notices] == ["claude stopped in mid-turn"] * notices


def test_an_open_question_is_told_again_at_growing_intervals():
    simulation = Simulation()
    simulation.agent().ask_to_run("npm install", 1000)
    simulation.restart()
    simulation.wait(3300)
    assert [text.split()[3] for text in simulation.notices[1:]] == ["10m00s", "30m00s", "1h10m"]


def test_a_blocked_rule_and_a_rule_at_its_cap_are_told_once():
    simulation = Simulation(YES | {"max_per_pane": 1}, remind_after=0)
    blocked, capped = simulation.pane(), simulation.pane()
    blocked.print(f"will remove the index\n{QUESTION}", then=5)
    for _ in range(4):
        capped.print(f"\n{QUESTION}", then=1000)
    assert ["is blocked" in simulation.notices[0], simulation.notices[1:]] == [
        True,
        ["the rule yes has stopped: `max_per_pane` is reached"],
    ]


BETWEEN = {"nothing": 3, "another approval": 5, "an edit": 5, "a message": 5}


@pytest.mark.parametrize("between, approvals", BETWEEN.items())
def test_the_same_command_over_and_over_goes_to_the_person(between, approvals):
    simulation = Simulation(default_mode="auto", max_repeats=3)
    agent = simulation.agent()
    for round_ in range(5):
        agent.ask_to_run("npm test", 1.5)
        if agent.menu:
            break
        agent.draw(1.5, is_working=True)
        if between == "another approval":
            agent.ask_to_run("ls", 1.5)
        elif between == "an edit":
            agent.draw(1.5, transcript=[*agent.transcript, "", "● Update(cart.js)", f"  ⎿  {round_} + total"])
        elif between == "a message":
            agent.say("● It fails.", 5)
            agent.draw(1.5, is_working=True)
    assert simulation.entries("answered", "subject").count(("npm test",)) == approvals
    assert len(simulation.engine.questions()) == (between == "nothing")


def test_rearm_brings_back_what_cancel_dropped():
    simulation = Simulation(YES | {"do": [{"wait": 5}, {"text": "y"}], "max_per_pane": 1})
    pane = simulation.pane()
    pane.print(QUESTION, then=1)
    simulation.feed(Cancel(pane.id))
    simulation.restart()
    simulation.wait(60)
    assert (pane.typed, simulation.engine.held_back(pane.id)) == ([], ["yes"])
    simulation.feed(Rearm(pane.id))
    simulation.wait(6)
    assert (pane.typed, simulation.engine.held_back(pane.id)) == (["y\r"], [])
