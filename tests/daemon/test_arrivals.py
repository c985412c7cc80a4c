"""Which process counts as a lost conversation that is back."""

import asyncio
from dataclasses import replace
from unittest.mock import Mock

from herd_hooks.daemon.arrivals import Arrivals
from tests.engine.test_restore import ID, cut_power, identity, working


def test_a_resume_that_began_another_conversation_is_not_taken_up_again_and_again():
    simulation, _ = working("one")
    cut_power(simulation)
    batches = Mock(server=Mock(identity="2-2"), tmux=Mock(run=Mock(return_value="0 \n")))
    arrivals, handle = Arrivals(simulation.engine, batches, Mock(changes=[])), simulation.engine.handle
    with asyncio.Runner() as runner:
        simulation.engine.handle = lambda event, now: handle(runner.run(arrivals.examine(event)), now)
        known = identity("some-other-conversation", resumed=ID, started_at=100)
        agent = simulation.agent(identity=known)
        simulation.wait(60)
        assert simulation.entries("restore", "step") == [("lost",), ("back",), ("lost",)]
        agent.change(identity=replace(known, session=ID))  # the person has picked it there
        agent.draw(5)
    assert simulation.engine.lost() == []
