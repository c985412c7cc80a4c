"""Every example rule of JAT's, herd's and auto-rescue's documents fires, read from its own format."""

import json
from pathlib import Path

import pytest

from herd_hooks.engine.effects import Signal
from herd_hooks.engine.events import Declared, Finished, LlmAnswered
from herd_hooks.rules.llm_verdict import LlmVerdict
from tests.support.simulation import Simulation

FORMATS = Path(__file__).parent.parent / "data" / "formats"


def load(name):
    return json.loads((FORMATS / name).read_text(encoding="utf-8"))


def rules_of(name):
    file = load(name)
    return file if isinstance(file, list) else file["rules"]


def only(name, rule_id):
    return {"version": 1, "rules": [rule | {"enabled": True} for rule in rules_of(name) if rule["id"] == rule_id]}


JAT = {
    "jat-documented.json": {
        "mode-regex": ("error: read timeout\n", ["regex"]),
        "mode-contains": ("hit the api rate limit today\n", ["contains"]),
        "mode-exact": ("Continue? [y/n] ", ["y\r"]),
        "mode-starts-with": ("Error: no port\n", ["C-c"]),
        "mode-ends-with": ("the build failed.\n", ["q"]),
        "task-signal": ("Working on task jat-xyz\n", ['working {"taskId":"jat-xyz","agentName":"FairBay"}']),
        "task-signal-short": ("Picked jat-abc\n", ['working {"taskId":"jat-abc"}']),
        "stall-notice": ("no progress\n", ["Detected stall"]),
        "my-rule": ("an error\n", ["Error detected"]),
        "custom-error-handler": ("CustomError: no port\n", ["Custom error detected", "C-c"]),
        "my-new-preset": ("trigger text\n", ["response\r"]),
        "only-while-working": ("a hiccup\n", ["hiccup"]),
    },
    "jat-presets.json": {
        "api-overloaded-recovery": ("API is overloaded\n", ["\r"]),
        "rate-limit-recovery": ("Too many requests\n", ["\r"]),
        "network-error-recovery": ("connect ETIMEDOUT\n", ["\r"]),
        "yolo-mode-auto-accept": ("Do you wish to proceed? ", ["\r"]),
        "auto-continue-prompts": ("Press Enter", ["\r"]),
        "auto-retry-on-failure": ("Try again? ", ["y\r"]),
        "auto-proceed-confirmation": ("Do you want to proceed?\n> 1. Yes\n  2. No\n", ["\r"]),
        "waiting-for-input-detection": ("waiting for your input\n", ["jat-FairBay is waiting"]),
        "task-completion-notification": ("Task completed\n", ["jat-FairBay has finished"]),
        "error-detection-notification": ("FATAL\n", ["jat-FairBay: FATAL"]),
    },
}
JAT_CASES = {rule_id: (name, *case) for name, cases in JAT.items() for rule_id, case in cases.items()}


@pytest.mark.parametrize("rule_id", [rule["id"] for name in JAT for rule in rules_of(name)])
def test_jat_example(rule_id):
    name, text, done = JAT_CASES[rule_id]
    simulation = Simulation(files={"rules/jat.json": only(name, rule_id)})
    pane = simulation.pane(session="jat-FairBay")
    pane.print(text, then=70)
    signals = [f"{each.state} {each.data}" for each in simulation.outside if isinstance(each, Signal)]
    assert simulation.notices + pane.typed + signals == done


def test_jats_own_proceed_preset_is_guarded_at_an_agents_menu():
    simulation = Simulation(files={"rules/jat.json": only("jat-presets.json", "auto-proceed-confirmation")})
    harmless, harmful = simulation.agent(), simulation.agent()
    harmless.ask_to_run("npm test", 5)
    harmful.ask_to_run("rm -rf build", 5)
    assert (harmless.picked, harmful.typed) == (["Yes"], [])


def test_jats_export():
    simulation = Simulation(files={"rules/jat.json": load("jat-exported.json")})
    lost, elsewhere, asking = (simulation.pane(session=name) for name in ("jat-Ash", "jat-Birch", "jat-Cedar"))
    agent = simulation.agent()
    simulation.feed(Declared(agent.id, "ready-for-review"))
    agent.say("● It is ready for review.", 5)
    for pane in (lost, elsewhere):
        pane.print("lost eth0\n", then=3)
    asking.change(has_clients=True)
    asking.print("Which environment? ", then=1)
    menu = simulation.outside[-1]
    simulation.feed(Finished(menu.pane, menu.token, answer=dict(menu.options)["Production"]))
    simulation.wait(1)
    assert (lost.typed, elsewhere.typed, asking.typed) == (["reconnect eth0\r"], [], ["2\r"])
    assert agent.messages == ["/jat:complete"]


HERD = {
    "default_nudge": ("balanced", "Please continue until the task is fully complete.\r"),
    "llm_suggested_command": ("balanced", "make test\r"),
    "ticket": ("tickets", "resume SHOP-12 in %0 of main\r"),
    "status": ("tickets", "stalled stalled 120 0 90\r"),
}


@pytest.mark.parametrize("rule_id", HERD)
def test_herd_example(rule_id):
    name, typed = HERD[rule_id]
    files = {"modes/mine.json": only(f"herd/herd_modes/{name}.json", rule_id)}
    simulation = Simulation(files=files, default_mode="mine", llm={"provider": "command", "command": ["model"]})
    pane, finished = simulation.pane(), simulation.pane()
    finished.print("ticket SHOP-11 is done\n")
    pane.print("looking at ticket SHOP-12\n", then=121)
    for call in simulation.outside:
        simulation.feed(LlmAnswered(call.pane, call.key, LlmVerdict(True, "make test")))
    simulation.wait(1)
    assert (pane.typed, finished.typed) == ([typed], [])


@pytest.mark.parametrize("confidence, typed", [(60, ["waiting_long\r"]), (95, [])])
def test_herd_nudges_a_waiting_pane_after_its_grace_time(confidence, typed):
    rule = {"id": "state", "on": "stall", "do": [{"text": "{status_state}"}]}
    simulation = Simulation(rule, waiting_grace=45, min_confidence=confidence)
    pane = simulation.pane()
    pane.print("I need your input\n", then=44)
    assert pane.typed == []
    simulation.wait(2)
    assert pane.typed == typed


RESCUE = load("auto-rescue.json")
RESCUE_CASES = {
    **{f"Go on {form} ": ["y\r" if "/" in form else "\r"] for form in RESCUE["prompts"]},
    **{f"{word.title()}? ": ["y\r"] for word in RESCUE["confirmation_words"]},
    **{f"{word}? ": [] for word in RESCUE["not_prompts"]},
    **{f"next: {word} x\nGo on [y/n] ": [] for word in RESCUE["dangerous"]},
}


@pytest.mark.parametrize("text", RESCUE_CASES)
def test_auto_rescue_example(text):
    simulation = Simulation(default_mode="rescue")
    worker, master = simulation.pane(window="worker-1"), simulation.pane(window="master")
    master.print(text)
    worker.print(text, then=5)
    assert (worker.typed, master.typed) == (RESCUE_CASES[text], [])


def test_rescue_leaves_30_seconds_between_answers_of_any_kind():
    pane = Simulation(default_mode="rescue").pane(window="worker-0")
    pane.print("Go on? [y/n] ", then=1)
    pane.print("Press Enter to continue", then=60)
    assert (pane.typed, round(pane.typed_at[1] - pane.typed_at[0])) == (["y\r", "\r"], 30)
