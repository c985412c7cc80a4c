"""The door: each question gets one answer, from a rule or a person."""

import pytest

from herd_hooks.engine.effects import Menu
from herd_hooks.engine.events import Cancel, Finished, Gone
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

INSTALL = "npm install left-pad"
TELL = YES | {"id": "tell", "do": [{"notify": "it asks"}]}
OPTIONS = [{"label": "Go", "value": "y"}, {"label": "Halt", "value": "n"}]
ASK = YES | {"id": "ask", "match": {"contains": "Branch?"}, "do": [{"ask": {"question": "On?", "options": OPTIONS}}]}


def at_dialog(command=INSTALL, *rules, facts=None, **settings):
    simulation = Simulation(*rules, **settings)
    agent = simulation.agent(**facts or {})
    agent.ask_to_run(command, 2)
    (question,) = simulation.engine.questions()
    return simulation, agent, question


def at_prompt(text, *rules, **facts):
    simulation = Simulation(*rules)
    pane = simulation.pane(**facts)
    pane.print(text, then=1)
    (question,) = simulation.engine.questions()
    return simulation, pane, question


def closings(simulation):
    return simulation.entries("answered", "by", "answer", "approves")


REPLIES = {
    "yes": ({"yes": True}, "Yes", True),
    "no": ({"yes": False}, "No", False),
    "an option": ({"option": "yes, and don’t ask again"}, "Yes, and don't ask again", None),
}


@pytest.mark.parametrize("reply, picked, approves", REPLIES.values(), ids=REPLIES)
def test_a_person_answers_a_dialog(reply, picked, approves):
    simulation, agent, question = at_dialog()
    assert (question["subject"], question["verdict"]) == (INSTALL, "ask")
    assert simulation.answer(question, **reply).error == ""
    assert (agent.picked, closings(simulation)) == ([picked], [("cli", picked, approves)])
    assert simulation.engine.questions() == []


def test_no_tells_the_agent_why():
    simulation, agent, question = at_dialog()
    assert simulation.answer(question, yes=False, text="use the one we have", then=8).error == ""
    assert (agent.picked, agent.messages) == (["No"], ["use the one we have"])


def test_a_rule_answers_through_the_same_door():
    simulation = Simulation(YES, default_mode="auto")
    simulation.agent().ask_to_run("npm test", 2)
    simulation.pane().print(QUESTION, then=1)
    assert closings(simulation) == [("rule", "Yes", True), ("rule", "y", True)]
    assert simulation.entries("answered", "question") == simulation.entries("asked", "question")


@pytest.mark.parametrize("facts", [{"paused": True}, {"mode_option": "watch"}, {"person_idle": 0}], ids=str)
def test_what_holds_rules_back_does_not_hold_the_person(facts):
    simulation, agent, question = at_dialog(facts=facts)
    assert (simulation.answer(question, yes=True).error, agent.picked) == ("", ["Yes"])


def test_an_answer_that_cannot_be_typed_now_is_not_typed_later():
    simulation, agent, question = at_dialog(facts={"in_mode": True})
    assert "copy mode" in simulation.answer(question, yes=True, then=6).error
    agent.change(in_mode=False)
    agent.draw(30)
    assert (agent.typed, [each["id"] for each in simulation.engine.questions()]) == ([], [question["id"]])


def test_of_two_answers_one_wins():
    simulation, agent, question = at_dialog()
    simulation.answer(question, yes=False, then=0)
    assert "already" in simulation.answer(question, yes=True).error
    assert "closed" in simulation.answer(question, yes=True).error
    assert agent.picked == ["No"]


def test_an_answer_does_not_reach_the_dialog_that_has_taken_its_place():
    simulation, agent, question = at_dialog()
    agent.menu[0][2] = " npm install evil"  # not drawn yet, as far as the engine knows
    assert "closed or changed" in simulation.answer(question, yes=True).error
    assert (agent.typed, closings(simulation)) == ([], [("pane", None, None)])


def test_another_diff_of_the_same_file_is_another_question():
    simulation = Simulation()
    agent = simulation.agent()
    asked = []
    for line in (" 1 +limit = 5", " 1 +limit = 6"):
        head = [" Edit file", " cart.py", "╌" * 80, line, "╌" * 80, " Do you want to make this edit to cart.py?"]
        agent.ask(head, ("Yes", "No"), 2)
        asked += simulation.engine.questions()
    assert [each["kind"] for each in asked] == ["edit", "edit"]
    assert "closed" in simulation.answer(asked[0], yes=True).error


def test_moving_the_highlight_and_a_restart_keep_the_id():
    simulation, agent, question = at_dialog()
    agent.draw(1, highlight=2)
    simulation.restart()
    simulation.wait(1)
    assert (simulation.answer(question, yes=True).error, agent.picked) == ("", ["Yes"])


def test_what_the_guard_denies_needs_force_unless_it_is_refused():
    simulation, agent, question = at_dialog("rm -rf build")
    for reply in ({"yes": True}, {"option": "Yes, and don't ask again"}):
        assert simulation.answer(question, **reply).needs_force
    assert (simulation.answer(question, yes=True, force=True).error, agent.picked) == ("", ["Yes"])
    simulation, agent, question = at_dialog("rm -rf build")
    assert (simulation.answer(question, yes=False).error, agent.picked) == ("", ["No"])


@pytest.mark.parametrize("reply", [{"option": "Maybe"}, {"text": "y"}], ids=str)
def test_a_reply_that_does_not_fit_gets_the_options(reply):
    simulation, agent, question = at_dialog()
    assert "'Yes', " in simulation.answer(question, **reply).error
    assert agent.typed == []


def test_a_dialog_that_ignores_its_answer_is_asked_anew():
    simulation, agent, question = at_dialog()
    agent.is_deaf = True
    assert "still there" in simulation.answer(question, yes=True, then=10).error
    (again,) = simulation.engine.questions()
    assert (again["id"] != question["id"], agent.typed) == (True, ["\r"])


def test_the_person_overtakes_a_rule_that_waits():
    simulation, pane, question = at_prompt(QUESTION, TELL, YES | {"do": [{"wait": 9}, {"text": "y"}]})
    assert simulation.answer(question, yes=False, then=30).error == ""
    assert (pane.typed, simulation.reasons("cancelled")) == (["n\r"], ["the person has answered first"])


def test_a_blocked_prompt_is_the_persons():
    simulation, pane, question = at_prompt(f"will delete the index\n{QUESTION}", YES)
    assert simulation.answer(question, yes=True).needs_force
    assert (simulation.answer(question, yes=False).error, pane.typed) == ("", ["n\r"])


def test_words_typed_at_the_pane_are_logged():
    simulation, pane, _ = at_prompt(QUESTION, TELL)
    pane.print("n\nstopping\n", then=1)
    assert closings(simulation) == [("pane", "n", None)]


def test_a_closed_pane_closes_its_question():
    simulation, agent, _ = at_dialog()
    simulation.feed(Gone(agent.id))
    assert simulation.entries("answered", "answer", "reason") == [(None, "the pane has closed")]


@pytest.mark.parametrize("has_clients", [False, True], ids=["detached", "with a menu open"])
def test_a_person_answers_an_ask(has_clients):
    simulation, pane, question = at_prompt("Branch? ", ASK, has_clients=has_clients)
    assert (simulation.answer(question, option="Halt").error, pane.typed) == ("", ["n\r"])
    assert [by for by, *_ in closings(simulation)] == ["cli"]
    assert simulation.withdrawn == [menu.token for menu in simulation.outside if isinstance(menu, Menu)]


@pytest.mark.parametrize("on", ["prompt", "output"])
def test_an_open_menu_does_not_block_the_next_prompt(on):
    simulation, pane, _ = at_prompt("Branch? ", ASK | {"on": on}, YES, has_clients=True)
    pane.print(f"\n{QUESTION}", then=1)
    simulation.feed(Finished(pane.id, simulation.outside[0].token, answer="n"))
    simulation.wait(5)
    assert pane.typed == ["y\r"]


def test_an_ask_about_text_that_scrolled_by_holds_up_no_other_rule():
    _, pane, _ = at_prompt("Branch?\n", ASK | {"on": "output"}, YES, has_clients=True)
    pane.print(QUESTION, then=1)
    assert pane.typed == ["y\r"]


def test_a_dismissed_menu_leaves_the_prompt_in_the_inbox():
    simulation, pane, _ = at_prompt("Branch? ", ASK, has_clients=True)
    simulation.feed(Finished(pane.id, simulation.outside[0].token))
    assert simulation.reasons("cancelled") == ["the person closed the menu"]
    assert [each["text"] for each in simulation.engine.questions()] == ["Branch?"]


@pytest.mark.parametrize("in_flight", [True, False], ids=["during the send", "before Enter"])
def test_a_cancel_that_leaves_text_in_the_box_says_so(in_flight):
    simulation = Simulation({"id": "go", "on": "state", "states": ["finished"], "do": [{"text": "carry on"}]})
    agent = simulation.agent()
    agent.say("● The cart is finished.")
    while not (simulation.reasons("dispatch") if in_flight else agent.draft):
        simulation.wait(0.001)
    simulation.feed(Cancel(agent.id))
    simulation.wait(10)
    assert (agent.draft, agent.messages) == ("carry on", [])
    assert simulation.entries("sent", "sent", "ok") == [('text "carry on"', False)]
    assert "still in the input box" in simulation.notices[0]


def test_the_persons_own_ask_rule_in_the_agent_is_not_overridden():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    why = [" Rule Bash(npm test:*) from user settings says", " to ask."]
    agent.ask([" Bash command", "╌" * 80, " npm test", "╌" * 80, *why, " Do you want to proceed?"], ("Yes", "No"), 5)
    (question,) = simulation.engine.questions()
    assert (question["verdict"], agent.typed) == ("ask", [])
    assert "the agent's own settings" in question["reason"]
    assert (simulation.answer(question, yes=True).error, agent.picked) == ("", ["Yes"])
