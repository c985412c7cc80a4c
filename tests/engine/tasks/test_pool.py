import pytest

from herd_hooks.engine.events import Gone
from herd_hooks.engine.facts import Checkout
from tests.engine.tasks.test_checks import DONE, end_check, outcomes
from tests.support.simulation import Simulation

SHOP = "/srv/shop"


def crew(*folders, **settings):
    simulation = Simulation(**{"remind_after": 0, **settings})
    agents = [
        simulation.agent(path=each, checkout=Checkout(each, SHOP if "shop" in each else each)) for each in folders
    ]
    simulation.wait(2)
    return simulation, agents


def pooled(simulation, *texts, then=1.0, **terms):
    for text in texts:
        simulation.send(None, text, project=SHOP, **terms)
    simulation.wait(then)


def test_each_task_goes_once_to_a_free_agent_of_the_project():
    simulation, (busy, one, two, stranger) = crew(SHOP, "/wt/shop-1", "/wt/shop-2", "/srv/blog")
    busy.draw(1, is_working=True)
    for agent in (one, two):
        agent.replies.extend([DONE] * 3)
    pooled(simulation, *"abcdef", then=30)
    assert (one.messages, two.messages, busy.messages, stranger.messages) == ([*"ace"], [*"bdf"], [], [])
    assert set(outcomes(simulation).values()) == {"done"}


def test_a_checkout_has_one_pool_task_at_a_time_also_after_a_crash():
    simulation, (one, two) = crew(SHOP, SHOP)
    pooled(simulation, "a", "b", then=20)
    simulation.restart()
    simulation.wait(20)
    assert (one.messages, two.messages) == (["a"], [])
    one.say(DONE, then=5)
    assert sorted(one.messages + two.messages) == ["a", "b"]


def test_it_waits_for_an_agent_and_takes_that_agents_check():
    simulation, _ = crew(projects={SHOP: {"check": "make test"}})
    pooled(simulation, "a")
    (waiting,) = simulation.engine.queue()
    assert (waiting["pane"], waiting["project"]) == (None, SHOP) and "no agent runs" in waiting["held"]
    assert all(simulation.engine.task_blockers({"a"}))
    agent = simulation.agent(path="/wt/one", checkout=Checkout("/wt/one", SHOP))
    simulation.wait(3)
    assert (agent.messages, simulation.tasks["a"].check) == (["a"], "make test")


@pytest.mark.parametrize("facts", [{"paused": True}, {"in_mode": True}, {"mode_option": "off"}, {"person_idle": 0}])
def test_an_agent_that_cannot_be_typed_to_strands_no_task(facts):
    simulation, (one, two) = crew(SHOP, "/wt/shop-2")
    one.change(**facts)
    two.replies.extend([DONE] * 2)
    pooled(simulation, "a", "b", then=15)
    assert (one.messages, two.messages) == ([], ["a", "b"])


def test_a_failed_task_holds_only_its_own_pane():
    simulation, (one, two) = crew(SHOP, SHOP)
    one.replies.append(DONE)
    pooled(simulation, "a", check="false", max_tries=1)
    pooled(simulation, "b", then=8)
    end_check(simulation, "failed")
    assert (one.messages, two.messages, outcomes(simulation)) == (["a"], ["b"], {"a": "failed", "b": "running"})


def test_a_task_whose_agent_has_gone_is_not_handed_to_another():
    simulation, (one, two) = crew(SHOP, "/wt/shop-2")
    pooled(simulation, "a", then=3)
    one.say("● Which table should I keep?", then=3)
    simulation.feed(Gone(one.id))
    simulation.wait(60)
    assert (two.messages, outcomes(simulation)) == ([], {"a": "dropped"})
    assert any("queue --retry a" in notice for notice in simulation.notices)


@pytest.mark.parametrize("crash", ["before", "after"])
def test_a_crash_while_it_is_dealt_neither_loses_nor_doubles_it(crash):
    simulation, agents = crew(SHOP, "/wt/shop-2")
    simulation.crash_at_send = crash
    pooled(simulation, "a", then=20)
    assert [message for agent in agents for message in agent.messages] == ["a"]


def test_a_held_pool_names_what_holds_each_agent():
    simulation, (one, two, three) = crew(SHOP, "/wt/shop-1", "/wt/shop-2")
    for agent in (one, three):
        agent.change(paused=True)
        agent.draw(1)
    two.draw(1, draft="half a thought")
    pooled(simulation, "a")
    [waiting] = simulation.engine.queue()
    assert waiting["held"] == (
        f"no agent of the project is free; in {one.id} and {three.id}, actions are paused; "
        f"in {two.id}, there is a draft in the input box"
    )


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_task_that_is_being_typed_is_not_named_as_a_draft_or_a_state(is_pooled):
    simulation, (agent,) = crew(SHOP)
    for text in "ab":
        simulation.send(None, text, project=SHOP) if is_pooled else simulation.send(agent, text)
    holds = set()
    for _ in range(100):
        simulation.wait(0.02)
        holds.add(simulation.engine.queue()[-1]["held"])
    assert agent.messages == ["a"]
    behind = {"the task before it has not ended", "the agent is at work"}
    assert holds <= ({"it waits for one of the project's agents to be free"} if is_pooled else behind)


def test_a_pool_that_is_stuck_names_what_each_agent_needs():
    simulation, (one, two, three) = crew(SHOP, "/wt/shop-2", "/wt/shop-3")
    one.change(paused=True)
    two.change(paused=True)
    three.change(is_path_certain=False)
    pooled(simulation, "a", then=5)
    assert simulation.engine.task_blockers({"a"}) == [
        f"{one.id} is paused",
        f"{two.id} is paused",
        f"in {three.id}, it has not shown which folder it works in",
    ]
    two.change(paused=False)
    pooled(simulation, "b", then=15)
    assert simulation.engine.task_blockers({"a", "b"}) == [None]


def test_a_pool_is_not_stuck_while_another_pools_task_is_at_work_in_its_checkout():
    simulation = Simulation()
    _, web = (simulation.agent(path=f"{SHOP}/{each}", checkout=Checkout(SHOP, SHOP)) for each in ("api", "web"))
    for name in ("api", "web"):
        simulation.send(None, name, project=f"{SHOP}/{name}")
        simulation.wait(5)
    assert (web.messages, simulation.engine.task_blockers({"web"})) == ([], [None])
