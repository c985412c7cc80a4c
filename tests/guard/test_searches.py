"""Searches are judged against the secret files that a real folder holds. None of them is ever run."""

import asyncio

import pytest

from herd_hooks.guard.commands import judge
from herd_hooks.guard.verdict import Policy, SecretFile
from herd_hooks.system.config.loading import load_allow_list
from herd_hooks.system.machine.checkouts import Checkouts
from herd_hooks.system.machine.secret_files import find_secret_files

FILES = ("backend/.env", "backend/.env.example", "backend/app.py", "web/cart.js", "web/test.pem", "infra/prod.tfvars")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop").resolve()
    for name in (*FILES, "node_modules/a/.env"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / ".gitignore").write_text("# local\r\n.env\r\n/infra/*.tfvars\r\n*.pem\r\n!web/test.pem\r\n")
    return str(root)


def verdict(shop, command):
    policy = Policy(built_in=load_allow_list(), folder=shop, secret_files=find_secret_files(shop))
    return judge(command, policy).verdict


def test_secret_files_are_found_with_what_git_ignores(shop):
    assert find_secret_files(shop) == (
        SecretFile(f"{shop}/backend/.env", is_ignored=True),
        SecretFile(f"{shop}/infra/prod.tfvars", is_ignored=True),
        SecretFile(f"{shop}/web/test.pem"),
    )


def test_the_daemon_knows_them_with_the_checkout(shop):
    async def read():
        checkouts = Checkouts()
        while checkouts.get(shop) is None:
            await checkouts.update([shop], only_unknown=True)
        return checkouts.get(shop)

    assert asyncio.run(read()).secret_files == find_secret_files(shop)


@pytest.mark.parametrize(
    "command",
    [
        *("grep -r STRIPE .", "grep -rn STRIPE backend", "cd backend && grep -R STRIPE", "grep -rn STRIPE *"),
        *("rg -uu STRIPE", "rg -u STRIPE infra", "rg --hidden --no-ignore STRIPE", "rg -g '*.tfv*' STRIPE"),
        *("grep -r --exclude=.env STRIPE .", "grep STRIPE infra/*", "cat infra/pro*", "diff -rN backend web"),
        *("find backend -type f | xargs grep STRIPE", "find . -type f -exec grep STRIPE {} +", "grep -r . web"),
        *("bash -c 'grep -r STRIPE backend'", "grep -rn STRIPE /srv/other"),
    ],
)
def test_a_search_that_reads_a_secret_file_is_asked(shop, command):
    assert verdict(shop, command) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        *("grep -rn total web", "grep -rn total --include='*.py' .", "rg total", "rg --hidden total", "git grep total"),
        *("grep -rl STRIPE .", "grep -r --exclude=.env total backend", "rg -uu -t py total", "grep total backend/*"),
        *("grep -r --exclude-dir=backend --exclude-dir=infra total .", "find . -name '*.py' | xargs grep total"),
        *("diff -rq backend web", "grep -rn total /usr/include", "rg total /srv/other", "git ls-files | xargs wc -l"),
    ],
)
def test_a_search_that_reaches_none_is_allowed(shop, command):
    assert verdict(shop, command) == "allow"
