"""Which agents are lost, and what becomes of them and their tasks."""

from dataclasses import replace
from datetime import UTC

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.core import Engine
from herd_hooks.engine.facts import Program
from herd_hooks.engine.launch import AgentIdentity, Launch, Return, Seat
from herd_hooks.engine.tasks.returns import GO_ON
from herd_hooks.engine.work import OPEN_STATES
from tests.support.simulation import AgentPane, Simulation

ID = "0b5f3c1e-7a52-4f0e-9d55-2c1f6f7e8a90"
DONE = "● Done. All 12 tests pass."
SHELL = Program("2/2 shell", "sh", "shell")


def identity(session=ID, flags=(), **more):
    launch = Launch(("claude",), flags, resumed=more.pop("resumed", None), started_at=more.pop("started_at", 0))
    return AgentIdentity(launch, session, f"/{session}.jsonl", Seat(session="main", index="1.0"), **more)


def working(*tasks, known=None, **settings):
    simulation = Simulation(**settings)
    simulation.pane()
    agent = simulation.agent(identity=known or identity())
    for task in tasks:
        simulation.send(agent, task)
    simulation.wait(5)
    return simulation, agent


def end(agent, then=5, **facts):
    agent.change(program=SHELL, identity=None, **facts)
    agent.draw(then)


def cut_power(simulation):
    simulation.engine, simulation._agenda, simulation.panes = Engine(simulation.config, UTC, seed=99), [], {}
    for each in [each for each in simulation.conversations.values() if each.is_lost or each.ended_at is None]:
        tasks = [task for task in simulation.tasks.values() if task.conversation == each.id]
        simulation.feed(events.FoundLost(each, [task for task in tasks if task.state in OPEN_STATES], True))
    simulation.wait(1)


def come_back(simulation, *, has_task=True, session=ID, then=5, **drawn):
    (lost,) = simulation.engine.lost()
    found = Return(lost.conversation.id, True, True, has_task)
    known = identity(session, resumed=ID, started_at=simulation.steady + simulation.wall_offset, returns=found)
    agent = simulation.agent(identity=known)
    agent.change(identity=replace(known, returns=None))
    agent.draw(then, **drawn)
    return agent


def listed(simulation):
    return [(each["conversation"], each["queued"]) for each in simulation.engine.describe_lost()]


def states(simulation):
    return [task.state for task in simulation.tasks.values()]


def test_a_cut_turn_gets_one_message_and_then_its_queue():
    simulation, _ = working("one", "two")
    cut_power(simulation)
    assert listed(simulation) == [(ID, 1)]
    assert [(each["pane"], "herd-hooks restore" in each["held"]) for each in simulation.engine.queue()] == [
        (None, True)
    ]
    agent = come_back(simulation, then=60)
    assert (agent.messages, states(simulation)) == ([GO_ON], ["running", "waiting"])
    agent.say(DONE, then=5)
    assert (agent.messages, listed(simulation), simulation.engine.questions()) == ([GO_ON, "two"], [], [])


def test_an_agent_that_looks_busy_while_it_loads_gets_its_message_afterwards():
    simulation, _ = working("one")
    cut_power(simulation)
    agent = come_back(simulation, then=0, is_working=True)
    for _ in range(20):
        agent.draw(1)
    agent.draw(10, is_working=False, transcript=["❯ one", "  ⎿  You've hit your limit · resets 9pm (UTC)"])
    assert agent.messages == [GO_ON]


def test_an_idle_agent_is_lost_with_tmux_and_gets_no_message():
    simulation, agent = working("one")
    agent.say(DONE, then=3600)
    simulation.feed(events.ServerEnded())
    cut_power(simulation)
    assert come_back(simulation, then=60).messages == []


@pytest.mark.parametrize(("has_task", "heard"), [(True, [GO_ON]), (False, ["one"]), (None, [f"{GO_ON} The task is:"])])
def test_the_transcript_settles_a_task_that_was_being_typed(has_task, heard):
    simulation, agent = working()
    simulation.send(agent, "one")
    simulation.wait(0.1)
    assert states(simulation) == ["in_flight"]
    cut_power(simulation)
    messages = come_back(simulation, has_task=has_task).messages
    assert ([each.splitlines()[0] for each in messages], states(simulation)) == (heard, ["running"])


@pytest.mark.parametrize("how", ["idle", "at the keyboard", "with a goodbye", "its pane is killed"])
def test_one_that_was_quit_does_not_come_back(how):
    simulation, agent = working("one", "two", restore="auto")
    if how == "idle":
        agent.say("● Shall I push it?", then=5)
    if how == "with a goodbye":
        simulation.feed(events.Output(agent.id, f"Resume this session with:\r\nclaude --resume {ID}\r\n".encode()))
    if how == "its pane is killed":
        agent.change(program=replace(agent.facts.program, has_shell_behind=True))
        agent.draw(1)
        simulation.feed(events.Gone(agent.id))
        simulation.wait(5)
    else:
        end(agent, person_idle=1 if how == "at the keyboard" else None)
    assert (simulation.engine.lost(), states(simulation)) == ([], ["dropped", "dropped"])
    cut_power(simulation)
    assert listed(simulation) == []


def test_one_that_dies_of_a_task_before_it_shows_any_work_is_lost_with_it():
    simulation, agent = working()
    press = agent.press
    agent.press = lambda keys: end(agent, then=0) if keys == "\r" else press(keys)
    simulation.send(agent, "one")
    simulation.wait(10)
    assert (listed(simulation), come_back(simulation, then=10).messages) == ([(ID, 0)], [GO_ON])


def test_a_pool_task_that_its_transcript_lacks_goes_to_no_other_agent():
    simulation, _ = working()
    simulation.send(None, "one", project="/srv/shop")
    simulation.wait(0.2)
    assert states(simulation) == ["in_flight"]
    cut_power(simulation)
    other = simulation.agent(path="/srv/shop/api")
    assert (come_back(simulation, has_task=False, then=10).messages, other.messages) == (["one"], [])


def test_one_that_goes_just_before_tmux_does_is_lost():
    simulation, agent = working()
    end(agent, then=0.5)
    assert (listed(simulation), simulation.engine.due_for_restore()) == ([], [])
    simulation.feed(events.ServerEnded())
    assert listed(simulation) == [(ID, 0)]


def test_quitting_the_last_agent_ends_tmux_and_loses_nothing():
    simulation = Simulation()
    agent = simulation.agent(identity=identity())
    agent.draw(0.1)
    simulation.feed(events.ServerEnded())
    assert listed(simulation) == []


def test_the_id_follows_clear_and_outlasts_a_moment_in_which_it_is_unknown():
    simulation, agent = working()
    for session, shown in (("after-the-clear", "after-the-clear"), (None, "after-the-clear")):
        agent.change(identity=identity(session))
        agent.draw(2)
        assert simulation.engine.describe(agent.id)["conversation"] == shown


@pytest.mark.parametrize("how", ["it exits", "it begins another conversation"])
def test_a_failed_resume_erases_nothing(how):
    simulation, _ = working("one", "two")
    cut_power(simulation)
    if how == "it exits":
        end(agent := come_back(simulation, then=0))
    else:
        agent = come_back(simulation, session="some-other-conversation", then=20)
    assert (listed(simulation), agent.messages, states(simulation)) == ([(ID, 1)], [], ["running", "waiting"])


def test_after_three_deaths_in_a_row_it_is_left_to_the_person():
    simulation, agent = working("one", restore="auto")
    for _ in range(2):
        end(agent)
        assert (len(simulation.engine.due_for_restore()), simulation.engine.questions()) == (1, [])
        agent = come_back(simulation)
    end(agent)
    (question,) = simulation.engine.questions()
    assert ("3 times in a row" in question["text"], simulation.engine.due_for_restore()) == (True, [])
    simulation.answer(question, option="Restore")
    assert len(simulation.engine.due_for_restore()) == 1


def test_a_whole_turn_makes_up_for_a_death():
    simulation, agent = working(*"abcd", restore="auto")
    for _ in range(3):
        end(agent)
        agent = come_back(simulation)
        agent.say(DONE, then=6)
    end(agent)
    assert len(simulation.engine.due_for_restore()) == 1


def test_a_dialog_at_the_resume_goes_to_the_inbox_and_holds_the_message():
    simulation, _ = working("one", default_mode="overnight")
    cut_power(simulation)
    options = ("Resume from summary (recommended)", "Resume full session as-is")
    agent = come_back(simulation, then=900, menu=([" This session is 9h old and 300k tokens."], options))
    (question,) = simulation.engine.questions()
    assert (agent.typed, question["options"]) == ([], list(options))
    simulation.answer(question, option=options[1], then=5)
    assert agent.messages == [GO_ON]


@pytest.mark.parametrize("banner", ["API Error: 529 Overloaded", "You've hit your limit · resets 1pm (UTC)"])
def test_a_banner_in_the_old_history_is_not_acted_on_but_a_new_one_is(banner):
    simulation, agent = working("one")
    agent.say(DONE, then=5)
    cut_power(simulation)
    agent = come_back(simulation, then=7200, transcript=["❯ one", f"  ⎿  {banner}"])
    simulation.restart()
    simulation.wait(600)
    assert (agent.typed, simulation.state(agent)) == ([], "idle")
    agent.draw(120, transcript=[*agent.transcript, "", "❯ two", f"  ⎿  {banner}"])
    assert agent.messages == ["continue"]


def test_the_old_history_of_a_full_screen_agent_in_a_new_pane_is_no_output():
    simulation = Simulation({"id": "again", "match": {"contains": "tests failed"}, "do": [{"text": "Mend them"}]})
    known = identity(resumed=ID, started_at=simulation.steady + simulation.wall_offset)
    agent = simulation.panes["%0"] = AgentPane(simulation, "%0", alternate=True, identity=known)
    agent.transcript = ["❯ one", "", "● 2 tests failed."]
    simulation.feed(events.Noticed(agent.id, streamed=True, is_new=True))
    simulation.wait(0.01)
    agent.draw(30)
    assert (simulation.matches(), agent.messages) == ([], [])
    agent.say("● 3 tests failed.", then=5)
    assert agent.messages == ["Mend them"]


def test_all_that_tmux_took_share_one_question_and_forgetting_gives_their_tasks_back():
    simulation, _ = working("one")
    simulation.agent(identity=identity("another-conversation"))
    cut_power(simulation)
    (question,) = simulation.engine.questions()
    assert (question["kind"], question["text"]) == ("stopped", "2 agents were lost when tmux ended.")
    simulation.answer(question, option="Forget")
    assert (listed(simulation), [each.may_have_arrived for each in simulation.given_back]) == ([], [True])


def test_with_restore_off_the_tasks_are_given_back_and_nothing_is_asked():
    simulation, _ = working("one", "two", restore="off")
    cut_power(simulation)
    assert (states(simulation), simulation.engine.questions()) == (["dropped"] * 2, [])


def test_a_pause_of_everything_holds_auto_back():
    simulation, _ = working("one", restore="auto")
    cut_power(simulation)
    for is_paused in (True, False):
        simulation.feed(events.AllPaused(is_paused))
        assert (bool(simulation.engine.questions()), not simulation.engine.due_for_restore()) == (is_paused, is_paused)


def test_a_secret_in_the_command_line_is_shown_nowhere():
    flags = ("--openai-api-key", "hunter1", "--settings", '{"env": {"K": "hunter2"}}', "-c", "a.bearer_token=hunter3")
    simulation, agent = working("one", known=identity(flags=(*flags, "--api-key=hunter4", "--model", "opus")))
    end(agent)
    (lost,) = simulation.engine.describe_lost()
    assert lost["command"].endswith("--model opus")
    assert "hunter" not in str([lost, simulation.log, simulation.notices, simulation.engine.questions()])


def test_the_last_action_names_the_task_or_the_restore_that_typed():
    simulation, agent = working("one")
    [task_id] = simulation.tasks
    assert simulation.engine.describe(agent.id)["last_action"]["rule"] == f"task {task_id}"
    cut_power(simulation)
    agent = come_back(simulation, then=60)
    assert simulation.engine.describe(agent.id)["last_action"]["rule"] == "restore"


@pytest.mark.parametrize("how", ["it does not start", "it begins another conversation"])
def test_a_failed_start_is_left_to_the_person_after_a_restart_too(how):
    simulation, _ = working("one", restore="auto")
    cut_power(simulation)
    if how == "it does not start":
        simulation.feed(events.Restoring(simulation.engine.due_for_restore()[0].id, "failed", "it did not start"))
    else:
        come_back(simulation, session="some-other-conversation", then=20)
    cut_power(simulation)
    (question,) = (each for each in simulation.engine.questions() if "is not back" in each["text"])
    assert ID not in [each.session for each in simulation.engine.due_for_restore()]
    simulation.answer(question, option="Restore")
    cut_power(simulation)
    assert ID in [each.session for each in simulation.engine.due_for_restore()]


def test_a_task_of_a_lost_agent_can_be_moved_to_the_front():
    simulation, _ = working("one", "two", "three")
    cut_power(simulation)
    simulation.feed(events.MoveToFront(("three",)))
    assert [each["id"] for each in simulation.engine.queue()] == ["three", "two"]
    agent = come_back(simulation, then=60)
    agent.say(DONE, then=5)
    assert agent.messages == [GO_ON, "three"]


def test_a_pool_whose_checkout_a_lost_agent_has_needs_the_person():
    simulation, _ = working()
    for text in ("one", "two"):
        simulation.send(None, text, project="/srv/shop")
    simulation.wait(5)
    cut_power(simulation)
    simulation.engine.load_pool([simulation.tasks["two"]])
    other = simulation.agent()
    simulation.wait(5)
    (need,) = simulation.engine.task_blockers({"two"})
    assert (other.messages, "is lost; run `herd-hooks restore" in need) == ([], True)
