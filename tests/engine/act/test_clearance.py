"""What may be typed where."""

import pytest

from herd_hooks.engine.facts import Program
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

ON_OUTPUT = YES | {"on": "output"}
SHELL, SSH = Program("1/1", "zsh", "shell"), Program("1/1", "ssh", "relay")
BLOCKED = {
    "echo off": (YES, {"hides_input": True}, "", "password"),
    "echo off, even unguarded": (YES | {"unguarded": True}, {"hides_input": True}, "", "password"),
    "an idle shell": (YES, {"program": SHELL}, "", "idle shell"),
    "an idle shell, for any command": (YES | {"panes": {"command": "*"}}, {"program": SHELL}, "", "idle shell"),
    "the shell that an agent left": (YES, {"program": SHELL, "agent_option": "claude"}, "", "idle shell"),
    "an editor": (YES, {"alternate": True}, "", "full-screen"),
    "ssh, for an output rule": (ON_OUTPUT, {"program": SSH}, "", "only `prompt` rules"),
    "a dead pane": (YES, {"dead": True}, "", "dead"),
    "danger above": (YES, {}, "will run: git reset --hard\n" + "ok\n" * 8, "danger word"),
    "danger above, for an output rule": (ON_OUTPUT, {}, "DROP TABLE users;\n", "danger word"),
}
ALLOWED = {
    "a named shell": (YES | {"panes": {"command": "zsh"}}, {"program": SHELL}, ""),
    "a named editor": (YES | {"panes": {"command": "job"}}, {"alternate": True}, ""),
    "an editor named as an agent": (YES, {"alternate": True, "agent_option": "other"}, ""),
    "ssh, for a prompt rule": (YES, {"program": SSH}, ""),
    "danger, unguarded": (YES | {"unguarded": True}, {}, "rm -rf build\n"),
    "danger long ago": (YES, {}, "rm -rf build\n" + "ok\n" * 10),
}


@pytest.mark.parametrize("rule, facts, before, reason", BLOCKED.values(), ids=BLOCKED)
def test_blocked(rule, facts, before, reason):
    simulation = Simulation(rule)
    pane = simulation.pane(**facts)
    pane.print(before + QUESTION, then=30)
    assert pane.typed == []
    [logged] = simulation.reasons("blocked")
    assert reason in logged


@pytest.mark.parametrize("rule, facts, before", ALLOWED.values(), ids=ALLOWED)
def test_allowed(rule, facts, before):
    pane = Simulation(rule).pane(**facts)
    pane.print(before + QUESTION, then=30)
    assert pane.typed == ["y\r"]


def test_a_password_prompt_through_ssh_is_known_by_its_words():
    simulation = Simulation(YES | {"match": {"ends_with": ":"}})
    pane = simulation.pane(program=SSH)
    pane.print("[sudo] password for dev: ", then=5)
    assert (pane.typed, simulation.reasons("blocked")) == ([], ["the pane is asking for a password"])


HELD = {
    "copy mode": ("in_mode", True, False),
    "synchronized": ("synchronized", True, False),
    "input is turned off": ("input_off", True, False),
    "a person is typing": ("person_idle", 1, 10),
}


@pytest.mark.parametrize("reason", HELD)
def test_held_back_until_the_obstacle_ends(reason):
    name, during, after = HELD[reason]
    simulation = Simulation(YES)
    pane = simulation.pane(**{name: during})
    pane.print(QUESTION, then=60)
    assert pane.typed == []
    assert reason in simulation.reasons("skip")[0]
    pane.change(**{name: after})
    simulation.wait(11)
    assert pane.typed == ["y\r"]


def test_a_half_typed_answer_is_left_alone():
    simulation = Simulation(YES)
    pane = simulation.pane()
    pane.print(QUESTION + "n", then=60)
    assert (pane.typed, simulation.reasons("skip")) == ([], ["held back: someone has begun to answer"])


@pytest.mark.parametrize("next_question, typed", [("Again: ", ["y\r"]), ("", [])], ids=["another", "the same again"])
def test_danger_ends_with_its_question(next_question, typed):
    pane = Simulation(YES).pane()
    pane.print(f"will run: rm -rf build\n{QUESTION}", then=2)
    pane.print(f"x\n{next_question}{QUESTION}", then=2)
    assert pane.typed == typed


def test_danger_before_the_last_shell_prompt_does_not_count():
    pane = Simulation(YES).pane(program=SHELL)
    pane.print("dev$ rm -rf build\ndev$ ", then=2)
    pane.change(program=Program("2/2", "job"))
    pane.print(f"job\n{QUESTION}", then=2)
    assert pane.typed == ["y\r"]


def test_built_in_modes_leave_ordinary_panes_alone():
    simulation = Simulation(default_mode="drive")
    pane = simulation.pane()
    pane.print(f"API Error: 529 Overloaded\nYou've hit your limit · resets 1pm (UTC)\n{QUESTION}", then=9000)
    assert (pane.typed, simulation.notices) == ([], [])


def test_an_answer_begun_during_a_wait_is_left_alone():
    pane = Simulation(YES | {"match": {"contains": "Name:"}, "do": [{"wait": 5}, {"text": "x"}]}).pane()
    pane.print("Name: ", then=2)
    pane.print("Ada L", then=60)
    assert pane.typed == []


def test_a_question_that_the_program_adds_to_its_line_is_no_draft():
    pane = Simulation(YES).pane()
    pane.print("Checking: ", then=2)
    pane.print(QUESTION, then=1)
    assert pane.typed == ["y\r"]
