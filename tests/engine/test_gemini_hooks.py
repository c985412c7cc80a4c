"""Real screens of Gemini CLI with its hooks connected: while a hook runs, after `/clear`, and during a resume."""

from dataclasses import replace

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Program
from herd_hooks.engine.launch import AgentIdentity, Launch
from herd_hooks.screen.model import Capture
from tests.screen.samples import read, screen
from tests.support.simulation import PlainPane, Simulation

ID, NEXT_ID = "f883d437-0579-46cb-a119-5cbb86fe43b0", "ef568c32-dd1a-4a0d-bf76-2d508d523467"


class GeminiPane(PlainPane):
    def __init__(self, simulation, pane_id, shows, session=None, resumed=None):
        launch = Launch(("gemini",), resumed=resumed, started_at=simulation.steady + simulation.wall_offset)
        program = Program("1/1", "node", agent="gemini")
        super().__init__(simulation, pane_id, program=program, identity=AgentIdentity(launch, session, None))
        self.shows = shows

    def capture(self):
        return Capture(screen(f"gemini/{self.shows}"), 100, 30)

    def show(self, name, then, session=None):
        self.shows = name
        self.change(identity=replace(self.facts.identity, session=session or self.facts.identity.session))
        self.simulation.feed(events.Output(self.id, self.capture().text.encode()))
        self.simulation.wait(then)

    def press(self, text):
        pass


@pytest.mark.parametrize("name", ["at-start", "several", "after-reply", "draft", "queued"])
def test_a_running_hook_or_a_queued_message_is_work(name):
    reading = read("gemini", screen(f"gemini/hooks.{name}"))
    assert (reading.state, "Executing" in reading.last_message) == ("working", False)


def test_a_reply_that_quotes_the_hook_s_row_is_no_work():
    text = screen("gemini/resume.loaded").replace("is finished.", "shows:\n\n  Executing Hook: herd-hooks")
    reading = read("gemini", text)
    assert (reading.state, reading.last_message.endswith("Hook: herd-hooks")) == ("idle", True)


def test_nothing_is_typed_before_a_resume_has_loaded_the_history():
    simulation = Simulation()
    pane = simulation.pane(GeminiPane, shows="resume.early-box", resumed=ID)
    simulation.send(pane, "What did I say?")
    simulation.wait(20)
    assert simulation.state(pane) == "starting"
    pane.show("resume.loading", 5, session=ID)
    pane.show("resume.hook", 5)
    assert pane.typed == []
    pane.show("resume.loaded", 5)
    assert "What did I say?" in pane.typed[0]


@pytest.mark.parametrize(("shows", "seconds"), [("resume.loaded", 5), ("resume.early-box", 65)])
def test_a_resume_without_hooks_is_not_waited_for_in_vain(shows, seconds):
    simulation = Simulation()
    pane = simulation.pane(GeminiPane, shows=shows, resumed=ID)
    simulation.send(pane, "What did I say?")
    simulation.wait(seconds)
    assert "What did I say?" in pane.typed[0]


def test_a_new_conversation_owes_no_usage_for_the_reply_of_the_last():
    simulation = Simulation()
    pane = simulation.pane(GeminiPane, shows="hooks.after-reply", session=ID)
    replied = []
    for shows, session in [
        ("resume.loaded", ID),
        ("resume.loaded", NEXT_ID),
        ("hooks.at-start", NEXT_ID),
        ("hooks.cleared", NEXT_ID),
        ("hooks.after-reply", NEXT_ID),
        ("resume.loaded", NEXT_ID),
    ]:
        pane.show(shows, 5, session)
        replied.append(simulation.engine.usage_subject(pane.id).has_replied)
    assert replied == [True, False, False, False, False, True]


@pytest.mark.parametrize(
    ("resumed", "screens", "turns"),
    [
        (None, ["hooks.at-start", "hooks.cleared"], 0),
        (None, ["resume.loaded", "hooks.after-reply", "hooks.cleared"], 0),  # the person's `/clear`
        (ID, ["resume.early-box", "resume.loading", "resume.hook", "resume.loaded"], 0),
        (ID, ["resume.early-box", "resume.hook", "resume.loaded", "hooks.after-reply", "resume.loaded"], 1),
        (None, ["hooks.at-start", "hooks.cleared", "hooks.after-reply", "resume.loaded"], 1),
    ],
)
def test_the_hook_at_a_sessions_start_is_no_turn(resumed, screens, turns):
    simulation = Simulation(notify_done_after=1)
    pane = simulation.pane(GeminiPane, shows=screens[0], resumed=resumed)
    simulation.wait(5)
    for shows in screens[1:]:
        pane.show(shows, 5, session=ID)
    assert (len(simulation.entries("turn")), len(simulation.notices)) == (turns, turns)
