"""Tasks and stops on the page, in a real Chromium with a real daemon."""

import os
import signal

from herd_hooks.client import control, requests
from herd_hooks.client.asking import ask
from tests.support.herd import until
from tests.web.browsing import DESKTOP, PHONE, needs_chromium
from tests.web.panes import paid_worker, worker

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)>"


def add(browser, text, to=None):
    browser.find("#message").send_keys(text)
    if to:
        browser.choose(".adding select", to)
    browser.tap(".adding .primary")
    until(lambda: not browser.find("#message").get_property("value"))


def test_a_pasted_list_goes_to_a_pool_where_it_can_be_reordered_and_removed(herd, served, browser):
    pane = worker(herd, "pool")
    ask(herd.socket, requests.SetPaused(pane.id, True))
    browser.visit(served, DESKTOP, tasks="")
    add(browser, "# Tonight\n- [ ] Pool one\n- [x] Ticked\n- Pool two\n  with more\n- Pool three", "Any agent of pool")
    browser.shows("3 tasks queued for any agent of pool", ".toast")
    browser.shows("paused", ".held")
    browser.tap("[data-outcome=waiting]:nth-child(3) .to-front")
    browser.shows("Pool three", "[data-outcome=waiting]:first-child")
    browser.tap("[data-outcome=waiting]:nth-child(2) .remove")
    browser.shows("Pool one", "[data-outcome=removed]")
    assert [each["text"] for each in herd.status()["queue"]] == ["Pool three", "Pool two\nwith more"]
    ask(herd.socket, requests.SetPaused(pane.id, False))
    assert pane.reads()[0] == "Pool three"
    browser.shows("Pool three", "[data-outcome=done]")


def test_a_task_that_fails_the_projects_check_shows_that_as_text_and_can_be_retried(herd, served, browser):
    pane = worker(herd, "checked")
    check = f"test -e mended || {{ echo '{MARKUP} 1 failed'; exit 127; }}"  # which takes no second try
    herd.settings(projects={str(herd.home / "checked"): {"check": check}})
    control.refresh(herd.socket)
    browser.visit(served, pane=pane.id)
    add(browser, "Mend the cart")
    browser.shows("A task that you sent has failed", ".toast.bad")
    browser.shows(f"{MARKUP} 1 failed", "[data-outcome=failed] .excerpt")
    browser.open(f"{served.url}#inbox")
    browser.shows("A task has failed", ".question")
    assert browser.text(".remedies button").split("\n") == ["Retry", "Skip"] and MARKUP in browser.text(".excerpt")
    browser.open(served.url)
    browser.shows("Mend the cart", "[data-outcome=failed]")  # an address without a view opens on the tasks
    assert browser.run("return document.querySelectorAll('main img').length") == 0
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0]
    (herd.home / "checked/mended").touch()
    browser.tap("[data-outcome=failed] .retry")
    browser.shows("Mend the cart", "[data-outcome=passed]")
    assert "1 of 3 tries" in browser.text("[data-outcome=passed]")
    browser.open(f"{served.url}#report")
    browser.shows("Mend the cart", ".report [data-outcome=passed]")
    herd.settings()


def test_a_dropped_task_shows_as_dropped_and_can_go_to_another_agent(herd, served, browser):
    gone, other = worker(herd, "lost"), worker(herd, "heir")
    ask(herd.socket, requests.SetPaused(gone.id, True))
    browser.visit(served, pane=gone.id)
    add(browser, "Never typed")
    browser.shows("Never typed", "[data-outcome=waiting]")
    herd.tmux("kill-pane", "-t", gone.id)
    browser.shows("A task that you sent was dropped", ".toast.bad")
    browser.open(f"{served.url}#tasks")
    browser.shows("Never typed", "[data-outcome=dropped]:first-child")
    browser.tap("[data-outcome=dropped]:first-child .retry")
    browser.shows("has gone", ".task .banner")
    browser.tap(".retry-with")
    assert other.reads() == ["Never typed"]


def test_a_task_shows_its_cost_and_a_spent_budget_is_a_card_that_can_allow_more(herd, served, browser):
    pane = paid_worker(herd, "dear")
    herd.settings(projects={str(herd.home / "dear"): {"budget": 0.1}})
    control.refresh(herd.socket)
    ask(herd.socket, requests.Send([pane], "Spend a lot"))
    browser.visit(served)
    browser.shows("The budget is spent", ".question")
    browser.lacks(".question header a")
    browser.tap(".remedies button")
    browser.shows("Nothing waits for you")
    browser.open(f"{served.url}#tasks")
    spent = herd.status()["budgets"][0]["spent"]
    browser.shows(f"${spent:.2f}", "[data-outcome=done]")
    browser.shows(f"${spent:.2f} of ${spent + 0.1:.2f}", ".budgets")
    browser.open(f"{served.url}#report")
    browser.shows(f"dear\n${spent:.2f}", ".costs")
    herd.settings()


def test_a_lost_agent_is_a_card_and_forgetting_it_gives_its_task_back(herd, served, browser):
    pane = paid_worker(herd, "dying", seconds=600)
    ask(herd.socket, requests.Send([pane], "Work on"))
    until(lambda: [each for each in herd.status()["panes"] if each["task"] and each["state"] == "working"])
    os.kill(int(herd.tmux("display", "-pt", pane, "#{pane_pid}")), signal.SIGKILL)
    browser.visit(served, tasks="")
    browser.shows("Its agent is lost", "[data-outcome=running]")
    browser.tap("a.banner")
    browser.shows("Restore", ".remedies .primary")
    browser.tap(".remedies button:last-child")
    browser.shows("Nothing waits for you")
    browser.open(f"{served.url}#tasks")
    browser.shows("Work on", "[data-outcome=dropped]")
    browser.tap("[data-outcome=dropped]:first-child .remove")
    browser.shows("off the list", ".toast")
