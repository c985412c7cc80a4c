import pytest

from tests.support.simulation import Simulation


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        (["watch", ""], "watch"),
        (["drive", "OFF", "watch"], "off"),
        (["drive", "Auto"], "auto"),
        (["edit", "auto"], "auto"),
        (["auto", ""], "recover"),
        (["recover", ""], "recover"),
        (["rescue", "rescue"], "rescue"),
        (["rescue", "auto"], "watch"),
        (["watch:drive", "auto"], "watch:drive"),
        (["auto", "misspelt"], "watch"),
    ],
    ids=str,
)
def test_the_stricter_mode_holds_in_either_order(options, mode):
    simulation = Simulation()
    for order in (options, options[::-1]):
        pane = simulation.pane(mode_option=order[0], session_modes=tuple(zip(("$1", "$2", "$3"), order, strict=False)))
        simulation.wait(1)
        assert simulation.engine.explain(pane.id)["mode"] == mode
