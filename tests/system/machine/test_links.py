import subprocess

import pytest

from herd_hooks.engine.act.protections import commands_in
from herd_hooks.engine.effects import Reach, Send
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.rules.agent_rules.model import AgentRule, AgentRules
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.links import judge_real_paths
from tests.support.herd import needs
from tests.support.simulation import config_of


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    top = tmp_path_factory.mktemp("links").resolve()
    for name in ("shop/src/cart.js", "shop/.env", "shop/private/x", "download/a", "vault/a"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    links = {"notes.md": ".env", "list": "private/x", "out": "../download", "lib": "src", "../door": "vault"}
    for name, target in links.items():
        (top / "shop" / name).symlink_to(target)
    git = ("git", "-C", top / "vault", "-c", "user.name=t", "-c", "user.email=t@example.com")
    for words in (["init"], ["commit", "--allow-empty", "-m", "start"], ["worktree", "add", top / "tree"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return top / "shop"


@needs("git")
@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cat notes.md", "ask"),
        ("head *.md", "ask"),
        ("cat list", "ask"),
        ("cd out && npm test", "ask"),
        ("git -C ../door log", "ask"),
        ("cd ../tree && git log", "ask"),
        ("cat lib/cart.js out/a", "allow"),
        ("cd lib && npm test", "allow"),
        ("cd ../download && git log", "allow"),
    ],
)
def test_a_command_is_judged_by_where_its_paths_lead(shop, command, verdict):
    config = config_of(projects={f"{shop.parent}/vault": {"guard": {"deny": ["git log"]}}})
    policy = config.policy_for(str(shop), find_checkout(str(shop)))
    rules = AgentRules((AgentRule("deny", "read", "Read(./private/**)", "settings.json", (f"{shop}/private/**",)),))
    facts, reach = PaneFacts(path=str(shop), agent_rules=rules), Reach(commands_in((command,), policy), policy)
    assert judge_real_paths(Send("%1", "token", ("Enter",), facts, reach=reach)).verdict == verdict
