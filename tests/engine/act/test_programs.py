"""One pane's slow programs hold up no other pane, and a step that waits for its turn can still be stopped."""

import pytest

from herd_hooks.engine.act.runner import PROGRAMS_PER_PANE, SHARED_PROGRAMS
from herd_hooks.engine.events import Cancel, Finished
from tests.support.simulation import Simulation

RUN = {"id": "run", "match": {"regex": r"job \d+\."}, "do": [{"run": ["work", "{match}"]}]}
TMUX = {"id": "tmux", "match": {"contains": "built"}, "do": [{"tmux": "rename-window built"}]}


@pytest.fixture
def crowded():
    """One pane has all the shared programs, and in another the third waits."""
    simulation = Simulation(RUN, TMUX)
    busy, pane = simulation.pane(), simulation.pane()
    busy.print("".join(f"job {number}.\n" for number in range(SHARED_PROGRAMS)), then=1)
    pane.print("job 1.\njob 2.\njob 3.\n", then=1)
    assert len(simulation.outside) == SHARED_PROGRAMS + PROGRAMS_PER_PANE
    return simulation, pane


def finish_all(simulation):
    running, simulation.outside = simulation.outside, []
    for each in running:
        simulation.feed(Finished(each.pane, each.token))
    simulation.wait(30)
    return [each.argv for each in simulation.outside]


def test_a_waiting_program_says_so_and_gets_its_turn(crowded):
    simulation, pane = crowded
    assert "earlier programs" in simulation.engine.pending(pane.id)[-1]["held"]
    pane.print("built\n", then=1)
    assert simulation.outside[-1].kind == "tmux"
    assert finish_all(simulation) == [("work", "job 3.")]


def test_it_never_begins_after_cancel(crowded):
    simulation, pane = crowded
    simulation.feed(Cancel(pane.id))
    assert finish_all(simulation) == []


@pytest.mark.parametrize("change", [{"paused": True}, {"mode_option": "watch"}, {"mode_option": "off"}])
def test_it_does_not_begin_once_actions_are_turned_off(crowded, change):
    simulation, pane = crowded
    pane.change(**change)
    assert finish_all(simulation) == []
