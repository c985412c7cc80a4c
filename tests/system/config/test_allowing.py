import json

import pytest

from herd_hooks.engine.facts import Checkout
from herd_hooks.errors import HerdError
from herd_hooks.guard.commands import judge
from herd_hooks.system.config.allowing import allow_in_project
from herd_hooks.system.config.loading import load_config
from tests.support.config_folder import config_folder  # noqa: F401

COMMAND = 'gen "a b" [x]*'


def verdict(folder, command=COMMAND):
    return judge(command, load_config().config.policy_for(str(folder), Checkout())).verdict


@pytest.mark.parametrize(
    "before",
    [
        None,
        "// mine\n",
        '\ufeff{\r\n  "max_nudges": 1, // mine\r\n}\r\n',
        '{"projects": {/* mine */}}',
        '{"projects": {"~/link/": {"mode": "auto" /* mine */}}}',
        '{"projects": {"~/shop": {"guard": {"allow_exact": [\n "one", // mine\n]}}}}',
    ],
)
def test_the_entry_is_added_once_and_comments_stay(folder, before):
    (shop := folder.root / "shop").mkdir()
    (folder.root / "link").symlink_to(shop)
    config = load_config().config
    if before:
        folder.write("settings.json", before)
    assert allow_in_project(config, str(shop), COMMAND, preview=True).files
    assert verdict(shop) == "ask"
    assert [bool(allow_in_project(config, str(shop), COMMAND).files) for _ in range(2)] == [True, False]
    assert [verdict(shop), verdict(shop, 'gen "a b" x1'), verdict(folder.root / "other")] == ["allow", "ask", "ask"]
    assert len(load_config().config.projects) == 1
    assert ("mine" in folder.text("settings.json")) == bool(before)


@pytest.mark.parametrize(("name", "other"), [("a*", "ab"), ("[ab]", "a"), ("a?", "ab"), ("a ", "a"), ("a.b", "a")])
def test_a_folders_name_is_no_glob(folder, name, other):
    for command in ("first", COMMAND):
        allow_in_project(load_config().config, str(folder.root / name), command)
    assert [verdict(folder.root / name), verdict(folder.root / other)] == ["allow", "ask"]
    assert len(folder.data("settings.json")["projects"]) == 1


@pytest.mark.parametrize("text", ["{{", "[]", json.dumps({"projects": []}), json.dumps({"projects": {"shop": {}}})])
def test_broken_settings_are_refused_by_the_preview(folder, text):
    folder.write("settings.json", text)
    with pytest.raises(HerdError, match=r"settings\.json:1"):
        allow_in_project(load_config().config, "/srv/shop", COMMAND, preview=True)
