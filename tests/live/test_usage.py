"""The real agents' records give the scripted model's own totals: python tests/live/run_agents.py -k test_usage"""

import json
import time

from tests.live import test_agents
from tests.live.more_agents import Vibe
from tests.live.real_agents import Claude, Codex, Copilot, Gemini, Opencode, Pi, Qwen, put
from tests.live.scripted_model import Reply
from tests.live.test_agents import on
from tests.live.test_hooks import start_connected
from tests.support.herd import until
from tests.support.usage import append, claude_row, start_idle_claude

pytestmark, bench = test_agents.pytestmark, test_agents.bench

INPUT, OUTPUT = 500, 20  # of each request
PRICES = {"demo-model": {"input": 1000, "output": 5000}}
COST = 0.6


def billed(requests):
    counts = {"input": INPUT * requests, "output": OUTPUT * requests, "cache_read": 0, "cache_write": 0}
    return counts | {"cost": round(COST * requests, 6)}


def tasks(bench):
    return json.loads(bench.herd.cli("report", "--json").stdout)["tasks"]


@on(Claude, Codex)
def test_totals(bench):
    """Two tasks, one with a command, and then a compaction."""
    bench.start("auto", settings={"prices": PRICES})
    is_turn = bench.model.is_turn
    bench.model.is_turn = lambda body: is_turn(body) or "CONTEXT CHECKPOINT COMPACTION" in json.dumps(body)
    bench.model.replies.extend([bench.agent.runs("npm test"), Reply("All 12 tests pass. Done.")])
    for text in ("Run the tests", "Read the cart"):
        bench.herd.cli("send", "-t", bench.pane.id, text).check_returncode()
    bench.wait(lambda: [each["outcome"] for each in tasks(bench)] == ["done", "done"])
    assert len(bench.model.answered) == 3
    assert [each["usage"] for each in tasks(bench)] == [billed(2), billed(1)]
    bench.type("/compact")
    bench.submit()
    bench.wait(lambda: "ompacted" in bench.pane.screen)
    assert len(bench.model.answered) > 3
    bench.wait(lambda: bench.pane.status["usage"] == billed(len(bench.model.answered)))
    assert bench.pane.status["usage_gaps"] is None


@on(Gemini, Vibe, Copilot)  # Grok also makes side requests, which are in no record
def test_totals_of_a_new_conversation(bench):
    prepared = bench.agent.prepare()
    bench.agent.prepare = lambda: prepared
    if bench.agent.name == "gemini":
        bench.herd.cli("connect", "gemini").check_returncode()
    bench.wait = lambda condition: until(condition, 60)
    bench.start("recover", settings={"prices": PRICES})
    for text in ("Read the cart", "Read it again"):
        bench.herd.cli("send", "-t", bench.pane.id, text).check_returncode()
    bench.wait(lambda: [each["outcome"] for each in tasks(bench)] == ["done", "done"])
    bench.wait(lambda: bench.pane.status["usage"] == billed(2))
    first = bench.pane.status["conversation"]
    bench.type("/clear")
    bench.submit()
    bench.wait(lambda: "Read it again" not in bench.pane.screen)
    bench.herd.cli("send", "-t", bench.pane.id, "Read the till").check_returncode()
    bench.wait(lambda: bench.pane.status["conversation"] != first and bench.pane.status["usage"] == billed(1))
    assert len(bench.model.answered) == 3
    assert bench.herd.events("warning") == bench.events("asked") == []


@on(Claude, Codex)
def test_a_turn_far_over_the_budget_is_interrupted(bench):
    bench.start("recover", settings={"prices": PRICES, "budget": 0.9})
    bench.say("Read the cart", Reply("I have read it. Done."))
    bench.wait(lambda: bench.pane.status["usage"] == billed(1) and bench.pane.status["state"] == "finished")
    command = {"claude": ("Bash", {"command": "ls"}), "codex": ("exec_command", {"cmd": "ls"})}[bench.agent.name]
    bench.model.replies.extend([Reply("I will look.", (command,)), Reply("Never shown", delay=100)])
    for text in ("List the files", "Never sent"):
        bench.herd.cli("send", "-t", bench.pane.id, text).check_returncode()
    bench.logs("notify", "was interrupted")
    bench.wait(lambda: bench.pane.status["ending"] == "interrupted")
    assert bench.sent(2)[1:] == ["keys Escape"]
    assert not bench.model.times_heard("Never sent")


@on(Gemini, Opencode, Copilot, Qwen, Pi)
def test_another_agent_s_spending_interrupts_a_turn(bench):
    bench.start("recover", settings={"budget": 1})
    bench.say("Read the cart", Reply("Never shown", delay=1000))
    bench.reaches("working")
    append(bench.herd.home / ".claude/projects/shop/session-0001.jsonl", claude_row(1, 100_000))
    start_idle_claude(bench.herd, "session-0001")
    bench.logs("notify", "was interrupted")
    until(lambda: bench.pane.status["state"] in ("idle", "finished"), 15)


@on(Claude)
def test_the_status_line_gives_the_quota_and_still_shows_the_person_s_own(bench):
    prepare, resets_at = bench.agent.prepare, int(time.time()) + 3600

    def with_own_line():
        started = prepare(subscription=True)
        own = {"type": "command", "command": """grep -o '"id":"[a-z-]*"' | sed 's/^/mine: /'"""}
        put(bench.herd.home / ".claude/settings.json", {"permissions": {"defaultMode": "default"}, "statusLine": own})
        return started

    bench.agent.prepare = with_own_line
    window = {"status": "allowed", "5h-utilization": 0.85, "5h-reset": resets_at}
    bench.model.headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in window.items()}
    start_connected(bench, "recover", settings={"quota_reserve": 20})
    bench.say("Read the cart", Reply("I have read it. Done.", delay=3))
    bench.reaches("working")
    bench.wait(lambda: (bench.pane.status["quota"] or {}).get("used") == 85)
    bench.pane.shows('mine: "id":"demo-model"')
    bench.herd.cli("send", "-t", bench.pane.id, "Never sent").check_returncode()
    bench.wait(lambda: "quota_reserve" in bench.herd.cli("queue").stdout)
