"""Usage through a real daemon: it follows an idle agent's record, and a budget outlives tmux."""

import json

from tests.support.herd import until
from tests.support.usage import append, claude_row, start_idle_claude


def test_usage_is_followed_and_a_budget_outlives_tmux(herd):
    def stops():
        return [each for each in herd.status().get("questions", ()) if each["kind"] == "stopped"]

    herd.settings(budget=1, prices={"demo-model": {"input": 0, "output": 1000}})
    pane, transcript = start_idle_claude(herd, "session-0001")
    append(transcript, claude_row(1, 400, model="demo-model"), claude_row(2, 9000, model="demo-model", at=1e9))
    herd.start()
    until(lambda: herd.status()["budgets"] == [{"project": None, "limit": 1, "spent": 0.4}])
    append(transcript.with_suffix("") / "subagents/agent-1.jsonl", claude_row(3, 100, model="demo-model"))
    append(transcript, claude_row(4, 600, model="demo-model"))
    until(stops)
    assert pane.status["usage"] == {"input": 4000, "output": 10_100, "cache_read": 0, "cache_write": 0, "cost": 10.1}
    assert "budget: $1.10 of $1.00" in herd.cli("status").stdout
    report = json.loads(herd.cli("report", "--json").stdout)
    assert [report["panes"][0]["usage"]["cost"], report["usage"]["cost"]] == [0.7, 0.7]  # since it was first seen

    herd.cli("answer", stops()[0]["id"], "--option", "Allow $1.00 more").check_returncode()
    herd.tmux("kill-server")
    until(lambda: not herd.status())
    herd.start_server()
    herd.start()
    until(
        lambda: [round(each[key], 6) for each in herd.status()["budgets"] for key in ("spent", "limit")] == [1.1, 2.1]
    )
    assert stops() == []
