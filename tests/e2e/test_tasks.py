import json
import sys

import pytest

from herd_hooks import api
from herd_hooks.tools.demo import pretend_worker
from tests.support.herd import until

CHECK = "! grep . failing"


def test_a_list_waits_in_the_pool_through_a_restart_and_is_proven_or_explained(herd):
    (shop := herd.home / "shop").mkdir()
    herd.settings(projects={str(shop): {"check": CHECK}}, notify_done_after=0)
    herd.start()
    pool = ("send", "--any", "--project", shop)
    for arguments, said in (
        (("--list", "-"), "has no items"),
        (("--check", " ", "x"), "check is empty"),
        (("--tries", "0", "x"), "1 to 100 tries"),
        (("--project", shop / "typo", "x"), "no folder"),
    ):
        assert said in herd.cli(*pool, *arguments, stdin="# Tonight").stderr
    listed = "- Move to Stripe\n- Never mind\n- Add coupons\n"
    sent = herd.cli(*pool, "--tries", "1", "--list", "-", "--json", stdin=listed)
    stripe, unwanted, coupons = (each["id"] for each in json.loads(sent.stdout)["queue"])
    with pytest.raises(api.HerdError, match="at most 2,000 tasks"):
        api.send_tasks(["more"] * 1998, pool=str(shop), socket=herd.socket)
    api.move_to_front(coupons, socket=herd.socket)
    api.remove_message(unwanted, socket=herd.socket)
    herd.cli("stop").check_returncode()
    herd.cli("start").check_returncode()
    waiting = api.list_queue(socket=herd.socket)
    assert [each["id"] for each in waiting] == [coupons, stripe] and "no agent runs" in waiting[0]["held"]

    pane = herd.pane(f"exec {sys.executable} {pretend_worker.__file__} 0", "new-window", "-c", shop)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    assert "1 passed, 1 failed" in herd.logs("notify", "the tasks have ended")["text"]
    report = herd.cli("report").stdout
    assert report.startswith("Tasks: 1 passed, 1 failed, 1 removed") and "no API key" in report
    assert "only a failed or dropped" in herd.cli("queue", "--retry", coupons).stderr

    herd.tmux("set", "-g", "@herd-paused", "1")
    herd.cli("queue", "--retry", stripe).check_returncode()
    until(lambda: not api.list_questions(socket=herd.socket))
    assert [each["outcome"] for each in api.list_tasks(socket=herd.socket)] == ["waiting"]
