import asyncio
import subprocess
import threading

import pytest

from herd_hooks.engine.facts import Checkout
from herd_hooks.system.machine import checkouts
from herd_hooks.system.machine.checkouts import Checkouts, find_checkout
from tests.support.herd import needs


@pytest.fixture
def shop(tmp_path):
    def git(*arguments):
        subprocess.run(["git", "-C", tmp_path / "shop", *arguments], check=True, capture_output=True)

    (tmp_path / "shop/src").mkdir(parents=True)
    git("init", "-b", "fix/cart")
    git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "../coupons")
    return tmp_path.resolve() / "shop"


@needs("git")
def test_a_folder_within_a_checkout_and_a_worktree(shop):
    assert find_checkout(f"{shop}/src") == Checkout(str(shop), str(shop), "fix/cart")
    assert find_checkout(f"{shop.parent}/coupons") == Checkout(f"{shop.parent}/coupons", str(shop), "coupons")
    assert find_checkout("/") == Checkout()


@needs("git")
def test_a_folder_cannot_declare_itself_a_worktree(shop):
    (copied := shop.with_name("copied")).mkdir()
    (copied / ".git").write_bytes((shop.with_name("coupons") / ".git").read_bytes())
    (forged := shop.with_name("forged") / "admin").mkdir(parents=True)
    (forged.parent / ".git").write_text("gitdir: admin")
    (forged / "gitdir").write_text("../.git")
    (forged / "commondir").write_text(f"{shop}/.git")
    assert [find_checkout(str(each)).main for each in (copied, forged)] == [str(copied), str(forged.parent)]


def test_a_folder_that_hangs_holds_up_no_other(monkeypatch):
    mounted = threading.Event()
    monkeypatch.setattr(
        checkouts, "find_checkout", lambda folder, **_: (folder == "/a" or mounted.wait()) and Checkout(folder)
    )

    async def look():
        known = Checkouts()
        await known.update(["/a", "/nfs"], only_unknown=False)
        found = known.get("/a"), known.get("/nfs")
        mounted.set()
        return found

    assert asyncio.run(look()) == (Checkout("/a"), None)


def test_a_tree_is_listed_again_only_for_the_guard(tmp_path, monkeypatch):
    monkeypatch.setattr(checkouts, "_SECRETS_FRESH_FOR", 0)
    monkeypatch.setattr(checkouts, "_SECRETS_SHARE_OF_CPU", float("inf"))
    known, folder = Checkouts(), str(tmp_path)

    async def run():
        while known.get(folder) is None:
            await known.update_names([folder])
        (tmp_path / ".env").touch()
        await known.update_names([folder])
        before = known.get(folder).secret_files
        await known.update([folder], only_unknown=False)
        return before, [each.path for each in known.get(folder).secret_files]

    assert asyncio.run(run()) == ((), [f"{folder}/.env"])
