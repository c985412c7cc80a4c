import pytest

from herd_hooks.engine.events import Cancel, Dequeue, Gone, Rearm
from herd_hooks.engine.facts import Program
from herd_hooks.screen.model import Capture
from tests.support.simulation import NOON, Simulation

DONE = "● It is done."


def queued(*texts, replies=(), **settings):
    simulation = Simulation(**{"remind_after": 0, **settings})
    agent = simulation.agent()
    agent.replies.extend(replies)
    agent.draw(2, is_working=True)
    for text in texts:
        simulation.send(agent, text)
    simulation.wait(5)
    return simulation, agent


@pytest.mark.parametrize("crash", [None, "before"])
@pytest.mark.parametrize("mode", ["recover", "watch", "drive"])
def test_one_goes_per_turn_in_order(mode, crash):
    simulation, agent = queued("first", "second token=hunter2hunter2", default_mode=mode)
    assert agent.typed == []
    simulation.crash_at_send = crash
    agent.say(DONE, 60)
    assert agent.messages == ["first"]
    simulation.restart()
    agent.say(DONE, 60)
    assert (agent.messages, simulation.engine.queue()) == (["first", "second token=hunter2hunter2"], [])


def pasted(text):
    simulation, agent = queued(text, "next")
    agent.say(DONE)
    while not agent.draft:
        simulation.wait(0.001)
    return simulation, agent


@pytest.mark.parametrize("hindrance", ["a long gap", "the person's words", "a dialog", "an outdated store"])
def test_a_draft_that_a_crash_has_left_gets_no_enter_after(hindrance):
    simulation, agent = pasted("first")
    is_outdated = hindrance == "an outdated store"
    simulation.restart(300 if hindrance == "a long gap" else 1, outdated=[agent.id] if is_outdated else [])
    if hindrance == "the person's words":
        agent.draw(draft="first, or rather")
    elif hindrance == "a dialog":
        agent.ask_to_run("npm install")
    simulation.wait(60)
    given_back = [(each.text, each.may_have_arrived) for each in simulation.given_back]
    assert (len(agent.typed), given_back) == (1, [("first", True), ("next", True)][: 1 + is_outdated])
    assert not any("was not sent" in notice for notice in simulation.notices)


def test_one_in_flight_when_the_pane_closed_unseen_may_have_arrived():
    simulation, agent = pasted("first")
    del simulation.panes[agent.id]
    simulation.restart()
    simulation.feed(Gone(agent.id))
    assert [(each.text, each.may_have_arrived) for each in simulation.given_back] == [("first", True), ("next", False)]


def test_a_queue_outlives_its_panes_unreadable_state():
    simulation, agent = queued("first")
    simulation.disk.clear()
    simulation.restart()
    agent.say(DONE, 60)
    assert agent.messages == ["first"]


def test_a_task_and_its_conversation_keep_their_times():
    simulation, agent = queued("first")
    agent.replies.append(DONE)
    agent.say(DONE, 60)
    simulation.feed(Gone(agent.id))
    (task,), (conversation,) = simulation.tasks.values(), simulation.conversations.values()
    assert (task.state, task.conversation, conversation.agent) == ("done", conversation.id, "claude")
    assert NOON <= conversation.began_at < task.queued_at < task.began_at < task.ended_at < conversation.ended_at


@pytest.mark.parametrize("goes_on", ["rearm", "a turn"])
def test_none_overtakes_one_that_a_stalled_agent_did_not_take(goes_on):
    simulation, agent = queued("first", "second", "third")
    agent.is_deaf = True
    agent.say(DONE, 60)
    assert (len(agent.typed), [each.text for each in simulation.given_back]) == (1, ["first"])
    assert "2 queued for claude, but the task before it was given back" in simulation.notices[-1]
    agent.is_deaf = False
    if goes_on == "rearm":
        simulation.feed(Rearm(agent.id))
    else:
        agent.draw(5, is_working=True)
        agent.say(DONE)
    simulation.wait(60)
    assert agent.messages == ["second"]


def test_an_agent_that_shows_the_text_late_still_gets_it():
    simulation, agent = queued("first")
    press = agent.press
    agent.press = lambda text: press(text) if text == "\r" else simulation.later(6, lambda: press(text))
    agent.say(DONE, 60)
    assert (agent.messages, simulation.given_back) == (["first"], [])


def test_an_error_is_waited_out():
    _, agent = queued("next", replies=[DONE])
    agent.say("∷ API Error: 529 Overloaded", 120)
    assert agent.messages == ["continue", "next"]


HOLDS = {
    "a dialog": lambda agent: agent.ask_to_run("npm install"),
    "a draft": lambda agent: agent.draw(is_working=False, draft="my own words"),
    "a limit": lambda agent: agent.say("❯ go\n  ⎿  You've hit your weekly limit · resets 8pm (UTC)"),
    "the mode off": lambda agent: (agent.change(mode_option="off"), agent.say(DONE), agent.simulation.restart()),
    "a pause": lambda agent: (agent.change(paused=True), agent.say(DONE)),
}


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
def test_it_waits_for(hold):
    simulation, agent = queued("next")
    hold(agent)
    simulation.wait(3600)
    assert (agent.typed, len(simulation.engine.queue())) == ([], 1)


STOPS = {"a question": "● Should I deploy?", "a refusal": "❯ push\n  ⎿  Interrupted", "cancel": DONE}


@pytest.mark.parametrize("stop", STOPS)
def test_after_a_question_or_a_no_it_waits_for_the_person(stop):
    simulation, agent = queued("next")
    if stop == "cancel":
        simulation.feed(Cancel(agent.id))
    agent.say(STOPS[stop], 600)
    assert (agent.typed, len(simulation.notices)) == ([], stop != "cancel")
    assert "rearm" in simulation.engine.queue()[0]["held"]
    assert simulation.engine.has_reached(agent.id, ["idle"])
    simulation.feed(Rearm(agent.id))
    simulation.wait(5)
    assert (agent.messages, simulation.engine.questions()) == (["next"], [])


@pytest.mark.parametrize("how", ["another agent", "a shell", "closed", "closed while no daemon ran"])
def test_it_belongs_to_one_process(how):
    simulation, agent = queued("next")
    if how.startswith("closed"):
        del simulation.panes[agent.id]
        simulation.restart() if how != "closed" else None
        simulation.feed(Gone(agent.id))
    else:
        agent.change(
            program=Program("2/2", "claude", agent="claude") if "agent" in how else Program("2/", "sh", "shell")
        )
        agent.say(DONE, 60)
    assert (agent.typed, [each.text for each in simulation.given_back]) == ([], ["next"])
    assert simulation.notices[-1].endswith("has it: next")


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("launched_over", ["", "$ claude\n"], ids=["a blank pane", "a shell"])
@pytest.mark.parametrize(("becomes", "is_sent"), [("1 1 claude/1", True), ("1 2 claude/2", False)])
def test_a_launcher_passes_it_on_only_to_the_agent_that_it_becomes(becomes, is_sent, launched_over, restarts):
    simulation = Simulation()
    agent = simulation.agent()
    agent.capture = lambda: Capture(launched_over + "\n" * 39, agent.width, 40, (0, 1), True)
    agent.change(program=Program("1 1 node/1", "claude", agent="claude"))
    agent.draw(2)
    simulation.send(agent, "next")
    simulation.restart() if restarts else None
    simulation.wait(2)
    del agent.capture
    agent.change(program=Program(becomes, "claude", agent="claude"))
    agent.draw(5)
    given_back = [each.text for each in simulation.given_back]
    assert (agent.messages, given_back) == ((["next"], []) if is_sent else ([], ["next"]))


@pytest.mark.parametrize("restarts", [False, True])
def test_an_agent_that_starts_over_by_exec_is_another(restarts):
    simulation, agent = queued("next")
    simulation.restart() if restarts else None
    agent.change(program=Program("1 newer/1", "claude", agent="claude"))
    agent.say(DONE, 60)
    assert (agent.typed, [each.text for each in simulation.given_back]) == ([], ["next"])


def test_a_removed_message_is_not_sent():
    simulation, agent = queued("first", "second")
    simulation.feed(Dequeue("first"))
    agent.say(DONE, 5)
    assert agent.messages == ["second"]


def test_an_agent_is_not_at_rest_between_two_messages():
    simulation, agent = queued("first", "second", replies=[DONE, DONE])
    agent.say(DONE, 0.5)
    while not simulation.engine.has_reached(agent.id, ["idle"]):
        simulation.wait(0.05)
    assert (agent.messages, agent.is_working) == (["first", "second"], False)
