"""Tasks where features meet: the pool, a budget, a lost agent, and a conversation that the person clears."""

from dataclasses import replace

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.launch import Return
from herd_hooks.engine.tasks import outcomes as outcomes_module
from herd_hooks.engine.tasks.returns import GO_ON
from herd_hooks.engine.usage import Accounts, Bill, Spent
from tests.engine.observe.test_hook_reports import report, show
from tests.engine.tasks.test_checks import DONE, checking, end_check, outcomes, shop
from tests.engine.tasks.test_pool import SHOP, crew, pooled
from tests.engine.test_restore import ID, come_back, cut_power, identity, working
from tests.engine.test_spending import Night
from tests.support.simulation import Simulation


def test_a_task_that_goes_back_to_the_pool_wakes_an_agent_that_is_silent():
    simulation, (one, two) = crew(SHOP, "/wt/shop-2")
    simulation.wait(3600)
    pooled(simulation, "a", is_fresh=True, then=3)
    assert (one.messages, two.messages) == (["/clear"], [])
    one.change(paused=True)
    one.say("  ⎿  (no content)", then=20)
    assert two.messages == ["/clear"]


def test_a_slow_count_does_not_make_a_fresh_pool_task_clear_again_and_again():
    night = Night(budget=1)
    agent = night.agent(checkout=Checkout(SHOP, SHOP))
    agent.replies.extend(["  ⎿  (no content)"] * 9)
    night.is_counting = False
    Simulation.send(night, None, "a", project=SHOP, is_fresh=True)
    night.wait(150)
    assert agent.messages == ["/clear", "a"]


@pytest.mark.parametrize("stop", ["● Which database shall I use?", "  ⎿  Prompt is too long"])
def test_a_task_is_not_done_because_its_conversation_was_cleared(stop):
    simulation, agent = shop(stop)
    simulation.send(agent, "fix")
    simulation.send(agent, "release")
    simulation.wait(30)
    assert outcomes(simulation) == {"fix": "running", "release": "waiting"}
    agent.draw(30, transcript=[])
    assert (outcomes(simulation), agent.messages) == ({"fix": "failed", "release": "waiting"}, ["fix"])
    (question,) = simulation.engine.questions()
    simulation.answer(question, option="Retry", then=5)
    assert agent.messages == ["fix", "fix"]


@pytest.mark.parametrize("cleared", [[], ["❯ /clear", "  ⎿  (no content)"]])
def test_a_failed_check_names_its_task_to_a_conversation_that_was_cleared(cleared):
    simulation, agent = checking()
    agent.draw(5, transcript=cleared)
    end_check(simulation, "failed", "3 failing")
    simulation.feed(events.Rearm(agent.id))  # a command without a reply reads like an interruption
    simulation.wait(5)
    assert "The task is:\n\nfix\n" in agent.messages[1] and "3 failing" in agent.messages[1]


def test_a_lost_agents_failed_task_that_is_retried_elsewhere_is_not_left_with_it_too():
    simulation, agent = working()
    agent.replies.append(DONE)
    simulation.send(agent, "fix", check="npm test", max_tries=1)
    simulation.wait(8)
    end_check(simulation, "failed")
    cut_power(simulation)
    other = simulation.agent()
    again = replace(simulation.tasks["fix"].anew(0), state="waiting", pane=other.id)
    simulation.feed(events.Enqueue(simulation.engine.placed([again], first=True)))
    simulation.wait(5)
    (lost,) = simulation.engine.lost()
    simulation.feed(events.Restoring(lost.conversation.id, "forgotten", "you chose to forget the lost agent"))
    assert (other.messages, outcomes(simulation)) == (["fix"], {"fix": "running"})


def test_a_lost_conversation_that_is_resumed_inside_an_agent_does_not_swap_tasks_with_it():
    simulation, _ = working("one", "two")
    cut_power(simulation)
    (lost,) = simulation.engine.lost()
    agent = simulation.agent(identity=identity("another"))
    agent.draw(2, draft="/resume")
    simulation.send(agent, "own")
    simulation.wait(2)
    agent.change(identity=identity(ID, returns=Return(lost.conversation.id, False, True, True)))
    agent.replies.extend([DONE] * 5)
    agent.draw(60, draft="")
    assert agent.messages == [GO_ON, "two", "own"]
    assert set(outcomes(simulation).values()) == {"done"}


def test_a_task_that_has_begun_is_given_back_when_a_lost_conversation_takes_its_place():
    simulation, _ = working("one")
    cut_power(simulation)
    (lost,) = simulation.engine.lost()
    agent = simulation.agent(identity=identity("another"))
    agent.replies.extend(["● Which database shall I use?", DONE])
    simulation.send(agent, "own")
    simulation.wait(10)
    agent.change(identity=identity(ID, returns=Return(lost.conversation.id, False, True, True)))
    agent.draw(60, transcript=["❯ one", "● I will read the cart module."])
    assert outcomes(simulation) == {"one": "done", "own": "dropped"}


def test_a_task_whose_background_work_a_reboot_has_ended_goes_on():
    simulation, agent = working("one")
    simulation.feed(events.TurnEnded(agent.id, events.Ending("The build runs.", has_background_work=True)))
    agent.say("● The build runs.", then=10)
    cut_power(simulation)
    agent = come_back(simulation, then=30, transcript=agent.transcript)
    assert (agent.messages, outcomes(simulation)) == ([GO_ON], {"one": "running"})


def test_a_cut_task_is_not_done_if_its_agent_could_not_be_told_to_go_on():
    simulation, _ = working("one", "two")
    cut_power(simulation)
    agent = come_back(simulation, then=60, is_deaf=True, transcript=["❯ one", "● I will read the cart module."])
    assert (outcomes(simulation), len(agent.typed)) == ({"one": "dropped", "two": "waiting"}, 1)


def test_the_message_to_go_on_stays_cancelled():
    simulation, agent = working()
    agent.draw(5, is_working=True)
    cut_power(simulation)
    simulation.reload(budget=1)
    simulation.feed(events.Counted({}, Accounts(spent=(Spent(SHOP, Checkout(), Bill(priced=2)),))))
    agent = come_back(simulation)
    simulation.feed(events.Cancel(agent.id))
    simulation.reload()
    simulation.wait(30)
    assert agent.messages == []


@pytest.mark.parametrize("tasks", [["a"], ["a", "b"]])
def test_a_pool_task_whose_turn_is_cut_short_does_not_wait_in_silence(tasks):
    simulation, (agent,) = crew(SHOP)
    agent.replies.append("  ⎿  Interrupted · What should Claude do instead?")
    pooled(simulation, *tasks, then=3600)
    (notice,) = simulation.notices
    assert "interrupted or refused" in notice and outcomes(simulation)["a"] == "running"


def test_a_fault_in_one_panes_tasks_does_not_cost_another_its_timer(monkeypatch):
    simulation, (one, two) = crew(SHOP, "/wt/shop-2")
    faults, tidy = [], outcomes_module.tidy
    simulation.on_fault = faults.append
    monkeypatch.setattr(outcomes_module, "tidy", lambda ctx, pane: 1 / 0 if pane.id == one.id else tidy(ctx, pane))
    for agent in (one, two):
        agent.draw(is_working=True)
    simulation.wait(3)
    assert ({each.pane for each in faults}, simulation.state(two)) == ({one.id}, "working")


def test_with_restore_off_a_lost_agent_is_kept_no_longer_than_the_history():
    simulation, _ = working("one", restore="off", keep_history=86_400)
    cut_power(simulation)
    assert len(simulation.engine.lost()) == 1
    simulation.wall_offset += 2 * 86_400
    cut_power(simulation)
    assert (simulation.engine.lost(), [each.is_lost for each in simulation.conversations.values()]) == ([], [False])


def test_a_secret_is_not_cut_in_half_and_stored_with_a_hooks_report():
    simulation, agent = shop()
    simulation.feed(events.TurnEnded(agent.id, events.Ending(f"ghp_{'Zq9Xw7' * 6} {'y' * 1970}")))
    assert b"Zq9Xw7" not in simulation.engine.dump(agent.id)


def test_a_call_that_the_budget_holds_back_is_asked_once():
    night = Night(budget=1, default_mode="auto")
    agent = night.agent()
    agent.draw(1, is_working=True)
    night.spend(1.05)
    assert report(agent, "git status", then=1) is False
    show(agent, "git status")
    assert (night.entries("asked", "kind"), agent.typed) == ([("stopped",), ("permission",)], [])


@pytest.mark.parametrize("shown", ["  ⎿  (no content)", "  ⎿  Compacted (ctrl+o to see full summary)"])
def test_a_command_without_a_reply_does_not_hold_the_queue(shown):
    simulation, agent = shop(shown, DONE)
    simulation.send(agent, "/compact")
    simulation.send(agent, "fix")
    simulation.wait(60)
    assert (outcomes(simulation), simulation.notices) == ({"/compact": "done", "fix": "done"}, [])


def test_a_command_that_was_interrupted_holds_the_queue():
    simulation, agent = shop("  ⎿  Interrupted · What should Claude do instead?")
    simulation.send(agent, "/review")
    simulation.send(agent, "fix")
    simulation.wait(60)
    assert outcomes(simulation) == {"/review": "running", "fix": "waiting"}
