from tests.support.simulation import Simulation

BOX = {"top": "─{10}", "prompt": "❯( |$)", "more": "  ", "bottom": "─{10}"}
SLOW = {"input": {"shapes": [BOX]}, "messages": [{"role": "notice", "start": r"● (\w|\w\w|\s)+\1failed\d"}]}


def test_a_profile_that_backtracks_leaves_the_pane_unknown_and_is_named_once():
    simulation = Simulation(files={"agents/pilot.json": SLOW})
    pane = simulation.pane(agent_option="pilot")
    pane.print(f"● {'all of the tests pass ' * 99}failed\n\n{'─' * 80}\n❯ \n{'─' * 80}", then=2)
    assert simulation.state(pane) == "unknown"
    assert ["of the profile pilot is too slow" in each for each in simulation.notices] == [True]
