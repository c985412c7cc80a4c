from dataclasses import replace

import pytest

from herd_hooks.engine.facts import Checkout
from herd_hooks.guard.commands import judge
from tests.support.simulation import Simulation, config_of

SEED = "npm run seed"
SHOP = Checkout("/srv/shop", "/srv/shop")
TREE = Checkout("/trees/fix", "/srv/shop")
PROJECTS = {
    "/srv/*": {"mode": "watch", "guard": {"allow": ["just fmt"], "deny": ["npm run drop"]}},
    "/srv/shop/": {
        "mode": "auto",
        "guard": {"allow": [SEED, "npm run drop", "ssh build"], "allow_exact": ["gen *.txt"]},
    },
    "/srv/shop/web": {"guard": {"allow": ["just web"], "deny": ["just fmt"]}},
    "/srv/shop/vendor": {"mode": "off"},
    "/opt/[old] shop": {"mode": "drive"},
    "/opt/caf\u00e9": {"mode": "edit"},
    "*/scratch-?": {"mode": "Rescue"},
}


def checkout_of(folder):
    return next((each for each in (SHOP, TREE) if f"{folder}/".startswith(f"{each.root}/")), Checkout())


@pytest.mark.parametrize(
    ("folder", "mode"),
    [
        ("/srv/shop", "auto"),
        ("/srv/shop/web/src", "auto"),
        ("/srv/shop/vendor/x", "off"),
        ("/srv/shop-old", "watch"),
        ("/srv", "recover"),
        ("/trees/fix", "auto"),
        ("/trees/fix/vendor", "off"),
        ("/trees", "recover"),
        ("/opt/[old] shop/a", "drive"),
        ("/a/b/scratch-1/c", "rescue"),
        ("/opt/cafe\u0301/a", "edit"),
        ("", "recover"),
    ],
)
def test_the_nearest_project_with_a_mode_beats_the_default_and_the_option_beats_it(folder, mode):
    for projects in (PROJECTS, dict(reversed(PROJECTS.items()))):
        config = config_of(projects=projects)
        assert config.mode("", folder, checkout_of(folder)).name == mode
        assert config.mode("drive", folder, checkout_of(folder)).name == "drive"


@pytest.mark.parametrize(
    ("folder", "command", "verdict"),
    [
        ("/srv/shop", SEED, "allow"),
        ("/trees/fix/web", SEED, "allow"),
        ("/srv/shop-old", SEED, "ask"),
        ("/srv/shop", f"{SEED} && touch x", "ask"),
        ("/srv/shop", "just fmt", "allow"),
        ("/srv/shop/web", "just fmt", "deny"),
        ("/srv/shop", "npm run drop", "deny"),
        ("/trees/fix", "npm run drop", "deny"),
        ("/srv/shop", "just web", "ask"),
        ("/trees/fix/web", "just web", "allow"),
        ("/srv/shop", f"cd web && {SEED}", "allow"),
        ("/srv/shop/web", f"cd .. && {SEED}", "allow"),
        ("/trees/fix", f"cd /trees/fix/web && {SEED}", "allow"),
        ("/srv/shop", f"cd ../shop-old && {SEED}", "ask"),
        ("/srv/shop", f"cd ~/other && {SEED}", "ask"),
        ("/srv/shop", f"(cd /opt/x); {SEED}", "allow"),
        ("/srv/shop", f"(cd /opt/x; {SEED})", "ask"),
        ("/srv/shop", f"{{ cd /opt/x; }}; {SEED}", "ask"),
        ("/srv/shop", f"cd /opt/x && bash -c '{SEED}'", "ask"),
        ("/srv/shop", "ssh build 'make > out'", "ask"),
        ("/srv/shop", "gen *.txt", "allow"),
        ("/srv/shop", "gen a.txt", "ask"),
        ("/srv/shop", "gen *.txt --force", "ask"),
        ("/srv/shop", "gen *.txt && ls", "ask"),
        ("/srv/shop-old", "gen *.txt", "ask"),
    ],
)
def test_the_lists_of_every_project_that_holds_the_folder_count(folder, command, verdict):
    assert judge(command, config_of(projects=PROJECTS).policy_for(folder, checkout_of(folder))).verdict == verdict


@pytest.mark.parametrize("command", ["rm -rf build", "gen > out.txt", "gen $(date +%s) $X", "gen .env"])
def test_an_exact_entry_lifts_no_deny_and_no_doubt(command):
    config = config_of(guard={"allow_exact": [command]})
    assert judge(command, config.policy_for("/srv/shop", SHOP)).verdict != "allow"


@pytest.mark.parametrize(
    ("folder", "checkout", "key"),
    [
        ("/srv/shop/src", SHOP, "/srv/shop/"),
        ("/trees/fix/web/src", TREE, "/srv/shop/web"),
        ("/srv/blog/src", Checkout(), "/srv/blog"),
        ("/srv/clients/blog/src", Checkout("/srv/clients/blog", "/srv/clients/blog"), "/srv/clients/blog"),
        ("/srv/blog-fix", Checkout("/srv/blog-fix", "/srv/blog"), "/srv/blog"),
        ("/home/me/a*b", Checkout("/home/me", "/home/me"), "~/a[*]b"),
        ("/home/me", Checkout(), None),
        ("/", Checkout(), None),
    ],
)
def test_a_reason_names_the_narrowest_project(folder, checkout, key):
    config = replace(config_of(projects=PROJECTS), home="/home/me")
    place = f'projects["{key}"].guard.allow' if key else "guard.allow"
    assert judge("gen", config.policy_for(folder, checkout)).reason.endswith(f'add "gen" to {place} in settings.json')


def test_a_pane_follows_its_project():
    simulation = Simulation(projects=PROJECTS)
    inside, outside = simulation.agent(path="/trees/fix", checkout=TREE), simulation.agent(path="/opt/x")
    for pane in (inside, outside):
        pane.ask_to_run(SEED, then=2)
    assert (inside.picked, outside.picked) == (["Yes"], [])
    inside.change(path="/trees/fix/vendor")
    inside.ask_to_run("npm test", then=5)
    assert (inside.picked, simulation.engine.status()[0]["mode"]) == (["Yes"], "off")


def test_watch_previews_any_mode_and_types_nothing():
    simulation = Simulation()
    pane = simulation.agent(mode_option="watch:auto")
    pane.ask_to_run("npm test", then=2)
    assert (pane.typed, simulation.engine.status()[0]["mode"]) == ([], "watch:auto")
    assert any(reason.startswith("the mode only watches; it would choose") for reason in simulation.reasons("skip"))
    assert simulation.reasons("warning") == []
    pane.change(mode_option="auto")
    pane.draw(then=2)
    assert pane.picked == ["Yes"]


@pytest.mark.parametrize("key", ["/srv/shop/**", "/srv/shop/**/", "/srv/**/shop", "**/shop/**"])
def test_two_stars_also_stand_for_no_folder(key):
    config = config_of(projects={key: {"mode": "off"}})
    modes = [config.mode_name("", folder) for folder in ("/srv/shop", "/srv/shop/web", "/srv/shops")]
    assert modes == ["off", "off", "recover"]
