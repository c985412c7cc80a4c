import pytest

from herd_hooks.engine.facts import Program
from tests.support.simulation import Simulation

SHELL = Program("2/2 shell", "bash", "shell")
RESTART = {
    "id": "restart",
    "on": "exit",
    "match": {"contains": "crashed"},
    "panes": {"command": "bash"},
    "do": [{"wait": 2}, {"text": "npm run dev"}],
}


def run(command, output, prompt="$ ", *, is_seen=True):
    simulation = Simulation(RESTART)
    pane = simulation.pane(program=SHELL)
    pane.print(prompt, then=1)
    pane.change(program=Program("3/3", "node") if is_seen else SHELL)
    pane.print(f"{command}\n", then=2 if is_seen else 0)
    pane.change(program=SHELL)
    pane.print(f"{output}\n{prompt}", then=1)
    return simulation, pane


@pytest.mark.parametrize("is_seen", [True, False], ids=["a long command", "one between two looks"])
@pytest.mark.parametrize("prompt", ["$ ", "\n~/shop on main\n❯ ", "[me@box shop]% "])
def test_a_crash_is_answered_once_under_any_prompt(prompt, is_seen):
    simulation, pane = run("npm run dev", "server crashed\n  at main.js:1", prompt, is_seen=is_seen)
    simulation.wait(60)
    assert pane.typed == ["npm run dev\r"]


NO_CRASH = {
    "other output": ("npm run dev", "bye"),
    "the command's own line": ("grep crashed log", "0"),
    "stopped by the person": ("npm run dev", "worker crashed\n^C"),
}


@pytest.mark.parametrize("command, output", NO_CRASH.values(), ids=NO_CRASH)
def test_what_is_no_crash(command, output):
    simulation, pane = run(command, output)
    simulation.wait(60)
    assert pane.typed == []


@pytest.mark.parametrize("typed", ["rm -rf ", "ls\nfile\n$ "], ids=["half a command", "another command"])
def test_the_shell_is_the_persons_once_they_type(typed):
    simulation, pane = run("npm run dev", "server crashed")
    pane.print(typed, then=60)
    assert (pane.typed, len(simulation.reasons("cancelled"))) == ([], 1)
