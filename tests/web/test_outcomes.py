"""The page shows what the daemon has done, and not just what was asked of it. In a real Chromium."""

import re
import time
from datetime import datetime
from functools import partial

import pytest

from tests.support.herd import until
from tests.web.browsing import PHONE, needs_chromium
from tests.web.panes import after_saying, agent, question_of, recorded, showing

pytestmark = needs_chromium
_CLOCK = "return new Date(arguments[0]).toLocaleTimeString([], {hour: '2-digit', minute: '2-digit'})"
_CONTEXT = """
const text = (part) => (part?.children ? part.children.map(text).join("") : part || "");
return import("./context.js").then(({context}) => context(arguments[0]).map(text).join(""));
"""
_OVERFLOWING = """
const all = [...document.querySelectorAll(arguments[0])];
return all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText);
"""


def test_a_mode_for_an_hour_and_then_for_eight_shows_each_true_end(herd, served, browser):
    pane, scope, began = agent(herd), "Window", time.time()
    browser.visit(served, pane=pane.id)

    def end_in(hours):
        for end in (each["until"] for each in herd.status()["timed"]):
            if began - 1 <= datetime.fromisoformat(end).timestamp() - hours * 3600 <= time.time() + 1:
                return end
        return None

    for hours, lasting in ((1, "1 hour"), (8, "8 hours")):
        browser.tap(".mode")
        browser.set_mode("auto", scope, lasting)
        end = browser.run(_CLOCK, until(partial(end_in, hours)))
        browser.has_notified(end)
        browser.shows(end, ".mode-end")
        assert browser.text(".mode-end").startswith(f"The {scope.lower()} is in mode auto until")
    browser.tap(".mode")
    browser.shows(end, "dialog .lasting label:has(:checked)")
    assert browser.text("dialog .scopes label:has(:checked)") == scope
    assert browser.find(".lasting").rect["height"] < 100
    browser.set_mode("auto", "For good")
    browser.lacks(".mode-end")


def test_a_mode_that_a_narrower_one_hides_is_not_shown_as_in_force(herd, served, browser):
    pane = agent(herd)
    herd.tmux("set", "-pt", pane.id, "@herd-mode", "watch")
    browser.visit(served, pane=pane.id)
    browser.tap(".mode")
    browser.set_mode("auto", "Window")
    browser.has_notified("but this pane stays in watch", "bad")


def test_a_typed_reason_goes_with_no_and_yes_asks_before_it_drops_one(herd, served, browser):
    pane = agent(herd, "make one", "make two")
    browser.visit(served)
    for command, button, reason in (("make one", ".yes", "But be careful"), ("make two", ".no", "Use staging")):
        browser.shows(command, ".command")
        browser.tap(".choices .plain")
        browser.find("textarea").send_keys(reason)
        browser.tap(button)
        if button == ".yes":
            browser.shows("Yes cannot take your text along", ".confirm")
            assert pane.lines == [] and reason in browser.text(".confirm")
            browser.tap(".confirm .danger")
    browser.has_notified("No, with your reason, went to claude")
    assert pane.reads(3) == ["Yes", "No", "Use staging"]


def test_a_no_whose_reason_cannot_be_delivered_says_which_part_arrived(herd, served, browser):
    pane = agent(herd, "make one", "make two")  # the second dialog is in the reason's way
    browser.visit(served)
    browser.tap(".choices .plain")
    browser.find("textarea").send_keys("Use staging")
    browser.tap(".no")
    browser.shows("Your No has arrived, but not your reason", ".closed")
    assert "Another dialog has opened" in browser.text(".closed")
    assert "Use staging" in browser.text(".closed") and pane.lines == ["No"]


def test_after_pause_all_and_one_resume_the_others_still_show_as_paused(herd, served, browser):
    one, other = agent(herd, window="cart"), agent(herd, window="search")
    one.reaches(agent="claude")
    other.reaches(agent="claude")
    browser.visit(served, pane=one.id)
    browser.tap(".pause-all")
    browser.shows("No rule types", ".banners")
    browser.tap(".pane .paused")
    browser.shows("Paused: 1 of 2 agents", ".banners")
    browser.open(f"{served.url}#agents")
    browser.shows("search", ".row:has(.is-paused)")
    assert browser.text("section.project .row:not(:has(.is-paused)) .name") == "claude cart"
    browser.tap(".pause-note button")
    browser.lacks(".is-paused, .pause-note")
    assert not other.status["paused"]


def test_a_card_has_the_diff_the_plan_or_the_last_words(herd, served, browser):
    for name in ("claude/edit.prompt", "codex/plan.prompt"):
        recorded(herd, name)
    after_saying(herd, "❯ Tidy up", "", "● Two tables hold orders.", "", "  Should I drop the old one?")
    browser.visit(served)
    browser.shows("s + i.price * i.qty", ".question .excerpt .added")
    browser.shows("s + i.price, 0", ".question .excerpt .removed")
    browser.shows("2. Apply the discount in cart.js.", ".question .excerpt")
    browser.shows("Two tables hold orders.", ".question")
    assert browser.text(".question").count("Should I drop the old one?") == 1
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0]


@pytest.mark.parametrize(
    ("words", "question", "shown"),
    [
        ("It’s fixed.\n\nShall I push what’s\nleft?", "Shall I push what's left?", "It’s fixed."),
        ("Fixed.\n\nWhich one?\n1. Red\n\n2. Blue", "Which one? 1. Red 2. Blue", "Fixed."),
        ("Shall I run this?\n```\nmake\n```", "Shall I run this?", "make"),
        ("Which one?", "Which one?", ""),
    ],
)
def test_the_last_words_leave_out_the_closing_question(served, browser, words, question, shown):
    browser.visit(served)
    text = browser.run(_CONTEXT, {"kind": "closing", "text": question, "last_words": words})
    assert re.sub("Its last words(: )?|`", "", text) == shown


def test_the_report_has_each_agents_total_wait_with_the_longest_first(herd, served, browser):
    first = agent(herd, "make one", window="patient")
    until(lambda: question_of(first)["waited"] > 0.3)
    second = agent(herd, "make two", window="recent")
    until(lambda: question_of(second)["waited"] > 1.1)
    browser.visit(served, report="")
    browser.shows("recent", ".waits li")
    rows = browser.text(".waits .window").split("\n")
    assert rows.index("patient") < rows.index("recent")
    assert all(re.fullmatch(r"\d+[sm]", total) for total in browser.text(".waits strong").split("\n"))


def test_always_stops_the_next_question_in_the_default_mode(herd, served, browser):
    pane = agent(herd, "make seed", "make one", "make seed", "make other", folder="always")
    browser.visit(served)
    browser.tap(".always")
    browser.shows("make one", ".command")
    pane.type("Escape")
    browser.shows("make other", ".command")
    assert (pane.lines, pane.status["mode"]) == (["Yes", "No", "Yes"], "recover")
    assert [each["by"] for each in herd.events("answered", pane=pane.id)] == ["web", "pane", "rule"]


def test_on_a_phone_wrapping_clips_no_words_and_the_controls_fit(herd, served, browser):
    pane = showing(herd, f"{'─' * 70} the end of a rule\n│ left{' ' * 60}{'─' * 20} right │")
    herd.tmux("set", "-pt", pane.id, "@herd-mode", "watch:recover")
    browser.visit(served, pane=pane.id)
    browser.shows("the end of a rule", ".screen.wrapped")
    browser.shows("watch:recover", ".mode")
    assert browser.run(_OVERFLOWING, ".screen > div, .controls, .controls *, .top") == []
    assert browser.find(".mode").rect["height"] < 45


def test_the_joiners_of_an_emoji_are_not_labelled_but_any_other_is(served, browser):
    browser.visit(served)
    spelt = "return import('./dom.js').then(({h}) => h('p', null, arguments[0]).children.map((c) => c.children ?? c))"
    emoji = "👩\u200d💻 ❤\ufe0f\u200d🔥"
    assert browser.run(spelt, f"{emoji} a\u200db\ufe0f") == [f"{emoji} a", ["U+200D"], "b", ["U+FE0F"], ""]
