"""An agent that sleeps, or runs a silent command, has not stopped; one that has had no task has not stalled."""

import json

import pytest

from herd_hooks.screen.model import Capture
from tests.engine.observe.test_reports import CASES, play
from tests.screen.samples import LABELS, screen
from tests.support.simulation import Simulation

HALF_AN_HOUR = 1800


@pytest.mark.parametrize(
    ("transcript", "sleeps"),
    [
        ("❯ watch it\n\n● It is at step 2. Next check in 20 minutes.", 1200),
        ("❯ watch it\n\n● It is at step 2. I'll check again in 1h 30m.", 5400),
        ("❯ /loop check the deploy\n\n● Still going.", 3600),
        ("❯ /loop 2h check the deploy\n\n● It is set.", 7200),
        ("❯ /loop check the deploy every 3 hours\n\n● It is set.", 10800),
        ("✻ Claude resuming /loop wakeup (May 4 9:27pm)\n\n❯ /loop check it\n\n● Still going.", 3600),
        ("✻ Running scheduled task (May 4 9:27pm)\n\n● Ran it.\n\n● Still going.", 3600),
        ("❯ /loop 2h check it\n\n● It is set.\n\n❯ mend the cart\n\n● Next I will read it.", None),
        ("❯ read the cron file\n\n● The next run is in 5 minutes. Next I will add an index.", None),
    ],
)
def test_a_sleeping_agent_is_nudged_only_once_it_has_overslept(transcript, sleeps):
    simulation = Simulation(default_mode="drive", stall_after=8, max_nudges=1)
    agent = simulation.agent()
    agent.say(transcript, sleeps + HALF_AN_HOUR - 30 if sleeps else 1)
    assert (agent.typed, simulation.state(agent)) == ([], "idle")
    simulation.wait(60)
    assert len(agent.messages) == 1


def test_a_command_that_stays_silent_becomes_the_persons():
    simulation, pane = play(CASES["shell-gone-quiet"])
    simulation.wait(590)
    assert (simulation.state(pane), simulation.notices) == ("working", [])
    simulation.wait(30)
    assert (simulation.state(pane), pane.typed) == ("needs-input", [])
    assert [each.strip() for each in simulation.notices] == ["gemini asks: a silent command may wait for a key"]


@pytest.mark.parametrize("prompt", ["Ok to proceed? (y)", "[sudo] password for ann:", "Press any key", "(END)", ">>>"])
def test_a_command_that_prompts_is_a_question_at_once(prompt):
    simulation, _ = play(json.loads(json.dumps(CASES["shell-gone-quiet"]).replace("starting", prompt)))
    simulation.wait(9)
    assert [each["text"] for each in simulation.engine.questions()] == [f"a command waits for the keyboard: {prompt}"]


@pytest.mark.parametrize("name", [name for name in LABELS if name.endswith(("idle.empty", "x24.empty", "trust.after"))])
def test_a_new_agent_has_said_nothing_and_does_not_stall(name):
    label, simulation = LABELS[name], Simulation(default_mode="drive", stall_after=8)
    pane = simulation.pane(agent_option=label["agent"])
    size, cursor = (label["cols"], label["rows"]), tuple(label["cursor"])
    pane.capture = lambda: Capture(screen(name), *size, cursor, label["cursor_visible"])
    pane.print("its greeting", then=60)
    assert (simulation.state(pane), simulation.engine.describe(pane.id)["last_message"]) == ("idle", None)
