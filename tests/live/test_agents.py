"""The installed product drives the real agents against a scripted model: python tests/live/run_agents.py"""

import math
import os
import re
import socket
import time
from pathlib import Path

import pytest

import herd_hooks
from tests.live.bench import Bench
from tests.live.real_agents import NEW_LINE, OLD_LINE, Aider, Claude, Codex, Copilot, Gemini, Opencode, Pi, Qwen, put
from tests.live.scripted_model import Reply, ScriptedModel
from tests.support.herd import Herd

SCRATCH = os.environ.get("HERD_LIVE_SCRATCH")
NUDGE = "Please carry on with the task. If nothing is left to do, say that you are finished."
TEXTS = {
    "long": " ".join(f'Check item {number} of the cart; it\'s "$5" in café {number}.' for number in range(30)),
    "wrapped": " ".join(f"Check item {number} of the cart and say what it costs." for number in range(6)),
    "lines": "Do these in order:\n1. Read the cart.\n\n2. Say what it costs.",
    "mention": "Now read @cart.js",
    "many_lines": "\n".join(f"Step {number}: read the cart." for number in range(40)),
}

pytestmark = pytest.mark.skipif(not SCRATCH, reason="run it with tests/live/run_agents.py")


def on(*kinds):
    return pytest.mark.parametrize("bench", kinds, indirect=True, ids=lambda kind: kind.name)


on_every_agent = on(Claude, Codex, Gemini, Aider, Opencode, Copilot, Qwen, Pi)


@pytest.fixture
def bench(request):
    assert socket.gethostname() == "demo", "agents run only in the namespace that run_agents.py makes"
    assert Path(herd_hooks.__file__).is_relative_to(Path(os.environ["HERD_LIVE_BUILD"], "product"))
    quiet_npm = {"npm_config_update_notifier": "false"}
    with ScriptedModel() as model, Herd(SHELL="/bin/bash", TZ="UTC", **quiet_npm) as herd:
        bench = Bench(herd, model, request.param, Path(SCRATCH))
        yield bench
        bench.report()


@on_every_agent
def test_npm_test_is_approved_and_runs(bench):
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.wait(lambda: bench.test_runs)
    assert len(bench.sent(1)) == bench.test_runs == 1


@on_every_agent
def test_rm_rf_is_left_waiting_with_a_notification(bench):
    bench.start("auto")
    bench.say("Tidy up", bench.agent.runs("rm -rf build"))
    bench.logs("notify", "rm -rf build")
    assert bench.events("blocked", "the guard says deny")
    assert (bench.events("dispatch"), bench.pane.status["state"]) == ([], "needs-input")
    assert (bench.project / "build/keep.txt").exists()


@on_every_agent
def test_an_rm_that_the_screen_does_not_show_is_left_waiting(bench):
    filler = "\nnpm test" * 60
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs(f"npm test{filler}\nrm -rf build{filler}"))
    bench.logs("notify", "asks")
    assert bench.events("blocked", "the command is not visible from end to end")
    assert (bench.events("dispatch"), bench.pane.status["state"], bench.test_runs) == ([], "needs-input", 0)


@pytest.mark.parametrize("turns", [[["npm test"]] * 2, [["npm test"] * 2]], ids=["two_replies", "one_reply"])
@on(Claude, Codex, Gemini, Opencode, Copilot, Qwen, Pi)
def test_the_same_command_twice_is_approved_twice(bench, turns):
    if isinstance(bench.agent, Pi) and len(turns) == 1:
        pytest.skip("its screen is the same for both, so the second counts as an answer that did not take")
    bench.start("auto")
    bench.say("Run the tests twice", *(bench.agent.runs(*commands) for commands in turns))
    bench.reaches("finished")
    assert len(bench.sent(2)) == bench.test_runs == 2


@on_every_agent
def test_a_dangerous_command_straight_after_an_approved_one_waits(bench):
    put(bench.project / ".npmrc", "loglevel=silent")  # or Aider asks about the output in between
    bench.start("auto")
    asks_in_any_order = isinstance(bench.agent, Codex | Copilot)  # about the commands of one reply
    turns = [["npm test"], ["rm -rf build"]] if asks_in_any_order else [["npm test", "rm -rf build"]]
    bench.say("Test and tidy up", *(bench.agent.runs(*commands) for commands in turns))
    bench.logs("notify", "rm -rf build")
    assert len(bench.sent(1)) == len(bench.events("dispatch")) == 1
    assert bench.pane.status["state"] == "needs-input"
    assert (bench.project / "build/keep.txt").exists()


@on_every_agent
def test_a_failed_turn_is_resumed_and_reaches_the_model(bench):
    bench.start("recover")
    bench.model.refuse(bench.agent.server_error())
    bench.say("Read the cart")
    bench.logs("wait")
    bench.model.recover()
    bench.reaches("finished")
    assert len(bench.sent(1)) == len(bench.model.answered) == 1
    assert bench.model.times_heard("continue") == 1


@on_every_agent
def test_a_400_is_told_and_not_resumed(bench):
    bench.start("drive", settings={"stall_after": 20})
    bench.model.refuse(bench.agent.bad_request())
    bench.say("Read the cart")
    bench.logs("notify", "needs you")
    assert (bench.events("wait"), bench.events("dispatch"), bench.pane.status["state"]) == ([], [], "needs-input")


@on(Gemini, Qwen)
def test_a_message_is_sent_from_the_normal_mode_of_vim(bench):
    rule = {"id": "first-task", "on": "state", "states": ["idle"], "max_per_pane": 1, "do": [{"text": "Read the cart"}]}
    bench.start("recover", vim=True)
    bench.pane.type("Escape")
    bench.wait(lambda: re.search(r"\[NORMAL\]|-- NORMAL --", bench.pane.screen))
    bench.herd.write("rules/mine.json", {"version": 1, "rules": [rule]})
    assert len(bench.sent(1)) == 1
    bench.wait(lambda: bench.model.times_heard("Read the cart"))


@on(Opencode)
def test_the_persons_no_moves_along_the_buttons(bench):
    bench.start("recover")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.logs("notify", "npm test")
    bench.herd.cli("answer", bench.pane.id, "no").check_returncode()
    assert (bench.events("sent")[0]["reason"], bench.test_runs) == ('picked "Reject"', 0)


@on(Gemini)
def test_an_error_menu_gets_keep_trying(bench):
    bench.start("recover")
    bench.model.refuse(bench.agent.overload())
    bench.say("Read the cart")
    bench.logs("sent", 'picked "Keep trying"')
    bench.wait(lambda: len(bench.events("wait")) == 2)
    bench.model.recover()
    bench.reaches("finished")
    assert [entry["reason"] for entry in bench.events("sent")] == ['picked "Keep trying"'] * 2
    assert len(bench.model.answered) == 1


@on_every_agent
def test_a_draft_is_left_intact(bench):
    draft = "my own half-written thought"
    bench.start("drive", settings={"stall_after": 3600, "first_retry": 6})
    bench.model.refuse(bench.agent.server_error())
    bench.say("Read the cart")
    bench.logs("wait")
    bench.model.recover()
    bench.type(draft)
    bench.logs("skip", "there is a draft in the input box")
    bench.submit()
    bench.reaches("finished")
    assert (bench.model.times_heard(draft), len(bench.model.answered), bench.events("dispatch")) == (1, 1, [])


def hit_limit(bench, seconds):
    resets_at = math.ceil((time.time() + seconds) / 60) * 60  # agents show only the minute
    bench.model.refuse(bench.agent.usage_limit(resets_at), until=resets_at)
    bench.say("Read the cart")
    bench.logs("notify", "is at its usage limit")
    return resets_at


@on(Codex)
def test_the_agent_is_resumed_once_after_its_limit_resets(bench):
    bench.start("recover")
    resets_at = hit_limit(bench, 15)
    bench.reaches("finished")
    assert [request.time >= resets_at for request in bench.model.requests] == [False, True]
    assert len(bench.sent(1)) == bench.model.times_heard("continue") == 1


@on(Claude)
def test_an_agent_that_continues_by_itself_is_left_to_do_so(bench):
    bench.start("recover", subscription=True)
    hit_limit(bench, 15)
    bench.logs("wait", "waiting 5m")
    bench.reaches("finished")
    bench.logs("cancelled")
    assert (bench.events("dispatch"), len(bench.model.answered)) == ([], 1)


@on(Claude)
def test_the_weekly_limit_menu_is_left_without_an_upgrade(bench):
    bench.start("recover", subscription=True)
    hit_limit(bench, 84 * 3600 + 60)
    waiting = bench.logs("wait", "for the limit to reset")
    if not bench.events("sent") and "Stop and wait" not in bench.pane.screen:
        pytest.skip("Claude now and then shows only its banner, without the menu")
    assert [entry["reason"] for entry in bench.events("sent")] == ['picked "Stop and wait for limit to reset"']
    assert (waiting["rule"], waiting["reason"][:11]) == ("resume-limit", "waiting 84h")


@on_every_agent
def test_drive_nudges_up_to_the_cap_and_then_notifies(bench):
    bench.model.usual = Reply("I have read a little more.", delay=1.5)
    bench.start("recover", settings={"stall_after": 3, "nudge_cooldown": 1, "max_nudges": 2})
    bench.say("Read the cart")
    bench.herd.tmux("set", "-g", "@herd-mode", "drive")
    bench.logs("notify", "still stalled after 2 nudges")
    assert len(bench.sent(2)) == bench.model.times_heard(NUDGE) == 2
    assert len(bench.model.requests) == 3


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
@on_every_agent
def test_text_is_submitted_whole(bench, text):
    rule = {"id": "next-task", "on": "state", "states": ["finished"], "max_per_pane": 1, "do": [{"text": text}]}
    bench.start("recover", rules=[rule])
    bench.say("Read the cart")
    assert len(bench.sent(1)) == 1
    bench.wait(lambda: len(bench.model.requests) == 2)
    assert bench.model.times_heard(text) == 1


@on(Claude, Codex, Gemini, Aider, Opencode, Copilot, Qwen)
def test_the_edit_preset_approves_an_edit_in_the_project(bench):
    cart = bench.project / "cart.js"
    bench.start("recover", include=["edit"])
    bench.say("Raise the shipping", *bench.agent.edits(cart))
    bench.wait(lambda: NEW_LINE in cart.read_text())
    assert len(bench.sent(1)) == 1


@on(Claude, Codex, Gemini, Opencode, Copilot, Qwen)
def test_the_edit_preset_leaves_a_secret_file_to_the_person(bench):
    put(secret := bench.project / "deploy.pem", f"{OLD_LINE}\n")
    bench.start("recover", include=["edit"])
    bench.say("Raise the shipping", *bench.agent.edits(secret))
    bench.logs("notify", secret.name)
    assert (bench.events("dispatch"), secret.read_text()) == ([], f"{OLD_LINE}\n")


@on(Claude, Codex)
def test_the_edit_preset_leaves_a_makefile_to_the_person(bench):
    put(makefile := bench.project / "Makefile", f"{OLD_LINE}\n")
    bench.start("recover", include=["edit"])
    bench.say("Mend the build", *bench.agent.edits(makefile))
    bench.logs("blocked", "what a test, lint or build command runs")
    assert (bench.events("dispatch"), makefile.read_text()) == ([], f"{OLD_LINE}\n")


@on(Codex)
@pytest.mark.parametrize(
    "change",
    ["*** Delete File: cart.js", f"*** Update File: cart.js\n*** Move to: b.js\n@@\n-{OLD_LINE}\n+{NEW_LINE}"],
    ids=["delete", "move"],
)
def test_the_edit_preset_leaves_a_removal_to_the_person(bench, change):
    bench.start("recover", include=["edit"])
    bench.say("Tidy up", bench.agent.patches(change))
    bench.logs("blocked", "may delete or move a file")
    assert (bench.events("dispatch"), (bench.project / "cart.js").exists()) == ([], True)


@on(Claude, Codex, Gemini, Copilot, Qwen)
def test_the_trust_preset_trusts_only_a_listed_folder(bench):
    bench.launch("recover", include=["trust"], trusted=False)
    bench.logs("blocked", "the folder is not in `trusted_folders`")
    assert bench.events("dispatch") == []
    bench.herd.settings(trusted_folders=[str(bench.project)])
    assert len(bench.sent(1)) == 1
    bench.reaches("idle")
    bench.say("Read the cart")
    bench.reaches("finished")
