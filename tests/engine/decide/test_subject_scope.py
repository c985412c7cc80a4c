import json

import pytest

from herd_hooks.rules.files.reader import read_rules
from tests.support.simulation import Simulation

SEED = "npm run seed"
RULE = {"id": "seed", "on": "prompt", "match": {"exact": SEED}, "do": [{"choose": ["Yes"]}]}
WRAPPED = f"gen {'a' * 70}\n touch x"


@pytest.mark.parametrize(
    ("match", "command", "is_approved"),
    [
        ({"exact": SEED}, SEED, True),
        ({"exact": SEED}, f"{SEED} && touch x", False),
        ({"exact": SEED}, f"{SEED}\n touch x", False),
        ({"regex": f"^{SEED}$"}, f"touch x\n {SEED}", False),
        ({"starts_with": SEED}, f"touch x\n {SEED}", False),
        ({"ends_with": SEED}, f"{SEED}\n touch x", False),
        ({"all": [{"contains": "seed"}, {"exact": SEED}]}, f"{SEED}\n touch x", False),
        ({"any": [{"exact": "gen"}, {"exact": SEED}]}, SEED, True),
        ({"contains": "Bash command"}, SEED, False),
        ({"all": [{"exact": SEED}, {"not": {"contains": "proceed"}}]}, SEED, True),
        ({"regex": r"^gen [\w ]+$"}, WRAPPED, False),
        ({"regex": r"^gen [\w\s]+$"}, WRAPPED, True),
        ({"contains": SEED}, f"{SEED} && rm -rf build", False),
    ],
)
def test_a_rule_sees_the_whole_subject_and_nothing_else(match, command, is_approved):
    pane = Simulation(RULE | {"scope": "subject", "match": match}).agent()
    pane.ask_to_run(command, then=2)
    assert pane.picked == ["Yes"] * is_approved


def test_a_truncated_subject_and_a_plain_prompt_match_nothing():
    simulation = Simulation(RULE | {"scope": "subject", "match": {"contains": SEED}, "do": [{"log": "seen"}]})
    simulation.agent().ask_to_run(f"{SEED} a…", then=2)
    simulation.pane().print(f"{SEED}? [y/n] ", then=2)
    assert "seed" not in dict(simulation.entries("match", "rule", "matched"))
    simulation.agent().ask_to_run(f"{SEED} a", then=2)
    assert dict(simulation.entries("match", "rule", "matched"))["seed"] == SEED


@pytest.mark.parametrize(
    ("change", "is_warned"),
    [
        ({}, True),
        ({"on": "output"}, True),
        ({"do": [{"wait": 1}, {"choose": "Allow once"}], "lenient_templates": True}, True),
        ({"do": [{"keys": ["Enter"]}], "dialogs": ["permission"]}, True),
        ({"do": [{"keys": ["y"]}], "panes": {"agent": "codex"}}, True),
        ({"scope": "subject"}, False),
        ({"needs_allow": True}, False),
        ({"dialogs": ["plan"]}, False),
        ({"do": [{"choose": ["No"]}]}, False),
        ({"do": [{"keys": ["Enter"]}]}, False),
        ({"do": [{"notify": "look"}]}, False),
    ],
)
def test_an_approving_rule_without_the_scope_gets_a_warning(change, is_warned):
    problems = read_rules("a.json", json.dumps([RULE | change]).encode()).problems
    assert [(each.is_warning, '"scope": "subject"' in each.message) for each in problems] == [(True, True)] * is_warned
