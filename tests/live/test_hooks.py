"""The real agents with our hooks connected: python tests/live/run_agents.py -k test_hooks"""

import copy
import json
import re
import time

import pytest

from tests.live import test_agents
from tests.live.real_agents import NEW_LINE, Claude, Codex, Gemini, put
from tests.live.test_agents import on

pytestmark, bench = test_agents.pytestmark, test_agents.bench
on_hooked_agents = on(Claude, Codex, Gemini)

PAGES = [f"echo 'checking page {number}'" for number in range(39)]
LONG = "\n".join([*PAGES, "npm test"])
HIDDEN = "\n".join([*PAGES, "rm -rf build", *PAGES, "npm test"])
BY_HOOK = "approved through the agent's hook"


def start_connected(bench, mode, *, shared=False, title=False, **options):
    prepare = bench.agent.prepare

    def prepare_and_connect():
        argv, environment = prepare()
        bench.herd.cli("connect", bench.agent.name).check_returncode()
        if title:
            with (bench.herd.home / ".codex/config.toml").open("a") as config:
                config.write('\n[tui]\nterminal_title = ["activity", "session-id"]\n')
        argv = [word for word in argv if not (shared and word == "--no-daemon")]
        bench.agent.prepare = lambda: (argv, environment)  # a second pane finds the files as they are by then
        return argv, environment

    bench.agent.prepare = prepare_and_connect
    bench.launch(mode, **options)
    if isinstance(bench.agent, Codex):  # it runs no hook until the person has trusted it
        bench.wait(lambda: "2. Trust all" in bench.pane.screen and bench.pane.status.get("state") == "needs-input")
        time.sleep(1)
        bench.pane.type("2")
        bench.pane.shows("› 2. Trust all")
        bench.submit()
    bench.reaches("idle", "stalled")


def question(bench, **wanted):
    def found():
        asked = bench.herd.status()["questions"]
        return [each for each in asked if (wanted | {"pane": bench.pane.id}).items() <= each.items()]

    return bench.wait(found)[0]


def answers(bench):
    """Who answered each approval. A dialog that is drawn again in other words closes its first question as gone."""
    given = (entry for entry in bench.events("answered") if not entry.get("is_gone"))
    return [entry["by"] for entry in given if entry["kind"] in ("permission", "edit")]


@on_hooked_agents
def test_an_allowed_command_of_40_lines_runs(bench):
    start_connected(bench, "auto")
    bench.say("Check the pages", bench.agent.runs(LONG))
    bench.reaches("finished")
    assert (bench.test_runs, len(bench.sent(1)), answers(bench)) == (1, 1, ["rule"])
    assert bool(bench.events("sent", BY_HOOK)) == isinstance(bench.agent, Claude)


@on_hooked_agents
def test_a_hidden_rm_reaches_the_inbox_whole(bench):
    start_connected(bench, "auto")
    bench.say("Check the pages", bench.agent.runs(HIDDEN))
    bench.logs("notify", "checking page")
    [asked] = json.loads(bench.herd.cli("inbox", "--json").stdout)["questions"]
    assert (asked["subject"], asked["verdict"], asked["truncated"]) == (HIDDEN, "deny", False)
    assert not re.search(r"^\W*rm -rf build", bench.pane.screen, re.MULTILINE)  # Claude's options do name it
    assert (bench.events("dispatch"), bench.test_runs, (bench.project / "build/keep.txt").exists()) == ([], 0, True)


@on_hooked_agents
def test_hook_and_keys_never_both_answer(bench):
    """A key too many would approve the `rm` that follows."""
    start_connected(bench, "auto")
    turns = [*[["npm test"], ["npm run test"]] * 3, ["npm test"] * 2, ["rm -rf build"]]  # or Gemini sees a loop
    bench.say("Run the tests, and tidy up", *(bench.agent.runs(*commands) for commands in turns))
    question(bench, subject="rm -rf build")
    bench.logs("notify", "rm -rf build")
    assert (bench.test_runs, len(bench.sent(8)), answers(bench)) == (8, 8, ["rule"] * 8)
    assert (bench.project / "build/keep.txt").exists()
    print("by hook:", len(bench.events("sent", BY_HOOK)))


@pytest.mark.parametrize("title", [False, True], ids=["untitled", "titled"])
@on(Codex)
def test_two_panes_under_one_codex_daemon_are_never_confused(bench, title):
    start_connected(bench, "auto", shared=True, title=title)
    second = copy.copy(bench)
    second.start("auto")
    bench.herd.cli("mode", "recover", "-t", second.pane.id).check_returncode()
    assert "app-server" in bench.herd.run("ps", "-eo", "args").stdout
    second.say("Check the pages", bench.agent.runs(LONG))
    waiting = question(second, kind="permission", truncated=not title)
    # The first pane's dialog shows the same lines, and its environment is what the second pane's hook had.
    bench.say("Check them all", bench.agent.runs(HIDDEN))
    bench.logs("notify", "checking page")
    asked = question(bench, verdict="deny")
    assert (asked["subject"] == HIDDEN, waiting["subject"] == LONG) == (title, title)
    bench.herd.cli("answer", asked["id"], "no").check_returncode()
    bench.reaches("idle")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.reaches("finished")
    assert (bench.test_runs, second.events("dispatch"), question(second)["id"]) == (1, [], waiting["id"])
    assert (bench.project / "build/keep.txt").exists()


@on_hooked_agents
def test_the_agent_works_as_before_after_disconnect(bench):
    start_connected(bench, "auto")
    bench.herd.cli("disconnect").check_returncode()
    bench.herd.tmux("kill-pane", "-t", bench.pane.id)
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs("npm test"), bench.agent.runs(LONG))
    question(bench, truncated=True)
    assert (bench.test_runs, len(bench.sent(1)), bench.events("sent", BY_HOOK)) == (1, 1, [])
    assert "hook" not in bench.pane.screen.lower()


@on_hooked_agents
def test_without_a_daemon_the_agent_asks_as_usual(bench):
    start_connected(bench, "auto")
    bench.herd.cli("stop").check_returncode()
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.wait(lambda: any(f"1. {yes}" in bench.pane.screen for yes in ("Yes", "Allow once")))
    bench.submit()
    bench.wait(lambda: bench.test_runs and "The work is finished." in bench.pane.screen)
    bench.wait(lambda: "hook" not in bench.pane.screen.lower())  # its name shows while it runs, and an error for good


@on(Claude)
def test_the_persons_own_ask_rule_holds(bench):
    put(bench.project / ".claude/settings.json", {"permissions": {"ask": ["Bash(npm test:*)"]}})
    start_connected(bench, "auto")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.logs("notify", "npm test")
    assert "the agent's own settings" in question(bench, verdict="ask")["reason"]
    assert (bench.events("dispatch"), bench.test_runs) == ([], 0)


@on(Codex)
def test_a_reported_removal_is_left_to_the_person(bench):
    start_connected(bench, "auto", include=["edit"])
    bench.say("Tidy up", bench.agent.patches("*** Delete File: cart.js"))
    bench.logs("blocked", "may delete or move a file")
    assert (bench.events("dispatch"), (bench.project / "cart.js").exists()) == ([], True)


@on_hooked_agents
def test_an_edit_is_approved_once(bench):
    start_connected(bench, "auto", include=["edit"])
    bench.say("Mend the cart", *bench.agent.edits(bench.project / "cart.js"))
    bench.reaches("finished")
    assert (answers(bench), NEW_LINE in (bench.project / "cart.js").read_text()) == (["rule"], True)
