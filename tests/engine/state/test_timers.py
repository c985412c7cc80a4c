from herd_hooks.engine import events
from herd_hooks.engine.state.timers import Timers
from tests.support.simulation import Simulation


def test_dropping_a_pane_keeps_the_timers_of_the_others():
    timers = Timers()
    for number in range(500):
        timers.set(f"%{number}", "job", 1000 - number)
        timers.set(f"%{number}", "capture", number)
    for number in set(range(500)) - {7}:
        timers.drop(f"%{number}")
    assert list(timers.pop_due(1000)) == [("%7", "capture"), ("%7", "job")]


def test_a_closed_pane_leaves_no_timer_behind():
    simulation = Simulation()
    pane = simulation.agent()
    pane.draw(then=5)
    assert simulation.engine.next_due() is not None
    simulation.feed(events.Gone(pane.id))
    assert simulation.engine.next_due() is None
