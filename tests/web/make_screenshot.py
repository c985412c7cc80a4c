"""Make docs/images/page.png: `python -m tests.web.make_screenshot`. With a FOLDER, put every view there instead.

The page and the daemon are real. The panes show recordings of real agents, on a private tmux server. The text is in
Inter, if that font is installed.
"""

import base64
import sys
from itertools import chain, product, takewhile
from pathlib import Path

from herd_hooks import api
from herd_hooks.client import control
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.tools.demo import page_scene
from tests.support.herd import Herd, until
from tests.support.ssh import command_of
from tests.ui.make_screenshot import ROOT, open_panes
from tests.web.browsing import DESKTOP, PHONE, Browser, Served
from tests.web.panes import agent, take_worker_for_claude

PANES = (
    ("shop", "tests", "recover", "claude/perm-npm-test", "prompt"),
    ("shop", "checkout", "auto", "codex/danger-rm", "prompt"),
    ("shop", "coupons", "auto", "claude/question", "prompt"),
    ("shop", "totals", "recover", "claude/edit", "prompt"),
    ("shop", "discounts", "recover", "codex/plan", "prompt"),
    ("shop", "search", "auto", "codex/working", "streaming"),
    ("shop", "billing", "recover", "codex/error-529", "gave-up"),
    ("docs", "reviews", "drive", "gemini/working", "spinner"),
    ("docs", "changelog", "watch", "aider/working", "finished"),
    ("infra", "migrate", "recover", "claude/limit-usage", "gave-up"),
    ("infra", "lint", "auto", "claude/perm-npm-test", "prompt", "after"),
)
SIDE_BY_SIDE = """
document.body.style = "margin: 0; display: flex; gap: 24px";
for (const src of arguments[0]) {
  const style = "width: 360px; border: 1px solid #8886; border-radius: 24px; box-sizing: border-box";
  document.body.append(Object.assign(new Image(), {src, style}));
}
return Promise.all([...document.images].map((each) => each.decode()));
"""


def views(herd, served, browser):
    """Yields each view's name while the browser shows it."""
    pane = next(each["pane"] for each in herd.status()["panes"] if each["window"] == "search").replace("%", "%25")
    browser.open(served.address)
    for name, address, selector in (
        ("tasks", "tasks", "[data-outcome=failed]"),
        ("inbox", "inbox", ".question"),
        ("agents", "agents", ".rows"),
        ("report", "report", ".timeline"),
        ("pane", f"pane={pane}", ".screen div"),
    ):
        browser.find(".tabs")
        browser.open(f"{served.url}#{address}")
        browser.find(selector)
        yield name
    browser.tap(".mode")
    browser.find("dialog[open]")
    yield "modes"
    browser.tap("dialog button")
    browser.open(f"{served.url}#inbox")
    browser.tap(".risky")
    browser.find(".confirm")
    yield "second-asking"
    browser.tap(".cancel")
    browser.run("arguments[0].closest('article').scrollIntoView()", browser.find(".question .composer"))
    yield "choices"
    browser.run("arguments[0].closest('article').scrollIntoView()", browser.find(".added"))
    yield "edit"
    browser.tap(".question:has(.added) .plain")
    browser.find(".question:has(.added) textarea").send_keys("Keep the old name")
    browser.tap(".question:has(.added) .yes")
    yield "text-left-out"
    browser.tap(".cancel")
    browser.open(f"{served.url}#tasks")
    browser.tap(".add")
    browser.find("#task-text").send_keys("- Add a wish list\n- Export the orders")
    yield "list"
    browser.tap(".pause-all")
    browser.open(f"{served.url}#pane={pane}")
    browser.tap(".pane .paused")
    browser.tap(".mode")
    browser.set_mode("overnight", "Pane", "8 hours")
    browser.find(".mode-end")
    yield "for-a-while"
    browser.tap(".mode")
    browser.find("dialog[open]")
    yield "modes-again"
    browser.tap("dialog button")
    browser.tap(".pause-note button")
    browser.tap("footer button")
    browser.find(".lock")
    yield "sign-in"


def troubles(herd, served, browser):
    """Likewise for what is empty or lost. This takes the scene apart."""
    browser.visit(served)
    with Herd() as remote:
        remote.start()
        agent(remote, "echo '<b>done</b>' \u202egpj.exe")
        for session in ("shop", "webshop"):
            herd.tmux("kill-session", "-t", session)
        until(lambda: not any(each["session"] == "shop" for each in herd.status()["panes"]))
        for stop in herd.status()["questions"]:
            api.answer_question(stop["id"], option=stop["options"][-1], socket=herd.socket)
        herd.settings(hosts={"build": {"socket": remote.socket, "command": command_of(remote)}})
        browser.shows("on build", ".question")
        yield "remote"
        browser.tap(".question:has(.unseen) header a")
        browser.shows("done", ".screen")
        yield "remote-pane"
        remote.cli("stop")
        browser.shows("Out of reach", ".pane")
        yield "remote-away"
    herd.settings()
    browser.open(f"{served.url}#inbox")
    browser.shows("Nothing waits for you")
    yield "empty"
    herd.cli("stop")
    browser.find("[data-link=down]")
    yield "no-daemon"


def save_every_view(herd, served, browser, folder):
    browser.resize(PHONE)
    for name in chain(views(herd, served, browser), troubles(herd, served, browser)):
        for size, scheme in product((DESKTOP, PHONE), ("dark", "light")):
            browser.resize(size, scheme)
            browser.driver.save_screenshot(folder / f"{name}-{size[0]}-{scheme}.png")


def save_three_phones(herd, served, browser, target):
    browser.resize(PHONE, scale=2)
    shots = {}
    for name in takewhile(lambda name: name != "text-left-out", views(herd, served, browser)):
        shots[name] = browser.driver.get_screenshot_as_base64()
    browser.open("about:blank")
    browser.resize((3 * PHONE[0] + 2 * 24, PHONE[1]), scale=1.5)
    browser.devtools("Emulation.setDefaultBackgroundColorOverride", {"color": dict.fromkeys("rgba", 0)})
    browser.run(SIDE_BY_SIDE, [f"data:image/png;base64,{shots[name]}" for name in ("tasks", "edit", "agents")])
    target.write_bytes(base64.b64decode(browser.devtools("Page.captureScreenshot", {})["data"]))


def main():
    with Herd() as herd, Served(herd) as served, Browser() as browser:
        open_panes(herd, PANES)
        until(lambda: len(herd.status()["questions"]) >= 3)
        pane = next(each["pane"] for each in herd.status()["panes"] if each["window"] == "search")
        control.request(herd.socket, "send", panes=[pane], text="Now add a test for an empty search.")
        herd.tmux("new-session", "-ds", "webshop", "-x100", "-y30", "exec cat")
        take_worker_for_claude(herd)
        page_scene.start(Tmux(herd.socket), herd.home, 0.5)
        herd.tmux("kill-window", "-t", "webshop:0")
        until(lambda: any(each["cause"] == "task" for each in herd.status()["questions"]))
        if sys.argv[1:]:
            save_every_view(herd, served, browser, Path(sys.argv[1]))
        else:
            save_three_phones(herd, served, browser, ROOT / "docs/images/page.png")


if __name__ == "__main__":
    main()
