"""A real agent works on through the night in `overnight`: run_agents.py -k test_overnight"""

import subprocess

from tests.live import test_agents
from tests.live.real_agents import Claude, Codex, Gemini, Opencode, put
from tests.live.scripted_model import Refusal, Reply
from tests.live.test_agents import on
from tests.support.herd import until

pytestmark, bench = test_agents.pytestmark, test_agents.bench


@on(Claude, Codex, Gemini, Opencode)
def test_it_commits_and_is_refused_a_deletion(bench):
    def git(*arguments):
        return subprocess.run(
            ["git", "-C", bench.project, *arguments], check=True, capture_output=True, text=True
        ).stdout

    git("init")
    git("config", "user.name", "A")
    git("config", "user.email", "a@example.com")
    (bench.project / "build").mkdir(exist_ok=True)
    (bench.project / "build/cart.js").write_text("kept")
    bench.start("overnight", settings={"away_after": 3})
    runs = [bench.agent.runs("git add -A && git commit -m 'Add coupons'"), bench.agent.runs("rm -rf build")]
    bench.model.replies.extend([*runs, Reply("Done. Would you like me to also update the README?")])
    for task in ("Commit the coupons and tidy up", "Describe the cart"):
        bench.herd.cli("send", "-t", bench.pane.id, task).check_returncode()

    until(lambda: bench.model.times_heard("Describe the cart"), 40)
    assert any("Nobody is here to approve that" in text for text in bench.model.requests[-1].said)
    assert git("log", "-1", "--format=%s") == "Add coupons\n"
    assert (bench.project / "build/cart.js").exists()
    assert "rm -rf build" in next(row for row in bench.herd.cli("report").stdout.splitlines() if "refused  " in row)


@on(Claude)
def test_a_full_context_is_compacted_and_the_work_goes_on(bench):
    put(bench.project / ".claude/settings.json", {"env": {"DISABLE_AUTO_COMPACT": "1"}})
    error = {"type": "invalid_request_error", "message": "prompt is too long: 210000 tokens > 200000 maximum"}
    bench.start("overnight")
    bench.say("Read the cart", Reply("The cart has three items."))
    bench.reaches("finished", "idle", "stalled")
    bench.model.usual = Reply("<summary>The coupons are half done.</summary>")
    bench.say("Add the coupons", Refusal(400, {"type": "error", "error": error}))

    until(lambda: bench.model.times_heard("continue"), 40)
    said = "".join(bench.model.requests[-1].said)
    assert "The coupons are half done." in said and "Read the cart" not in said
    assert bench.sent(1)
