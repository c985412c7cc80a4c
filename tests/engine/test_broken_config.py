"""A broken file holds approvals back and is named, until it is mended."""

from dataclasses import replace

from herd_hooks.engine.events import Reloaded
from tests.support.simulation import Simulation


def test_an_approval_waits_until_the_settings_are_mended():
    simulation = Simulation(default_mode="auto")
    simulation.feed(Reloaded(replace(simulation.config, broken=("settings.json",))))
    pane = simulation.agent()
    pane.ask_to_run("npm test", then=5)
    assert (pane.picked, simulation.engine.summary()) == ([], "settings.json is broken, 1 waiting")
    assert "until settings.json is mended" in simulation.reasons("blocked")[0]
    simulation.feed(Reloaded(simulation.config))
    simulation.wait(5)
    assert (pane.picked, simulation.engine.summary()) == (["Yes"], "")


def test_a_files_name_stays_text_in_the_status_line():
    simulation = Simulation()
    simulation.feed(Reloaded(replace(simulation.config, broken=("rules/#[bold].json",))))
    assert simulation.engine.summary() == "rules/??bold?.json is broken"
