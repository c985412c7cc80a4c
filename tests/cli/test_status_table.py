import pytest
from rich.cells import cell_len

from herd_hooks.cli.status_table import status_lines
from herd_hooks.engine.facts import Checkout
from tests.support.simulation import Simulation


def status_of(command):
    simulation = Simulation()
    for number, branch in enumerate(["main", "feature/cart-rework-first", "feature/cart-rework-second"], start=1):
        pane = simulation.agent(
            window="claude", index=f"{number}.0", checkout=Checkout("/srv/shop", "/srv/shop", branch)
        )
        pane.ask_to_run(command, then=110)
    panes = [pane | {"unwatched": None} for pane in simulation.engine.status()]
    return {"panes": panes, "questions": simulation.engine.questions()}


@pytest.mark.parametrize("width", [None, 200, 120, 80, 50, 30])
@pytest.mark.parametrize("command", ["make", "npm install --save-exact left-pad 日本語のパッケージ right-pad"])
def test_a_question_is_never_cut(width, command):
    lines = status_lines(status_of(command), width)
    assert "".join("".join(lines).split()).count(f"Do you want to proceed? {command}".replace(" ", "")) == 3
    assert max(map(cell_len, lines)) <= (width or 999)


def test_columns_go_before_who_asks_and_for_how_long():
    status = status_of("make")
    assert "LAST ACTION" in status_lines(status, 200)[0]
    head, *rows = status_lines(status, 80)
    assert "LAST ACTION" not in head
    assert all(word in rows[0] for word in ("main:1", "claude", "shop (main)", "3m"))
    assert "first)" in rows[2] and "second)" in rows[4]


def test_a_folder_with_brackets_in_its_name_keeps_its_branch():
    status = status_of("make")
    status["panes"][0]["folder"] = "/srv/shop (second copy)"
    assert "shop (second copy) (main)" in status_lines(status, 200)[1]
