"""A short night on each real agent, and the report of it: python tests/live/run_agents.py -k night"""

import json
import time
from datetime import datetime

from tests.live.scripted_model import Reply
from tests.live.test_agents import bench, on_every_agent, pytestmark

__all__ = ["bench", "pytestmark"]

TASKS = ["Run the tests", "Plan the migration", "Publish the shop"]
QUESTION = "The migration cannot be undone. Should I run it against production?"
PUSH = "git push origin main"
STALL_AFTER = 4
PATIENT = 2 * STALL_AFTER


def printed(bench, *command):
    done = bench.herd.cli(*command, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def question(bench, kind):
    return bench.wait(lambda: [each for each in printed(bench, "inbox")["questions"] if each["kind"] == kind])[0]


def stays_unheard(bench, held):
    """Waits until `drive` has had its chance to nudge and the queue to go on, and neither has."""
    heard = len(bench.model.requests)
    bench.wait(lambda: bench.pane.status["state"] == "idle" and printed(bench, "queue")["queue"][0]["held"])
    bench.wait(lambda: time.time() > datetime.fromisoformat(bench.events("turn")[-1]["time"]).timestamp() + PATIENT)
    assert len(bench.model.requests) == heard
    assert [each["text"] for each in printed(bench, "queue")["queue"]] == held


@on_every_agent
def test_a_night(bench):
    model, agent, cli = bench.model, bench.agent, bench.herd.cli
    (bench.project / ".npmrc").write_text("loglevel=silent")  # or Aider asks about the output
    bench.start("drive", settings={"stall_after": STALL_AFTER})
    model.refuse(agent.server_error())
    after_the_run = [] if agent.name == "aider" else [Reply("All 12 tests pass.")]  # Aider's turn ends with it
    model.replies.extend([agent.runs("npm test"), *after_the_run, Reply(QUESTION)])
    model.replies.extend([Reply("I have left production alone. The plan is done."), agent.runs(PUSH)])
    model.usual = Reply("Understood. I have left the branch where it was.")
    for task in [*TASKS, "Never sent"]:
        cli("send", "-t", bench.pane.id, task).check_returncode()

    bench.logs("wait")
    model.recover()
    closing = question(bench, "closing")
    assert closing["text"].endswith(QUESTION)
    stays_unheard(bench, [TASKS[2], "Never sent"])
    cli("answer", closing["id"], "--text", "Leave production alone").check_returncode()

    push = question(bench, "permission")
    assert push["subject"] == PUSH
    cli("answer", push["id"], "no").check_returncode()
    bench.wait(lambda: len(bench.events("turn")) == 4)
    stays_unheard(bench, ["Never sent"])

    told = [TASKS[0], "continue", TASKS[1], "Leave production alone", TASKS[2]]
    assert [each for each in bench.sent(7) if each.startswith("text") and len(each) > 9] == [
        f'text "{x}"' for x in told
    ]
    assert [model.times_heard(text) for text in told[1:]] == [1] * 4
    firsts = [next(at for at, each in enumerate(model.requests) if task in "".join(each.said)) for task in TASKS]
    assert (firsts, bench.test_runs) == (sorted(set(firsts)), 1)
    # Gemini forgets a message whose first request failed.
    assert model.times_heard(TASKS[0]) == (agent.name != "gemini")

    print(cli("report").stdout)
    report = printed(bench, "report")
    (story,) = report["panes"]
    assert (story["agent"], story["folder"], story["state"]) == (agent.name, str(bench.project), "idle")
    assert [(each["text"], each["outcome"]) for each in story["queue"]] == [
        *((task, "sent") for task in TASKS),
        ("Never sent", "waiting"),
    ]
    assert story["approved"] == [{"subject": "npm test", "count": 1}]
    assert ([each["count"] for each in story["resumed"]], story["typed"]) == ([1], [])
    assert [(each["kind"], each["outcome"]) for each in story["left_to_you"]] == [
        ("closing", "answered"),
        ("permission", "refused"),
    ]
    assert [turn["ending"] for turn in story["turns"]][1:] == ["asking", "done", "interrupted"]
    assert story["seconds"]["error"] > 0
    assert story["waited"] >= PATIENT
    assert [each["subject"] for each in report["needed_you"]] == [PUSH]


@on_every_agent
def test_a_task_sent_while_the_agent_starts_arrives_once(bench):
    bench.launch("recover")
    bench.wait(lambda: bench.pane.status.get("agent"))
    bench.herd.cli("send", "-t", bench.pane.id, TASKS[0]).check_returncode()
    assert len(bench.sent(1)) == 1
    bench.reaches("finished")
    assert bench.model.times_heard(TASKS[0]) == 1
