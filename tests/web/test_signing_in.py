"""The token's life in a real Chromium."""

import contextlib

from tests.web.browsing import needs_chromium
from tests.web.panes import agent

pytestmark = needs_chromium


@contextlib.contextmanager
def another_tab(browser):
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    try:
        yield
    finally:
        browser.driver.close()
        browser.driver.switch_to.window(first)


@contextlib.contextmanager
def failing(browser, urls):
    browser.devtools("Network.enable", {})
    browser.devtools("Network.setBlockedURLs", {"urls": [urls]})
    try:
        yield
    finally:
        browser.devtools("Network.setBlockedURLs", {"urls": []})
        browser.devtools("Network.disable", {})


def test_signing_out_in_one_tab_locks_the_other(herd, served, browser):
    pane = agent(herd, "make deploy")
    browser.visit(served)
    browser.shows("make deploy")
    with another_tab(browser):
        browser.open(served.url)
        browser.tap("footer button")
        browser.find(".lock")
    browser.find(".lock")
    assert "make deploy" not in browser.driver.page_source and pane.lines == []


def test_a_tab_that_has_missed_the_sign_out_answers_nothing(herd, served, browser):
    pane = agent(herd, "make deploy")
    browser.visit(served)
    browser.find(".yes")
    browser.run("localStorage.clear(); document.querySelector('.yes').onclick()")  # before the page notices by itself
    browser.find(".lock")
    assert pane.lines == []


def test_a_link_whose_first_request_fails_works_after_a_reload(served, browser):
    browser.visit(served)
    browser.tap("footer button")
    browser.open("about:blank")
    with failing(browser, "*/api/*"):
        browser.open(served.address)
        browser.shows("does not answer", ".lock")
        browser.driver.refresh()
        browser.shows("does not answer", ".lock")
    browser.driver.refresh()
    browser.find("[data-link=live]")
    assert "token" not in browser.driver.current_url


def test_a_new_tokens_link_leads_to_the_port_in_use_and_the_old_one_is_refused(herd, served, browser):
    old, said = served.address, herd.cli("web", "--new-token").stdout
    served.take(said.split()[0])
    assert served.port != 7377 and served.address != old
    assert herd.socket in said and "old token has stopped working" in said and "`demo --web` works until" in said
    browser.open(old)
    browser.shows("That token is wrong, or has been replaced")
    browser.visit(served)
    browser.shows("Nothing waits for you")
