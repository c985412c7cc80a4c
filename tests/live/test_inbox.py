"""A person answers the real agents through `herd-hooks answer`: python tests/live/run_agents.py -k test_inbox"""

import json
import re

from tests.live import test_agents
from tests.live.real_agents import Claude, Codex, Copilot, Gemini, Opencode, Qwen
from tests.live.scripted_model import Reply
from tests.live.test_agents import on, on_every_agent

pytestmark, bench = test_agents.pytestmark, test_agents.bench

REASON = "Keep the build; it's needed in café 2"
TYPED = "2 coins, or else " + "a voucher from the café, " * 5 + "yes"
ASKED = "Which payment provider should checkout use?"
OPTIONS = [{"label": "Cards", "description": "Card payments"}, {"label": "Invoice", "description": "Pay later"}]
CHOICE = {"question": ASKED, "header": "Payments", "options": OPTIONS}
FIELD = {"type": "string", "title": "Payments", "enum": ["Cards", "Invoice"]}
QUESTION_CALLS = {
    "claude": ("AskUserQuestion", {"questions": [CHOICE | {"multiSelect": False}]}),
    "codex": ("request_user_input", {"questions": [CHOICE | {"id": "payments"}]}),
    "gemini": ("ask_user", {"questions": [CHOICE | {"type": "choice"}]}),
    "opencode": ("question", {"questions": [CHOICE]}),
    "copilot": ("ask_user", {"message": ASKED, "requestedSchema": {"properties": {"payments": FIELD}}}),
    "qwen": ("ask_user_question", {"questions": [CHOICE | {"multiSelect": False}]}),
}
on_those_that_ask = on(Claude, Codex, Gemini, Opencode, Copilot, Qwen)


def question(bench, words):
    def found():
        listed = json.loads(bench.herd.cli("inbox", "--json").stdout)["questions"]
        return [each for each in listed if words in f"{each['text']} {each['subject']}"]

    return bench.wait(found)[0]


def answer(bench, asked, *reply):
    done = bench.herd.cli("answer", asked["id"], *reply)
    assert (done.returncode, done.stderr) == (0, "")
    [logged] = bench.wait(lambda: bench.herd.events("answered", question=asked["id"]))
    assert logged["by"] == "cli"
    return logged


def ask_for_a_choice(bench):
    bench.start("recover")
    if isinstance(bench.agent, Codex):  # it asks only in its Plan mode
        bench.pane.shows("demo-model default")  # a mode that is set while it still starts can be lost
        bench.type("/plan")
        bench.submit()
        bench.pane.shows("for Plan mode")
    bench.say("Set up payments", Reply("One question first.", (QUESTION_CALLS[bench.agent.name],)))
    return question(bench, ASKED)


def times_told(bench, text):
    return bench.model.requests[-1].whole.count(text)


@on_every_agent
def test_yes_runs_the_command(bench):
    bench.start("recover")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    assert answer(bench, question(bench, "npm test"), "yes")["approves"] is True
    assert bench.wait(lambda: bench.test_runs) == 1


@on_every_agent
def test_no_with_a_reason_reaches_the_model(bench):
    bench.start("recover")
    bench.say("Tidy up", bench.agent.runs("rm -rf build"))
    assert answer(bench, question(bench, "rm -rf build"), "no", "--text", REASON)["approves"] is False
    bench.wait(lambda: times_told(bench, REASON))
    assert (bench.project / "build/keep.txt").exists()


@on_those_that_ask
def test_an_option_is_picked_by_its_label(bench):
    asked = ask_for_a_choice(bench)
    cards, invoices = times_told(bench, "Cards"), times_told(bench, "Invoice")
    assert answer(bench, asked, "--option", "invoice")["answer"] == "Invoice"
    bench.wait(lambda: times_told(bench, "Invoice") - invoices > times_told(bench, "Cards") - cards)


@on_those_that_ask
def test_a_typed_reply_goes_into_the_field(bench):
    asked = ask_for_a_choice(bench)
    assert answer(bench, asked, "--text", TYPED)["answer"] == TYPED
    bench.wait(lambda: times_told(bench, TYPED))
    assert len(bench.events("asked")) == 1


@on(Claude)
def test_a_plan_is_refused_through_its_field(bench):
    bench.start("recover")
    bench.type("/plan")
    bench.submit()
    bench.pane.shows("plan mode on")
    bench.say("Think about coupons")
    bench.reaches("finished")
    plan = re.search(r"/[\w/]+/\.claude/plans/[\w-]+\.md", bench.model.requests[-1].whole)[0]
    write = Reply("I will write it down.", (("Write", {"file_path": plan, "content": "Add a coupons table."}),))
    bench.say("Plan them", write, Reply("The plan is ready.", (("ExitPlanMode", {}),)))
    assert answer(bench, question(bench, "?"), "no", "--text", REASON)["approves"] is False
    bench.wait(lambda: times_told(bench, REASON))
