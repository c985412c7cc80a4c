"""What real agents do with keys and text."""

from tests.support.simulation import Simulation


def test_enter_waits_until_a_new_dialog_takes_keys():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.is_deaf = True
    agent.ask_to_run("npm test", 0.2)
    agent.is_deaf = False
    simulation.wait(1)
    assert (agent.typed, agent.picked) == (["\r"], ["Yes"])
    assert len(simulation.reasons("dispatch")) == 1


def test_a_dialog_that_is_replaced_during_that_wait_is_not_confirmed():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.ask_to_run("npm test", 0.2)
    agent.ask_to_run("rm -rf build", 10)
    assert (agent.typed, simulation.reasons("sent")) == ([], [])


def test_a_blinking_bullet_does_not_pass_for_an_answer():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    agent.is_deaf = True
    agent.ask_to_run("npm test")
    for second in range(10):
        agent.draw(1, transcript=[f"{'● '[second % 2]} Running the tests ({second}s)"])
    assert (agent.typed, simulation.reasons("sent")) == (["\r"], ["the dialog is still there"])
