"""Approvals, recovery and nudges, with the shipped modes."""

from itertools import pairwise

import pytest

from herd_hooks.engine.events import Declared
from herd_hooks.engine.facts import Program
from tests.support.simulation import Simulation

ERROR = "∷ API Error: 529 Overloaded"
LIMIT = "❯ go on\n  ⎿  You've hit your weekly limit · resets 2pm (UTC)"
AUTOMATIC = "∷ Usage limit reached · continuing automatically at 2pm"
TWO_HOURS = 7200


def test_an_allowed_command_is_approved_by_its_label():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.ask_to_run("npm test", 5, options=("Yes, and don't ask again", "No", "Yes"))
    assert (agent.typed, agent.picked, simulation.notices) == (["Down", "Down", "\r"], ["Yes"], [])


def test_nothing_is_confirmed_if_the_highlight_does_not_move():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.is_deaf = True
    agent.ask_to_run("npm test", 60, highlight=1)
    assert agent.typed == ["Up"]
    assert "did not move" in simulation.notices[0]


@pytest.mark.parametrize(
    "mode, command", [("auto", "npm run deploy"), ("auto", "rm -rf build"), ("recover", "npm test")]
)
def test_any_other_command_goes_to_the_person_once(mode, command):
    simulation = Simulation(default_mode=mode)
    agent = simulation.agent()
    agent.ask_to_run(command, 5)
    agent.draw(5, width=70)
    simulation.restart()
    simulation.wait(5)
    assert (agent.typed, simulation.notices) == ([], [f"claude asks: Do you want to proceed? {command}"])


def test_the_pane_that_the_person_is_looking_at_is_not_notified_about():
    simulation = Simulation()
    simulation.agent(person_idle=5).ask_to_run("ls", 5)
    assert simulation.notices == []


@pytest.mark.parametrize("second, picked", [("rm -rf build", ["Yes"]), ("npm test", ["Yes", "Yes"])])
def test_a_dialog_straight_after_an_approval_is_judged_afresh(second, picked):
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    press = agent.press

    def ask_again(text):
        press(text)
        agent.press = press
        agent.say("● The tests have run.")
        agent.ask_to_run(second)

    agent.press = ask_again
    agent.ask_to_run("npm test", 20)
    assert agent.picked == picked


@pytest.mark.parametrize(
    "action, command, picked",
    [({"choose": "Yes"}, "npm run deploy", ["Yes"]), ({"keys": "Enter"}, "rm -rf x", []), ({"text": "y"}, "ls", [])],
    ids=["ask is enough", "deny blocks keys", "never text"],
)
def test_a_users_rule_at_a_dialog(action, command, picked):
    simulation = Simulation({"id": "mine", "on": "prompt", "match": {"contains": "proceed"}, "do": [action]})
    agent = simulation.agent()
    agent.ask_to_run(command, 10)
    assert (agent.picked, len(agent.typed)) == (picked, len(picked))


def test_delayed_keys_do_not_land_on_a_dialog_that_opened_meanwhile():
    simulation = Simulation({"id": "late", "match": {"contains": "hiccup"}, "do": [{"wait": 3}, {"keys": "Enter"}]})
    agent = simulation.agent()
    agent.say("● A hiccup.", 2)
    agent.ask_to_run("npm run deploy", 30)
    assert agent.typed == []


def test_errors_are_resumed_with_growing_capped_waits():
    simulation = Simulation()
    agent = simulation.agent()
    agent.replies.extend([ERROR] * 9 + ["● It works again."])
    began = simulation.steady
    agent.say(ERROR, 3 * 3600)
    waits = [later - earlier for earlier, later in pairwise([began, *agent.typed_at[::2]])]
    assert agent.messages == ["continue"] * 10
    assert waits[0] < 30
    assert waits[:6] == sorted(waits[:6])
    assert 600 < max(waits) < 910
    assert simulation.notices[:-1] == ["5 attempts to resume have failed; still trying"]
    assert simulation.notices[-1].endswith("It works again.")
    began = simulation.steady
    agent.say(ERROR, 60)
    assert agent.typed_at[-1] - began < 30


def test_an_agent_that_recovers_by_itself_is_left_alone():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(ERROR, 5)
    agent.draw(600, is_working=True)
    assert agent.typed == []


def test_a_draft_defers_the_resume():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(ERROR, 2)
    agent.draw(300, draft="half a thought")
    assert agent.typed == []
    assert "draft" in simulation.notices[0]
    agent.draw(5, draft="")
    assert agent.messages == ["continue"]


INTERRUPTIONS = {
    "a dialog opened": lambda agent: agent.ask_to_run("npm run deploy"),
    "other text too": lambda agent: agent.draw(draft=agent.draft + " and delete it"),
}


@pytest.mark.parametrize("reason", INTERRUPTIONS)
def test_enter_is_withheld_if_anything_changes_after_the_text(reason):
    simulation = Simulation()
    agent = simulation.agent()
    press = agent.press
    agent.press = lambda text: (press(text), INTERRUPTIONS[reason](agent))
    agent.say(ERROR, 600)
    assert len(agent.typed) == 1
    assert reason in simulation.reasons("sent")[0]


def test_text_that_never_shows_is_reported_and_not_repeated():
    simulation = Simulation()
    agent = simulation.agent()
    agent.is_deaf = True
    agent.say(ERROR, 3600)
    assert len(agent.typed) == 1
    assert "did not appear" in simulation.notices[0]


def test_a_limit_menu_is_left_without_an_upgrade_and_the_agent_resumes_once():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(LIMIT)
    agent.ask([" What do you want to do?", ""], ("Upgrade your plan", "Stop and wait for limit to reset"), TWO_HOURS)
    assert (agent.picked, agent.messages) == (["Stop and wait for limit to reset"], [])
    simulation.wait(600)
    assert agent.messages == ["continue"]


@pytest.mark.parametrize("how", ["restart", "sleep", "clock set forward"])
def test_a_limit_is_waited_out_by_the_wall_clock(how):
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(LIMIT, 600)
    if how == "restart":
        simulation.restart(down_for=TWO_HOURS - 660)
    elif how == "sleep":
        simulation.steady += TWO_HOURS - 660
    else:
        simulation.wall_offset += TWO_HOURS - 660
    simulation.wait(55)
    assert agent.typed == []
    simulation.wait(60)
    assert agent.messages == ["continue"]


def test_a_relative_reset_does_not_slide():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say("∷ API Error: Rate limit reached. Please try again in 10 minutes.", 300)
    simulation.restart()
    agent.draw(340)
    assert agent.messages == ["continue"]


def test_a_fleet_is_staggered():
    simulation = Simulation()
    agents = [simulation.agent() for _ in range(4)]
    for agent in agents:
        agent.say(LIMIT)
    simulation.wait(TWO_HOURS + 120)
    assert [round(b - a) for a, b in pairwise(sorted(agent.typed_at[0] for agent in agents))] == [10, 10, 10]


def test_an_agent_that_will_resume_by_itself_gets_minutes_to_do_so():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(AUTOMATIC, TWO_HOURS + 290)
    assert agent.typed == []
    simulation.wait(120)
    assert agent.messages == ["continue"]


@pytest.mark.parametrize(
    "message, notices",
    [("∷ Automatic continue cancelled", 0), ("❯ go on\n  ⎿  Credit balance too low · Add funds", 1)],
    ids=["cancelled", "billing"],
)
def test_stops_that_are_the_persons(message, notices):
    simulation = Simulation(remind_after=0)
    agent = simulation.agent()
    agent.say(message, 2 * 86_400)
    assert (agent.typed, len(simulation.notices)) == ([], notices)


def test_a_generic_agent_is_resumed_after_its_limit():
    simulation = Simulation()
    pane = simulation.pane(agent_option="pilot")
    pane.print("You've hit a rate limit. Please try again in 2 hours.\n> ", then=TWO_HOURS)
    assert pane.typed == []
    simulation.wait(86_400)
    assert pane.typed == ["continue\r"]


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_nudges_end_at_the_cap_and_only_new_work_refills_it(restarts):
    simulation = Simulation(default_mode="drive")
    agent = simulation.agent()
    agent.replies.extend(["● I looked again."] * 9)
    agent.draw(2, is_working=True)
    agent.say("● I have read the cart module.")
    for _ in range(20):
        simulation.wait(100)
        if restarts:
            simulation.restart()
    assert (len(agent.messages), simulation.notices) == (3, ["still stalled after 3 nudges"])
    agent.draw(5, is_working=True)
    agent.say("● Here is the new part.", 2000)
    assert len(agent.messages) == 6


def test_a_finished_agent_is_not_nudged():
    simulation = Simulation(default_mode="drive")
    agent = simulation.agent()
    agent.say("● The cart is finished.", 3600)
    assert (simulation.state(agent), agent.typed) == ("finished", [])


def test_a_declared_state_lasts_until_new_work():
    simulation = Simulation(default_mode="drive", include=["task-completion"])
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    simulation.feed(Declared(agent.id, "completed"))
    agent.say("● That was the last part.", 3600)
    assert (simulation.state(agent), agent.typed, simulation.notices) == ("completed", [], ["claude has finished"])
    agent.draw(2, is_working=True)
    assert simulation.state(agent) == "working"


def test_long_work_is_reported_but_not_interrupted():
    simulation = Simulation(default_mode="drive")
    agent = simulation.agent()
    agent.draw(7200, is_working=True)
    assert (agent.typed, simulation.notices) == ([], ["claude has been working for 30 minutes"])


def test_an_agent_that_exits_during_a_wait_leaves_its_shell_untouched():
    simulation = Simulation()
    agent = simulation.agent()
    agent.say(ERROR, 3)
    agent.change(program=Program("2/2", "bash", "shell"))
    agent.draw(600)
    assert (simulation.state(agent), agent.typed) == ("exited", [])
