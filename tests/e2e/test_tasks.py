import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from herd_hooks import api
from herd_hooks.tools.demo import pretend_worker
from tests.support.herd import needs, shares_daemon, until

CHECK = "! grep . failing"


def test_a_list_waits_in_the_pool_through_a_restart_and_is_proven_or_explained(herd):
    (shop := herd.home / "shop").mkdir()
    herd.settings(projects={str(shop): {"check": CHECK}}, notify_done_after=0)
    herd.start()
    pool = ("send", "--any", "--project", shop)
    for terms, said in (({"check": " "}, "is empty"), ({"tries": 0}, "1 to 100"), ({"pool": "/typo"}, "no folder")):
        with pytest.raises(api.HerdError, match=said):
            api.send_tasks("x", **{"pool": str(shop), **terms}, socket=herd.socket)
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
    with pytest.raises(api.HerdError, match="only a failed or dropped"):
        api.retry_task(coupons, socket=herd.socket)

    herd.tmux("set", "-g", "@herd-paused", "1")
    herd.cli("queue", "--retry", stripe).check_returncode()
    until(lambda: not api.list_questions(socket=herd.socket))
    assert [each["id"] for each in api.list_queue(socket=herd.socket)] == [stripe]
    with pytest.raises(api.HerdError, match="1 waiting; the time is up"):
        api.wait_for_tasks(timeout=0.1, socket=herd.socket)


@needs("git")
@shares_daemon
def test_the_report_has_a_tasks_commits_and_a_wait_ends_with_its_agent(herd):
    def agent():
        pane = herd.pane(f"{sys.executable} {pretend_worker.__file__} 0; exec cat", "new-window", "-c", shop)
        herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
        pane.reaches(state="finished")
        return pane

    herd.start()
    herd.run("git", "init", shop := herd.home / "committing").check_returncode()
    pane, other = agent(), agent()
    commit = "git -c user.name=A -c user.email=a@example.com commit --allow-empty -m 'Add coupons'"
    api.send_tasks("Add coupons", pane.id, check=commit, socket=herd.socket)
    assert api.wait_for_tasks(pane.id, timeout=30, socket=herd.socket) == {"passed": 1}
    report = herd.cli("report", "-t", pane.id).stdout
    assert re.search(r"commits +\w{7} Add coupons", report) and f"another agent ({other.id})" in report

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.wait_for_state, pane.id, "needs-input", timeout=30, socket=herd.socket)
        api.send_tasks("Add more", pane.id, socket=herd.socket)
        pane.reaches(state="working")
        psutil.Process(int(pane.format("#{pane_pid}"))).children()[0].kill()
        with pytest.raises(api.HerdError, match="has ended"):
            waiting.result()
