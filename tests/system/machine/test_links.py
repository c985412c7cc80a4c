import subprocess

import pytest

from herd_hooks.engine.act.protections import commands_in
from herd_hooks.engine.effects import Reach, Send
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.guard.commands import judge
from herd_hooks.rules.agent_rules.model import AgentRule, AgentRules
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.links import judge_real_paths
from tests.support.herd import needs
from tests.support.simulation import config_of


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    top = tmp_path_factory.mktemp("links").resolve()
    for name in ("shop/src/cart.js", "shop/.env", "shop/private/x", "shop/.git/config", "download/a", "vault/a"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    links = {"notes.md": ".env", "list": "private/x", "out": "../download", "lib": "src", "../door": "vault"}
    links |= {"bin": "../download", "inner": ".git", "new.txt": "../download/new.txt", "src/b.css": "../../download/a"}
    links |= {"build": "../download", ".venv": "../download"}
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
        ("cat inner/config", "ask"),
        ("touch out/b", "ask"),
        ("touch new.txt", "ask"),
        ("mkdir -p out/b/c", "ask"),
        ("mkdir inner/hooks", "ask"),
        ("cd inner && touch description", "ask"),
        ("prettier --write out", "ask"),
        ("prettier --write src/*.css", "ask"),
        ("go build -o bin/shop", "ask"),
        ("touch lib/locked.js", "ask"),
        ("touch lib/new.js && mkdir -p lib/a/b", "allow"),
        ("prettier --write lib .", "allow"),
        ("pytest out/x.py", "ask"),
        ("pytest -q out", "ask"),
        ("python -m pytest out/x.py::test_a", "ask"),
        ("pytest o*/a", "ask"),
        ("cd src && npx jest ../out/x.test.js", "ask"),
        ("go test ./out/...", "ask"),
        ("pytest lib/x.py", "allow"),
        ("make build", "allow"),
        (".venv/bin/pytest lib", "allow"),
        ("source .venv/bin/activate && pytest", "allow"),
    ],
)
def test_a_command_is_judged_by_where_its_paths_lead(shop, command, verdict):
    assert verdict_on(command, shop) == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("prettier --write .", "allow"), ("pytest tests", "allow"), ("touch out/a", "ask"), ("pytest out", "ask")],
)
def test_a_project_may_be_entered_through_a_link(tmp_path, command, verdict):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/out").symlink_to("../download")
    (tmp_path / "front").symlink_to("shop")
    assert verdict_on(command, tmp_path / "front") == verdict


@needs("git")
@pytest.mark.parametrize(
    ("name", "verdict"),
    [("out/b", "ask"), ("new.txt", "ask"), ("inner/a", "ask"), ("notes.md", "deny"), ("lib/a", "allow")],
)
def test_an_edit_is_judged_by_where_its_path_leads(shop, name, verdict):
    request = Send("%1", "token", ("Enter",), PaneFacts(path=str(shop)), edit=f"{shop}/{name}")
    assert judge_real_paths(request).verdict == verdict


def verdict_on(command, shop):
    config = config_of(projects={f"{shop.parent}/vault": {"guard": {"deny": ["git log"]}}})
    policy = config.policy_for(str(shop), find_checkout(str(shop)), safe_writes=True)
    assert judge(command, policy).verdict == "allow"
    rules = (
        AgentRule("deny", "read", "Read(./private/**)", "settings.json", (f"{shop}/private/**",)),
        AgentRule("ask", "edit", "Edit(./src/locked.js)", "settings.json", (f"{shop}/src/locked.js",)),
    )
    facts = PaneFacts(path=str(shop), agent_rules=AgentRules(rules))
    reach = Reach(commands_in((command,), policy), policy)
    return judge_real_paths(Send("%1", "token", ("Enter",), facts, reach=reach)).verdict
