import json
import shlex
import signal
import subprocess

import psutil
import pytest

from tests.support.herd import until
from tests.web.browsing import Served


@pytest.fixture
def temporary(herd):
    """Where the demo puts its folder."""
    (folder := herd.home / "tmp").mkdir()
    herd.environment["TMPDIR"] = str(folder)
    return folder


def check_nothing_is_left(herd, temporary):
    def mentions_it(process):
        return str(temporary) in " ".join(process.info["cmdline"] or ())

    until(lambda: not any(map(mentions_it, psutil.process_iter(["cmdline"]))))
    assert list(temporary.iterdir()) == []
    assert not (herd.home / "state").exists()


def test_without_a_terminal_it_prints_the_log_and_ignores_the_users_config(herd, temporary):
    herd.settings(default_mode="off")
    herd.write("rules/broken.json", "{")
    (herd.home / ".tmux.conf").write_text("kill-server\n")
    done = herd.cli("demo", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    entries = [json.loads(line) for line in done.stdout.splitlines()]
    assert sorted(e["outcome"] for e in entries if e["event"] == "task") == ["failed", "passed", "passed"]
    by_rules = [entry for entry in entries if entry["rule"]]
    assert sorted((e["event"], e["rule"], e.get("sent")) for e in by_rules if e["event"] in ("sent", "blocked")) == [
        ("blocked", "approve-command", None),
        ("blocked", "continue", None),
        ("sent", "approve-command", 'choose "Yes"'),
        ("sent", "continue", 'text "y"'),
        ("sent", "retry-job", 'text "42"'),
    ]
    assert ["rm -rf" in entry["text"] for entry in entries if entry["event"] == "notify"].count(True) == 1
    check_nothing_is_left(herd, temporary)


def test_inside_tmux_it_shows_panes_above_the_log_until_q(herd, temporary):
    demo = f"TMPDIR={shlex.quote(str(temporary))} herd-hooks demo; echo status $?; exec cat"
    pane = herd.pane(demo)
    pane.shows("✓ passed  Add coupon codes")
    pane.type("t")
    pane.shows("Continue? [y/n] y")
    screen = pane.screen
    assert screen.index("Continue? [y/n] y") < screen.index("the log") < screen.index("press q to leave")
    pane.shows("Press i to answer.")
    pane.type("i")
    pane.shows("y Yes")
    pane.type("q")
    pane.shows("the inbox")
    pane.type("q")
    pane.shows("status 0")
    check_nothing_is_left(herd, temporary)


def test_on_the_web_it_asks_shows_a_failed_check_with_its_cost_and_keeps_always_to_itself(herd, temporary):
    def found(route, query=None, rows=None, **wanted):
        def fitting():
            listed = served.web.get(f"api/{route}", params=query).json()[rows or route]
            return [each for each in listed if wanted.items() <= each.items()]

        return until(fitting)[0]

    settings = (herd.config / "settings.json").read_text()
    with Served(herd, "demo", "--web") as served:
        always = {"question": found("questions", subject="npm install stripe@17")["id"], "yes": True, "always": True}
        served.web.post("api/answer", json=always).raise_for_status()
        text = "One line\nand another" + ", which is wider than the pane" * 8
        message = {"pane": found("report", rows="panes", window="handbook")["pane"], "text": text}
        served.web.post("api/send", json=message).raise_for_status()
        found("tasks", {"seconds": 3600}, text=text, outcome="done")
        usage = until(lambda: found("tasks", {"seconds": 3600}, output="pay.test.js: no API key")["usage"])
        assert usage["cost"] > 0
    assert (herd.config / "settings.json").read_text() == settings
    check_nothing_is_left(herd, temporary)


def test_being_terminated_leaves_nothing_behind(herd, temporary):
    with subprocess.Popen(["herd-hooks", "demo"], env=herd.environment, stdout=subprocess.PIPE) as demo:
        until(lambda: list(temporary.glob("*/tmux")))
        demo.send_signal(signal.SIGTERM)
        demo.communicate()
    assert demo.returncode == 128 + signal.SIGTERM
    check_nothing_is_left(herd, temporary)
