"""What a question carries for the person to decide on, and which part of their answer has arrived."""

import pytest

from tests.screen.samples import LABELS, screen
from tests.support.simulation import AgentPane, Capture, Program, Simulation

DIFF, PLAN = "s + i.price * i.qty, 0);", "2. Apply the discount in cart.js."


def question_at(name):
    label, simulation = LABELS[name], Simulation()
    pane = simulation.pane(AgentPane)
    pane.capture = lambda: Capture(screen(name), label["cols"], label["rows"], tuple(label["cursor"]), True)
    pane.change(program=Program("1/1", label["agent"], agent=label["agent"]))
    pane.draw(3)
    (question,) = simulation.engine.questions()
    return question


@pytest.mark.parametrize(
    ("name", "field", "wanted"),
    [
        ("claude/edit.prompt", "dialog_text", DIFF),
        ("gemini/edit.prompt", "dialog_text", DIFF),
        ("copilot/perm-150x40.edit", "dialog_text", DIFF),
        ("qwen/perm-150x40.edit", "dialog_text", DIFF),
        ("opencode/perm-150x40.edit", "dialog_text", "* i.qty, 0);"),
        ("codex/edit.prompt", "last_words", DIFF),
        ("aider/edit.prompt", "last_words", DIFF),
        ("claude/plan.prompt", "dialog_text", PLAN),
        ("gemini/plan.prompt", "dialog_text", PLAN),
        ("codex/plan.prompt", "last_words", PLAN),
    ],
)
def test_a_real_agents_diff_or_plan_comes_without_its_frame_and_options(name, field, wanted):
    question = question_at(name)
    assert wanted in question[field] and "│" not in question[field] and "\n\n\n" not in question[field]
    assert not any(option in question[field] for option in question["options"])


def test_a_closing_question_has_the_whole_message_redacted():
    simulation = Simulation()
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    agent.say(f"● Two tables use ghp_{'a1' * 18}.\n\n  Should I drop the old one?", 5)
    (question,) = simulation.engine.questions()
    assert question["last_words"].startswith("Two tables use") and "a1a1" not in question["last_words"]
    assert question["last_words"].endswith("Should I drop the old one?")


@pytest.mark.parametrize("afterwards", [{"is_deaf": True}, {"draft": "my own words"}])
def test_a_no_whose_reason_does_not_arrive_is_partial(afterwards):
    simulation = Simulation()
    agent = simulation.agent()
    agent.ask_to_run("make deploy", 2)
    press = agent.press
    agent.press = lambda text: (press(text), agent.picked and agent.draw(**afterwards))
    ended = simulation.answer(simulation.engine.questions()[0], yes=False, text="Use staging", then=30)
    assert (agent.picked, agent.messages, ended.is_partial) == (["No"], [], True)


def test_a_no_that_does_not_arrive_is_not_partial():
    simulation = Simulation()
    agent = simulation.agent()
    agent.ask_to_run("make deploy", 2)
    agent.is_deaf = True
    ended = simulation.answer(simulation.engine.questions()[0], yes=False, text="Use staging", then=30)
    assert ended.error and not ended.is_partial
