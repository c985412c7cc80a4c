"""Whatever waits for the person without a prompt is a question of the kind `stopped`."""

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Checkout, Program
from tests.engine.test_restore import come_back, cut_power, working
from tests.support.simulation import Simulation

LOGIN = "∷ API Error: 401 Invalid API key · Please run /login"
FULL = "❯ the task\n  ⎿  Context limit reached · /compact or /clear to continue"
OVERLOADED = "∷ API Error: 529 Overloaded"
DONE = "● Done. All 12 tests pass."


def stopped_at(message, **settings):
    simulation = Simulation(**settings)
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    agent.say(message, then=2)
    return simulation, agent


def causes(simulation):
    return [(each["kind"], each["cause"]) for each in simulation.engine.questions()]


@pytest.mark.parametrize(
    ("message", "mode", "cause", "options"),
    [
        (LOGIN, "recover", "login", ["Try again"]),
        (FULL, "recover", "context", ["Compact and go on"]),
        ("∷ API Error: 400 model_not_found", "recover", "attention", ["Try again"]),
        ("❯ the task\n  ⎿  Credit balance too low · Add funds", "recover", "billing", ["Try again"]),
        (OVERLOADED, "watch", "error", ["Try again"]),
    ],
)
def test_what_is_left_to_the_person_is_in_the_inbox_and_is_notified_once(message, mode, cause, options):
    simulation, _ = stopped_at(message, default_mode=mode)
    [question] = simulation.engine.questions()
    assert (question["cause"], question["options"], question["takes_text"]) == (cause, options, True)
    assert simulation.entries("notify", "question") == [(question["id"],)]


def test_an_error_that_a_rule_will_resume_is_no_stop():
    simulation, agent = stopped_at(OVERLOADED)
    simulation.wait(30)
    assert (agent.messages, simulation.entries("asked")) == (["continue"], [])


def test_a_declared_wait_is_a_stop():
    simulation = Simulation()
    pane = simulation.pane()
    simulation.feed(events.Declared(pane.id, "needs-input"))
    simulation.wait(1)
    assert (simulation.engine.summary(), causes(simulation)) == ("1 waiting", [("stopped", "attention")])


def test_a_typed_reply_goes_ahead_of_the_queue():
    simulation, agent = stopped_at(LOGIN)
    simulation.send(agent, "the next task")
    agent.replies.append(DONE)
    assert simulation.answer(simulation.engine.questions()[0], text="try again", then=10).error == ""
    assert (agent.messages, causes(simulation)) == (["try again", "the next task"], [])
    assert simulation.entries("answered", "by", "answer") == [("cli", "try again")]


@pytest.mark.parametrize("reply", [{"option": "compact and go on"}, {"text": "/compact"}])
def test_compacting_goes_on_with_the_cut_turn_before_the_queue(reply):
    simulation, agent = stopped_at(FULL)
    simulation.send(agent, "the next task")
    assert simulation.answer(simulation.engine.questions()[0], **reply, then=90).error == ""
    assert agent.messages == ["/compact"]
    agent.replies.append(DONE)
    agent.say("  ⎿  Compacted", then=10)
    assert agent.messages == ["/compact", "continue", "the next task"]


def test_a_compact_that_is_sent_does_not_wait_behind_the_stuck_tasks():
    simulation, agent = stopped_at(FULL)
    for text in ("the next task", "/compact"):
        simulation.send(agent, text)
    agent.replies.extend(["  ⎿  Compacted", DONE, DONE])
    simulation.wait(30)
    assert agent.messages == ["/compact", "continue", "the next task"]
    assert simulation.tasks["/compact"].outcome == "done"


@pytest.mark.parametrize(
    ("reply", "error"),
    [({"yes": True}, "no plain yes or no"), ({"option": "Exit"}, "no option 'Exit'"), ({"text": " "}, "is empty")],
)
def test_a_reply_that_does_not_fit_types_nothing(reply, error):
    simulation, agent = stopped_at(LOGIN)
    assert error in simulation.answer(simulation.engine.questions()[0], **reply).error
    assert (agent.typed, causes(simulation)) == ([], [("stopped", "login")])


def test_a_stop_keeps_its_id_over_a_restart_and_closes_when_its_cause_has_gone():
    simulation, agent = stopped_at(LOGIN)
    [before] = simulation.engine.questions()
    simulation.restart()
    simulation.wait(2)
    assert [each["id"] for each in simulation.engine.questions()] == [before["id"]]
    agent.say("● Login successful.", then=2)
    assert causes(simulation) == []


def test_a_stop_without_a_pane_is_counted_reminded_of_and_answered_once():
    simulation = Simulation()
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    simulation.feed(events.Gone(simulation.panes.pop(agent.id).id))
    simulation.restart()
    simulation.wait(601)
    [question] = simulation.engine.questions()
    assert (question["pane"], simulation.engine.summary()) == ("", "1 waiting")
    assert simulation.entries("notify", "about") == [("death",), ("reminder",)]
    assert "takes no text" in simulation.answer(question, text="hello").error
    assert simulation.answer(question, option="Dismiss").error == ""
    assert "has closed" in simulation.answer(question, option="Dismiss").error
    simulation.restart()
    assert (simulation.entries("answered", "answer"), causes(simulation)) == ([("Dismiss",)], [])


def test_a_stop_without_a_pane_is_closed_by_its_cause():
    simulation, _ = working()
    cut_power(simulation)
    assert causes(simulation) == [("stopped", "lost")]
    come_back(simulation)
    assert (causes(simulation), simulation.entries("answered", "is_gone")) == ([], [(True,)])


def test_a_death_outlives_the_pane():
    simulation = Simulation()
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    simulation.feed(events.Gone(simulation.panes.pop(agent.id).id))
    simulation.restart()
    assert causes(simulation) == [("stopped", "died")]


def test_a_death_closes_when_the_agent_runs_there_again():
    simulation = Simulation()
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    agent.change(program=Program("2/2", "sh", "shell"))
    agent.draw(2)
    assert causes(simulation) == [("stopped", "died")]
    agent.change(program=Program("3/3", "claude", agent="claude"))
    agent.draw(2, is_working=False)
    assert causes(simulation) == []


@pytest.mark.parametrize(("other_root", "warnings"), [("/srv/shop", 1), ("/srv/shop-2", 0)])
def test_two_agents_that_edit_in_one_checkout_are_warned_of_once(other_root, warnings):
    simulation = Simulation()
    agents = [simulation.agent(checkout=Checkout(root, "/srv/shop")) for root in ("/srv/shop", other_root)]
    for agent in agents:
        agent.draw(2, is_working=True)
    for number, agent in enumerate(agents * 2):
        agent.draw(2, transcript=[f"● Update(src/cart{number}.js)"])
    assert sum("edit in one checkout" in each for each in simulation.notices) == warnings
