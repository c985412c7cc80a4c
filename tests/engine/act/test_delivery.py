"""What real agents do with keys and text."""

import pytest

from tests.support.simulation import Simulation


def test_enter_waits_until_a_new_dialog_takes_keys():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.is_deaf = True
    agent.ask_to_run("npm test", 0.2)
    agent.is_deaf = False
    simulation.wait(1)
    assert (agent.typed, agent.picked) == (["\r"], ["Yes"])
    assert len(simulation.reasons("dispatch")) == 1


def test_a_dialog_that_is_replaced_during_that_wait_is_not_confirmed():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.ask_to_run("npm test", 0.2)
    agent.ask_to_run("rm -rf build", 10)
    assert (agent.typed, simulation.reasons("sent")) == ([], [])


def test_a_blinking_bullet_does_not_pass_for_an_answer():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.is_deaf = True
    agent.ask_to_run("npm test")
    for second in range(10):
        agent.draw(1, transcript=[f"{'● '[second % 2]} Running the tests ({second}s)"])
    assert (agent.typed, simulation.reasons("sent")) == (["\r"], ["the dialog is still there"])


def sending(text):
    return Simulation({"id": "next", "on": "state", "states": ["finished"], "max_per_pane": 1, "do": [{"text": text}]})


@pytest.mark.parametrize(
    "text, message",
    [("Read @cart", "Read @cart "), ("Read @cart now", "Read @cart now"), ("Ask a@b", "Ask a@b")],
    ids=["a mention at the end", "a mention within", "an address"],
)
def test_a_space_closes_the_list_of_completions(text, message):
    simulation = sending(text)
    agent = simulation.agent()
    agent.say("● The cart is finished.", 10)
    assert (agent.messages, simulation.notices) == ([message], [])


def test_an_enter_that_only_changes_the_draft_is_reported_and_not_repeated():
    simulation = sending("Read the cart")
    agent = simulation.agent()
    press = agent.press
    agent.press = lambda text: agent.draw(draft="Read the cart.js") if text == "\r" else press(text)
    agent.say("● The cart is finished.", 60)
    assert (agent.typed.count("\r"), simulation.reasons("sent")) == (1, ["Enter left other text in the input box"])


def test_a_resume_does_not_follow_a_draft_that_has_just_been_sent():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say("∷ API Error: 529 Overloaded", 2)
    agent.draw(20, draft="try another way")
    agent.draw(1.5, draft="")
    agent.draw(600, is_working=True)
    assert agent.typed == []


def test_a_limit_menu_that_opens_after_its_banner_is_still_left():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say("❯ go on\n  ⎿  You've hit your weekly limit · resets 2pm (UTC)", 1)
    agent.ask([" What do you want to do?", ""], ("Stop and wait for limit to reset", "Upgrade your plan"), 10)
    assert (agent.picked, agent.messages) == (["Stop and wait for limit to reset"], [])
    simulation.wait(7300)
    assert agent.messages == ["continue"]
