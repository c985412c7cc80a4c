"""The page in a real Chromium, with a real daemon behind it."""

import contextlib
import time

import pytest
from selenium.webdriver import ActionChains, Keys

from herd_hooks import api
from tests.support.herd import Herd, until
from tests.support.ssh import command_of
from tests.support.web_server import web_server
from tests.web.browsing import DESKTOP, FOREIGN_NAME, PHONE, needs_chromium
from tests.web.panes import agent, question_of

pytestmark = needs_chromium
at_both_widths = pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
MARKUP = "<img src=x onerror=alert(1)>"


@contextlib.contextmanager
def without_daemon(herd):
    herd.cli("stop")
    try:
        yield
    finally:
        herd.cli("start")


def check_it_fits(browser, size):
    assert browser.run("return document.documentElement.scrollWidth") <= size[0]


def check_controls_have_names(browser):
    nodes = browser.devtools("Accessibility.getFullAXTree", {})["nodes"]
    controls = [each for each in nodes if each["role"]["value"] in ("button", "link", "textbox", "radio")]
    assert controls and [each for each in controls if not each["name"]["value"].strip()] == []


@at_both_widths
def test_yes_always_and_a_denied_command_that_is_asked_twice(herd, served, browser, size):
    browser.visit(served, size)
    browser.shows("Nothing waits for you")
    seed = f"npm run seed{size[0]}"
    pane = agent(herd, "make deploy", seed, "rm -rf ~/projects")
    browser.shows("make deploy", ".command")
    assert "claude in shop" in browser.text(".question") and browser.driver.title == "(1) herd-hooks"
    check_controls_have_names(browser)
    browser.tap(".yes")
    browser.shows(seed, ".command")
    browser.tap(".always")
    browser.shows("The guard denies it")
    browser.lacks(".always")
    browser.tap(".yes")
    browser.find(".confirm")
    assert pane.lines == ["Yes", "Yes"]
    browser.tap(".danger")
    browser.shows("Nothing waits for you")
    assert pane.reads(3) == ["Yes"] * 3
    assert {each["by"] for each in herd.events("answered", pane=pane.id)} == {"web"}
    assert seed in (herd.config / "settings.json").read_text()


def test_by_keyboard_a_reply_is_typed_and_a_no_gives_its_reason(herd, served, browser):
    def keys():
        return ActionChains(browser.driver, duration=0)

    def tab_to(selector):
        def has_focus():
            keys().send_keys(Keys.TAB).perform()
            return browser.run("return document.activeElement.matches(arguments[0])", selector)

        until(has_focus)

    browser.visit(served, DESKTOP)
    prompt = herd.program("ask('Name? ')")
    browser.shows("asks: Name?", "[aria-live]")
    tab_to("textarea")
    keys().send_keys("-é; #{x}").perform()
    until(lambda: keys().send_keys(Keys.ENTER).perform() or prompt.lines)  # refused in the card's first moment
    assert prompt.reads() == ["-é; #{x}"]
    pane = agent(herd, "make deploy")
    browser.shows("make deploy", ".command")
    tab_to(".choices .plain")
    keys().send_keys(Keys.ENTER, "Use staging", Keys.TAB).perform()
    until(lambda: keys().send_keys(Keys.ENTER).perform() or pane.lines)
    assert pane.reads(2) == ["No", "Use staging"]


@at_both_widths
def test_hostile_text_stays_text_in_every_view(herd, served, browser, size):
    pane = agent(herd, f"echo '{MARKUP}' \u202egpj.exe {'x' * 45}", folder=MARKUP)
    browser.visit(served, size)
    browser.shows("U+202Egpj.exe", ".command")
    for place, selector in (("inbox", ".question"), ("agents", ".row"), ("report", "article"), (None, ".screen")):
        browser.open(f"{served.url}#{place or 'pane=' + pane.id.replace('%', '%25')}")
        browser.shows(MARKUP, selector)
        assert browser.run("return document.querySelectorAll('main img').length") == 0
        assert "\u202e" not in browser.text()
        check_it_fits(browser, size)


def test_a_pane_has_its_live_screen_queue_mode_and_pause(herd, served, browser):
    pane = agent(herd)
    pane.reaches(agent="claude")
    browser.visit(served, agents="")
    browser.shows("shop", ".project h2")
    browser.tap(".project .row")
    browser.shows("That is all.", ".screen")
    assert browser.run("return document.querySelector('.screen span').style.color") == "rgb(127, 209, 132)"
    browser.tap(".pause")
    pane.reaches(paused=True)
    for place, text in enumerate(("Drop this", "Add a test"), 1):
        until(lambda: not browser.find("#task-text").get_property("value"))
        browser.find("#task-text").send_keys(text)
        browser.tap(".adding .primary")
        browser.shows(text, f".queue .task:nth-child({place})")
    check_controls_have_names(browser)
    browser.tap(".queue .remove")
    pane.reaches(queued=1)
    browser.tap(".mode")
    browser.tap(".modes input")
    browser.tap("dialog .primary")
    browser.shows("auto", ".mode")
    browser.tap(".pause")
    assert pane.reads() == ["Add a test"]
    browser.shows("Thinking", ".screen")
    browser.shows("Working", ".pane .badge")
    herd.tmux("kill-pane", "-t", pane.id)
    browser.shows("No such pane")


def test_a_card_that_moves_or_changes_under_a_finger_does_not_take_the_tap(herd, served, browser):
    def tap_as_it_changes(change, command):
        """The finger comes down on the top Yes before the change, and the browser hears of it after."""
        box, began = browser.find(".yes").rect, time.time()
        change()
        until(lambda: browser.text(".question:first-child .command") == command)
        assert browser.find(".yes").rect == box
        for kind, points in (("touchStart", [{"x": box["x"] + 20, "y": box["y"] + 20}]), ("touchEnd", [])):
            browser.devtools("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began})
        browser.has_notified("did not count", "held")

    first = agent(herd, "make one")
    question_of(first)
    second = agent(herd, "make two", "make ten")
    browser.visit(served)
    browser.shows("make two", ".command")
    tap_as_it_changes(lambda: first.type("Escape"), "make two")
    browser.visit(served)
    tap_as_it_changes(lambda: second.type("Escape"), "make ten")
    browser.tap(".no")
    assert (first.lines, second.reads(2)) == (["No"], ["No", "No"])


def test_a_link_leads_to_its_question_or_tells_how_it_closed(herd, served, browser):
    asked = question_of(agent(herd, "make deploy"))["id"]
    browser.visit(served, question=asked)
    assert browser.find(".question.linked") == browser.driver.switch_to.active_element
    browser.tap(".choices .plain")
    browser.find("textarea").send_keys("half a thought")
    api.answer_question(asked, yes=False, socket=herd.socket)
    browser.shows("half a thought", ".closed")
    browser.visit(served, question=asked)
    browser.shows("answered by a script", ".closed")


def test_a_wrong_token_shows_nothing_and_the_right_one_leaves_the_address(herd, served, browser):
    question_of(agent(herd, "make deploy"))
    browser.visit(served)
    browser.tap("footer button")
    browser.open(f"{served.url}#token={'x' * 32}&inbox")
    browser.shows("That token is wrong")
    assert "make deploy" not in browser.driver.page_source
    browser.find("input").send_keys(served.address, Keys.ENTER)
    browser.shows("make deploy")
    browser.driver.refresh()
    browser.shows("make deploy")
    assert "token" not in browser.driver.current_url


POST_WITH_TOKEN = """
const [url, token, body] = arguments, headers = {Authorization: `Bearer ${token}`, "Content-Type": "application/json"};
return fetch(url, {method: "POST", headers, body: JSON.stringify(body)}).then((reply) => reply.status, () => "refused");
"""
POST_A_FORM = """
const form = Object.assign(document.createElement("form"), {method: "post", action: arguments[0]});
document.body.appendChild(form).submit();
"""


def test_another_site_or_name_gets_no_page_and_answers_nothing(herd, served, browser):
    pane = agent(herd, "make deploy")
    url, question = f"{served.url}api/answer", question_of(pane)["id"]
    browser.open(served.address.replace("127.0.0.1", FOREIGN_NAME))
    assert "not served under this name" in browser.text()
    with web_server() as other_site:
        browser.open(other_site.url)
        assert browser.run(POST_WITH_TOKEN, url, served.token, {"question": question, "yes": True}) == "refused"
        assert any("CORS" in fault for fault in browser.faults())
        browser.run(POST_A_FORM, url)
        until(lambda: browser.driver.current_url == url)
        browser.shows("comes from another site")
    browser.visit(served)
    assert browser.run(POST_WITH_TOKEN, url, served.token, {"question": question, "yes": False}) == 200
    assert pane.reads() == ["No"]


def test_without_the_daemon_or_the_server_it_says_so_and_nothing_can_be_pressed(herd, served, browser):
    pane = agent(herd, "make deploy")
    browser.visit(served, pane=pane.id)
    browser.find(".yes:enabled")
    for absence, words in ((without_daemon(herd), "The daemon is not running"), (served.away(), "connection is lost")):
        browser.tap(".mode")
        browser.find("dialog[open]")
        with absence:
            browser.shows(words, ".banners")
            browser.lacks("dialog, main button:enabled:not([aria-pressed]), .pause-all:enabled")
        browser.find(".yes:enabled")
    browser.tap(".yes")
    assert pane.reads() == ["Yes"]


def test_another_hosts_pane_is_shown_and_steered_until_the_host_goes(herd, served, browser):
    with Herd() as remote:
        remote.start()
        pane = agent(remote, "make deploy", "make docs")
        herd.settings(hosts={"build": {"socket": remote.socket, "command": command_of(remote)}})
        try:
            browser.visit(served, DESKTOP)
            browser.shows("claude in shop on build", ".question")
            browser.tap(".question header a")
            browser.shows("make deploy", ".screen")
            browser.tap(".choices .plain")
            browser.find(".question textarea").send_keys("Use staging")
            browser.tap(".no")
            browser.shows("Your No has arrived, but not your reason", ".closed")
            browser.tap(".closed button")
            browser.shows("make docs", ".command")
            assert (pane.lines, remote.logs("answered")["by"]) == (["No"], "web")
            browser.find("#task-text").send_keys("Then rest")
            browser.tap(".queue .primary")
            browser.tap(".queue .remove")
            browser.shows("Then rest", "[data-outcome=removed]")
            browser.tap(".mode")
            browser.tap(".modes input")
            browser.tap(".lasting label:nth-child(2) input")
            browser.tap("dialog .primary")
            browser.shows("The pane is in mode auto until")
            browser.tap(".pause-all")
            pane.reaches(paused=True, mode="auto", queued=0)
            browser.open(f"{served.url}#report")
            browser.shows("claude in shop on build", ".report")
            closed = {"host": "build", "question": remote.logs("answered")["question"]}
            assert served.web.get("api/ending", params=closed).json()["ending"]["by"] == "web"

            browser.driver.back()
            browser.tap(".choices .plain")
            browser.find(".question textarea").send_keys("half a thought")
            remote.cli("stop")
            browser.shows("build cannot be reached", ".banners")
            browser.shows("Out of reach", ".pane")
            assert "out of reach" in browser.text(".closed") and "half a thought" in browser.text(".closed")
            browser.lacks(".yes, .screen, .controls :enabled")
            browser.tap(".pause-all")
            browser.has_notified("resumed, but not on build", "bad")
            browser.open(f"{served.url}#report")
            browser.shows("This leaves out build")
        finally:
            herd.settings()
            herd.cli("resume")
            until(lambda: not api.get_status(all_hosts=True, socket=herd.socket)["hosts"])
