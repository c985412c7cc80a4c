"""`why` begins with what a pane waits for, and what would move it."""

from herd_hooks.api.outlook import outlook_rows
from tests.support.simulation import Simulation


def outlook(simulation, pane):
    return dict(outlook_rows(simulation.engine.explain(pane.id)))


def idle_agent(*rules, **config):
    simulation = Simulation(*rules, **config)
    agent = simulation.agent(path="/work/shop")
    simulation.wait(3)
    return simulation, agent


def test_an_idle_agent_waits_for_a_task():
    simulation, agent = idle_agent()
    assert outlook(simulation, agent) == {
        "waits for": "a task; none is queued",
        "to move it": "herd-hooks send -t %0 TEXT",
    }


def test_a_dialog_comes_first_with_its_answer_and_the_queue_behind_it():
    simulation, agent = idle_agent()
    agent.ask_to_run("PASSWORD=hunter2hunter2 rm -rf build", then=2)
    simulation.send(agent, "Add tests")
    [question] = simulation.engine.questions()
    rows = outlook(simulation, agent)
    assert rows["waits for"].startswith(f"your answer to {question['id']}")
    assert "rm -rf build" in rows["waits for"]
    assert "hunter2" not in rows["waits for"]
    assert rows["to move it"] == f"herd-hooks answer {question['id']} yes --force | no"
    assert rows["queue"] == '1 for this pane; the next is Add tests "Add tests"'


def test_a_working_agent_shows_its_task_and_those_behind_it():
    simulation, agent = idle_agent()
    for text in ("one", "two", "three"):
        simulation.send(agent, text)
    simulation.wait(5)
    assert outlook(simulation, agent) == {
        "waits for": "nothing; it is working",
        "task": 'one "one" (running)',
        "queue": '2 for this pane; the next is two "two"',
        "not sent yet": "the agent is at work",
    }


def test_a_draft_is_named_as_what_keeps_a_pools_task_away():
    simulation, agent = idle_agent()
    agent.draw(2, draft="half a thought")
    simulation.send(None, "one", project="/work/shop")
    simulation.wait(2)
    rows = outlook(simulation, agent)
    assert rows["queue"].startswith("1 in its project's pool")
    assert rows["not sent yet"] == "there is a draft in the input box"


def test_a_rule_that_waits_says_when_it_goes_on():
    simulation, agent = idle_agent(include=["resume-errors"])
    agent.say("● API Error: 529 Overloaded", then=3)
    rows = outlook(simulation, agent)
    assert rows["waits for"].startswith('text "continue" by resume-error, at ')
    assert "by itself" in rows["to move it"]


def test_an_agent_whose_task_is_still_open_is_not_said_to_wait_for_one():
    simulation, agent = idle_agent()
    simulation.send(agent, "one")
    simulation.wait(3)
    agent.say("● Done. All 12 tests pass.", then=0.8)
    assert outlook(simulation, agent)["waits for"] == "the outcome of one, whose turn has ended"


def test_a_failed_task_offers_its_remedies():
    simulation, agent = idle_agent()
    agent.replies.append("● I could not fix it. 3 tests still fail.")
    simulation.send(agent, "one")
    simulation.wait(10)
    rows = outlook(simulation, agent)
    assert rows["to move it"].endswith("--option Retry | --option Skip | --text REPLY")
    assert rows["task"] == 'one "one" (failed)'
