import pytest

from tests.support.simulation import Simulation

LONG = "gen " + " ".join(f"part{number}" for number in range(20))


def asked(command, path="/srv/shop", **settings):
    simulation = Simulation(**settings)
    pane = simulation.agent(path=path)
    pane.ask_to_run(command, then=1)
    (question,) = simulation.engine.questions()
    return simulation, pane, question


@pytest.mark.parametrize("command", ["npm run seed", "cd web && gen 'a b' *.txt | tail -3", "npm test"])
def test_it_presses_the_plain_yes(command):
    simulation, pane, question = asked(command)
    assert (question["takes_always"], question["project"]) == (True, "/srv/shop")
    assert not simulation.answer(question, yes=True, always=True).error
    assert pane.picked == ["Yes"]
    assert simulation.entries("answered", "project", "truncated") == [("/srv/shop", False)]


@pytest.mark.parametrize(
    ("command", "path", "reason"),
    [
        ("rm -rf build", "/srv/shop", "still say deny"),
        ("just ship", "/srv/shop", "guard.deny has"),
        ("gen a…", "/srv/shop", "not visible from end to end"),
        ("gen > out.txt", "/srv/shop", "redirects into a file"),
        ("gen $(whoami) $X", "/srv/shop", "substitution"),
        ("gen --password=hunter2hunter2", "/srv/shop", "holds a secret"),
        (f"{LONG[:75]}\n {LONG[76:]}", "/srv/shop", "wraps the command"),
        ("npm run seed", "/", "not in a project"),
    ],
)
def test_no_key_leaves_for_what_could_not_be_allowed(command, path, reason):
    simulation, pane, question = asked(command, path, projects={"/srv": {"guard": {"deny": ["just ship"]}}})
    ended = simulation.answer(question, yes=True, always=True, force=True)
    assert reason in ended.error
    assert (question["takes_always"], ended.needs_force, pane.typed) == (False, False, [])


@pytest.mark.parametrize("reply", [{"yes": False}, {"option": "Yes, and don't ask again"}])
def test_it_goes_only_with_yes(reply):
    simulation, pane, question = asked("npm run seed")
    assert ("only with yes" in simulation.answer(question, always=True, **reply).error, pane.typed) == (True, [])
