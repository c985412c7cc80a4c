import json

import pytest
from jsonschema import Draft202012Validator

from herd_hooks import api
from herd_hooks.system.machine.places import shipped_dir
from tests.support.config_folder import config_folder, rule  # noqa: F401

SHIPPED = shipped_dir("rules")
KINDS = {"presets": "rules", "modes": "rules", "agents": "agents"}


def faults(kind, data):
    return [error.message for error in Draft202012Validator(api.get_schema(kind)).iter_errors(data)]


@pytest.mark.parametrize("kind", ["rules", "settings", "agents"])
def test_the_published_schema_is_current(folder, kind):
    printed = json.loads(folder.cli("schema", kind)[1])
    Draft202012Validator.check_schema(printed)
    published = json.loads((SHIPPED / "schema" / f"{kind}.json").read_bytes())
    assert printed == published, f"run: herd-hooks schema {kind} > rules/schema/{kind}.json"


@pytest.mark.parametrize("name", KINDS)
def test_the_shipped_files_fit(name):
    for path in (SHIPPED / name).glob("*.json"):
        assert faults(KINDS[name], json.loads(path.read_bytes())) == [], path.name


def test_it_takes_the_short_forms_and_refuses_a_misspelt_key():
    short = rule("a", cooldown="5s", panes={"window": "w"}, do=[{"keys": "Enter"}, {"wait": "1m"}])
    assert faults("rules", {"$schema": "x", "rules": [short, {"id": "b", "enabled": False}]}) == []
    assert faults("settings", {"$schema": "x", "stall_after": "2m"}) == []
    assert faults("rules", {"rules": [rule("a", cooldwon=1)]})
    assert faults("settings", {"stall_afer": 1})
