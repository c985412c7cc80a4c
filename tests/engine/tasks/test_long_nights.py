"""What shows only after hours, or after a second restart."""

from dataclasses import replace

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Checkout
from herd_hooks.log.conversion import from_entry
from herd_hooks.log.entries import iso
from herd_hooks.report.summary import summarise
from tests.engine.tasks.test_checks import DONE, end_check, outcomes
from tests.engine.tasks.test_pool import SHOP, crew, pooled
from tests.engine.test_restore import come_back, cut_power, end, identity, working
from tests.engine.test_spending import Night
from tests.support.simulation import Simulation, config_of


def reported_queue(simulation, **stored):
    records = [from_entry(each | {"time": iso(each["time"])}, each["time"], None) for each in simulation.log]
    panes = summarise(filter(None, records), **stored)["panes"]
    return [(row["text"], row["outcome"]) for pane in panes for row in pane["queue"]]


@pytest.mark.parametrize("is_resuming", [False, True])
def test_one_that_may_have_been_quit_is_not_started_after_a_second_restart(is_resuming):
    simulation, agent = working("one", restore="auto")
    if is_resuming:
        cut_power(simulation)
        agent = come_back(simulation, then=0)
    simulation.restart()
    end(agent)
    for _ in range(2):
        (question,) = simulation.engine.questions()
        assert (simulation.engine.due_for_restore(), "may have been quit" in question["text"]) == ([], True)
        cut_power(simulation)


def test_a_lost_agents_failed_task_stays_failed_when_it_is_removed():
    simulation, agent = working()
    agent.replies.append(DONE)
    simulation.send(agent, "fix", check="npm test", max_tries=1)
    simulation.wait(8)
    end_check(simulation, "failed")
    cut_power(simulation)
    simulation.feed(events.Dequeue("fix"))
    assert outcomes(simulation) == {"fix": "failed"}


@pytest.mark.parametrize(
    "flags",
    [
        ('--settings={"env": {"K": "hunter2"}}',),
        ("-c", 'mcp_servers.db.args=["--pw", "hunter2"]'),
        ("-c", "mcp_servers.db.env.DSN=hunter2"),
        ("--env", "K=hunter2"),
    ],
)
def test_a_secret_within_a_flags_value_is_not_shown(flags):
    simulation, agent = working("one", known=identity(flags=(*flags, "--model", "opus")))
    end(agent)
    (lost,) = simulation.engine.describe_lost()
    assert "hunter" not in lost["command"] and lost["command"].endswith("--model opus")


def test_the_report_says_that_a_lost_agents_task_waits():
    simulation, agent = working("one", "two")
    end(agent)
    assert reported_queue(simulation, kept={"two"}) == [("one", "sent"), ("two", "waiting")]


def test_the_report_says_that_a_task_went_back_to_the_pool():
    simulation, (agent,) = crew(SHOP)
    simulation.send(None, "a", project=SHOP)
    while not simulation.tasks["a"].pane:
        simulation.wait(0.001)
    agent.change(paused=True)
    agent.draw(20)
    assert reported_queue(simulation) == [("a", "returned")]


@pytest.mark.parametrize("how", ["its pane closes", "its task is removed", "it is lost and forgotten"])
def test_an_agent_that_is_shut_out_of_a_pool_is_left_alone_until_its_checkout_is_free(how):
    simulation = Simulation(remind_after=0)
    one = simulation.agent(path=SHOP, checkout=Checkout(SHOP, SHOP), identity=identity())
    pooled(simulation, "a", "b", then=5)
    two = simulation.agent(path=SHOP, checkout=Checkout(SHOP, SHOP))
    if how == "it is lost and forgotten":
        end(one)
    simulation.wait(5)
    before = simulation.captures
    simulation.wait(600)
    assert simulation.captures - before < 200 and two.messages == []
    if how == "its task is removed":
        one.change(paused=True)
        simulation.feed(events.Dequeue("a"))
    elif how == "its pane closes":
        one.change(program=replace(one.facts.program, has_shell_behind=True))
        one.draw(1)
        simulation.feed(events.Gone(one.id))
        simulation.wait(2)
    else:
        simulation.answer(simulation.engine.questions()[0], option="Forget", then=0)
    simulation.wait(1.5)
    assert two.messages == ["b"]


def test_a_spent_budget_does_not_have_a_pools_agent_captured_all_night():
    night = Night(budget=1)
    agent = night.agent(checkout=Checkout(SHOP, SHOP))
    night.spend(1.05)
    Simulation.send(night, None, "a", project=SHOP)
    before = night.captures
    night.wait(203)
    assert night.captures - before < 40
    night.answer(night.stopped()[0], option="Allow $1.00 more", then=1.5)
    assert agent.messages == ["a"]


@pytest.mark.parametrize("left", [{}, {"projects": {"/srv/blog": {"budget": 5}}}])
def test_the_question_of_a_budget_that_was_removed_while_no_daemon_ran_closes(left):
    night = Night(budget=1)
    night.spend(1.05)
    assert night.stopped()
    night.is_counting, night.config = False, config_of(**left)
    Simulation.restart(night)
    night.wait(1)
    assert night.stopped() == []


def test_overnight_refuses_only_so_often_in_one_task():
    def ask(times):
        for _ in range(times):
            agent.draw(5, is_working=True)
            agent.ask_to_run("git push", 25)
            if not agent.menu:
                agent.say("  ⎿  Interrupted · What should Claude do instead?", 20)
        return sum("Nobody is here" in each for each in agent.messages)

    simulation = Simulation(default_mode="overnight", away_after=20)
    agent = simulation.agent()
    for text in ("one", "two"):
        simulation.send(agent, text)
    simulation.wait(5)
    assert ask(5) == 5
    agent.say(DONE, then=10)
    assert agent.messages[-1] == "two"
    assert ask(6) == 10
    assert [each["subject"] for each in simulation.engine.questions()] == ["git push"]
    assert any("`max_per_task` is reached" in each for each in simulation.notices)


def test_a_hold_names_its_way_out_in_fields():
    def hold():
        return simulation.engine.queue()[0]["hold"]

    simulation, agent = working("one", "two")
    assert hold() == {"reason": "the agent is at work", "command": None, "question": None}
    agent.ask_to_run("git push", 5)
    assert hold()["question"] == simulation.engine.questions()[0]["id"]
    simulation.feed(events.Cancel(agent.id))
    assert hold() == {"reason": "it was cancelled", "command": "rearm", "question": None}
    cut_power(simulation)
    assert hold()["command"] == "restore"
