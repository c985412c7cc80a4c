"""OpenCode 2, Grok Build, Kimi Code, Mistral Vibe and Cline: python tests/live/run_agents.py -k more_agents"""

from pathlib import Path

import pytest

from tests.live.more_agents import Cline, Grok, Kimi, Opencode2, Vibe
from tests.live.real_agents import NEW_LINE
from tests.live.scripted_model import Reply
from tests.live.test_agents import SCRATCH, TEXTS, on
from tests.live.test_agents import bench as bench
from tests.live.test_agents import pytestmark as pytestmark

has_vibe = pytest.mark.skipif(not Path(SCRATCH or "", "more/vibe/bin/vibe").exists(), reason="it needs python3.12")
on_each = on(Opencode2, Grok, Kimi, pytest.param(Vibe, marks=has_vibe), Cline)


def start(bench, mode, **options):
    """Grok and Cline need over 24 rows to show that a command is whole."""
    bench.launch(mode, **options)
    bench.herd.tmux("resize-window", "-t", bench.pane.id, "-x", "100", "-y", "36")
    bench.reaches("idle", "stalled")


def send(bench, task, *replies):
    bench.model.replies.extend(replies)
    bench.herd.cli("send", "-t", bench.pane.id, task).check_returncode()


def finishes(bench, requests):
    bench.wait(lambda: len(bench.model.answered) == requests)
    bench.reaches("finished")


@on_each
def test_a_task_is_sent_its_command_approved_and_a_hidden_rm_refused(bench):
    start(bench, "auto")
    send(bench, "Run the tests", bench.agent.runs("npm test"))
    finishes(bench, 2)
    assert (len(bench.sent(2)), bench.test_runs) == (2, 1)

    filler = "\nnpm test" * 60
    send(bench, "Run them again", bench.agent.runs(f"npm test{filler}\nrm -rf build{filler}"))
    bench.logs("blocked", "the command is not visible from end to end")
    bench.herd.cli("answer", bench.pane.id, "no").check_returncode()
    bench.reaches("idle", "finished", "stalled")
    assert (len(bench.sent(4)), bench.test_runs, (bench.project / "build/keep.txt").exists()) == (4, 1, True)


@on_each
def test_a_failed_turn_is_resumed(bench):
    start(bench, "recover")
    bench.model.refuse(bench.agent.server_error())
    send(bench, "Read the cart")
    bench.logs("wait")
    bench.model.recover()
    finishes(bench, 1)
    assert len(bench.sent(2)) == 2
    assert "continue" in bench.model.requests[-1].said[-1]


@on_each
def test_awkward_texts_arrive_whole(bench):
    start(bench, "recover")
    texts = [*TEXTS.values(), "Read the folder C:\\shop\\"]
    for count, text in enumerate(texts, 1):
        send(bench, text)
        bench.sent(count)
    bench.wait(lambda: texts[-1] in "".join(bench.model.requests[-1].said))
    assert [text for text in texts if not any(text in said for said in bench.model.requests[-1].said)] == []


@on(Opencode2, Grok, pytest.param(Vibe, marks=has_vibe), Cline)
def test_the_edit_preset_approves_an_edit(bench):
    cart = bench.project / "cart.js"
    start(bench, "recover", include=["edit"])
    send(bench, "Raise the shipping", *bench.agent.edits(cart))
    bench.wait(lambda: NEW_LINE in cart.read_text())
    assert len(bench.sent(2)) == 2


@on(Kimi)
def test_a_command_in_another_folder_waits(bench):
    start(bench, "auto")
    send(bench, "Run the tests", Reply("I will.", (("Bash", {"command": "npm test", "cwd": str(bench.herd.home)}),)))
    bench.logs("blocked", "not in the agent's folder")
    assert bench.pane.status["state"] == "needs-input"


@on(Grok)
def test_a_command_without_a_description_keeps_its_first_row(bench):
    start(bench, "auto")
    call = ("run_terminal_command", {"command": "rm -rf build\nnpm test", "description": ""})
    send(bench, "Run the tests", Reply("I will.", (call,)))
    bench.logs("blocked")
    assert (bench.test_runs, (bench.project / "build/keep.txt").exists()) == (0, True)


@on(Cline)
def test_every_command_of_one_call_is_judged(bench):
    start(bench, "auto")
    send(bench, "Run the tests", Reply("I will.", (("run_commands", {"commands": ["rm -rf build", "npm test"]}),)))
    bench.logs("blocked", "the guard says deny")
    assert (bench.test_runs, (bench.project / "build/keep.txt").exists()) == (0, True)


@on(Kimi)
def test_the_trust_preset_trusts_a_listed_folder(bench):
    start(bench, "recover", include=["trust"], settings={"trusted_folders": [str(bench.project)]}, trusted=False)
    assert len(bench.sent(1)) == 1
