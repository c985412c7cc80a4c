"""Tasks and stops on the page, in a real Chromium with a real daemon."""

import os
import signal

from herd_hooks.client import control, requests
from herd_hooks.client.asking import ask
from herd_hooks.engine.tasks.returns import GO_ON
from tests.support import resumable_agent
from tests.support.herd import read_lines, until
from tests.web.browsing import DESKTOP, PHONE, needs_chromium
from tests.web.panes import agent, paid_worker, question_of, worker

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)>"


def add(browser, text, to=None):
    browser.find("#task-text").send_keys(text)
    if to:
        browser.choose(".adding select", to)
    browser.tap(".adding .primary")
    until(lambda: not browser.find("#task-text").get_property("value"))


def test_a_pasted_list_goes_to_a_pool_where_it_can_be_reordered_and_removed(herd, served, browser):
    pane = worker(herd, "pool")
    ask(herd.socket, requests.SetPaused(pane.id, True))
    browser.visit(served, DESKTOP, tasks="")
    add(browser, "# Tonight\n- [ ] Pool one\n- [x] Ticked\n- Pool two\n  with more\n- Pool three", "Any agent of pool")
    browser.has_notified("3 tasks queued for any agent of pool")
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
    browser.has_notified("A task that you sent has failed", "bad")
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
    browser.has_notified("A task that you sent was dropped", "bad")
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
    assert browser.text(".question code") == "budget" and "`" not in browser.text(".question")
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
    assert browser.text("[data-outcome=dropped]:first-child .reason") == "You chose to forget the lost agent."
    browser.tap("[data-outcome=dropped]:first-child .remove")
    browser.has_notified("off the list")


def test_a_lost_agents_card_names_it_once_and_restore_brings_it_back_with_its_queue(herd, served, browser):
    (folder := herd.home / "revived").mkdir()
    pane = herd.pane(f"exec {resumable_agent.install(herd)}", "new-window", "-c", folder)
    pane.reaches(agent="claude", state="idle")
    ask(herd.socket, requests.SendTasks(["hold", "Then this"], [pane.id]))
    conversation = until(lambda: (now := pane.status)["task"] and now["state"] == "working" and now["conversation"])
    os.kill(int(pane.format("#{pane_pid}")), signal.SIGKILL)
    browser.visit(served, tasks="")
    browser.shows("A lost agent", ".held")
    assert "a lost agent" in herd.cli("queue").stdout
    browser.tap(".held a.button")
    (lost,) = ask(herd.socket, requests.Lost())["agents"]
    browser.shows(f"with 2 tasks. Its id is {lost['id']}.", ".question")
    assert browser.text(".question").count(str(folder)) == 1
    browser.tap(".remedies .primary")
    browser.shows("Nothing waits for you")
    browser.open(f"{served.url}#tasks")
    browser.shows("Then this", "[data-outcome=done]")
    heard = [(each["session"], each["line"]) for each in read_lines(herd.home / "heard") if "line" in each]
    assert heard == [(conversation, line) for line in ("hold", GO_ON, "Then this")]


def test_a_held_queue_leads_to_its_question(herd, served, browser):
    pane = agent(herd, "make deploy", folder="held")
    asked = question_of(pane)["id"]
    ask(herd.socket, requests.Send([pane.id], "Add a test"))
    browser.visit(served, tasks="")
    browser.shows("Answer", ".held a.button")
    browser.tap(".held a.button")
    assert browser.find(".question.linked").get_attribute("id") == f"question-/{asked}"
    browser.tap(".linked .yes")
    assert pane.reads(2) == ["Yes", "Add a test"]


def test_go_on_lets_a_cancelled_queue_go_on(herd, served, browser):
    pane = worker(herd, "cancelled")
    ask(herd.socket, requests.SetPaused(pane.id, True))
    ask(herd.socket, requests.Send([pane.id], "Add a test"))
    ask(herd.socket, requests.Cancel(pane.id))
    ask(herd.socket, requests.SetPaused(pane.id, False))
    browser.visit(served, tasks="")
    browser.shows("it was cancelled", ".held")
    assert (browser.text(".held button"), pane.lines) == ("Go on", [])
    browser.tap(".held button")
    assert pane.reads() == ["Add a test"]
    browser.shows("Add a test", "[data-outcome=done]")
