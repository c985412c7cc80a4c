"""Real agents work through a list, and a check proves each task: python tests/live/run_agents.py -k test_tasks"""

import json
import shlex
from pathlib import Path

from tests.live.real_agents import Claude, Codex, put
from tests.live.scripted_model import Reply, ScriptedModel
from tests.live.test_agents import SCRATCH, bench, on, on_every_agent, pytestmark

__all__ = ["bench", "pytestmark"]

DONE = Reply("Done. All 12 tests pass.")
CHECK = "grep -q 'shipping = 7' cart.js || { printf 'cart.test.js\\n\\texpected 7, got 5 @ /cart\\n'; exit 1; }"
TASKS = ["Raise the shipping fee", "Charge seven for shipping", "Tidy the cart", "Read the manual"]


def start_in_worktree(bench, kind, model):
    herd, tree = bench.herd, bench.herd.home / f"shop-{kind.name}"
    herd.run("git", "-C", bench.project, "worktree", "add", tree).check_returncode()
    agent = kind(Path(SCRATCH), herd.home, tree, model.url)
    model.is_turn, model.usual = agent.is_turn, DONE
    model.replies.extend([DONE, *agent.edits(tree / "cart.js"), DONE])  # the first "done" is false
    argv, environment = agent.prepare()
    variables = [f"{name}={value}" for name, value in environment.items()]
    return herd.pane(shlex.join(["exec", "env", *variables, *map(str, argv)]), "new-window", "-c", tree)


@on(Claude)
def test_claude_and_codex_work_through_a_list_in_two_worktrees(bench):
    herd = bench.herd
    herd.settings(default_mode="overnight", projects={str(bench.project): {"check": CHECK}})
    herd.start()
    with ScriptedModel() as second:
        models = {Claude: bench.model, Codex: second}
        panes = [start_in_worktree(bench, kind, model) for kind, model in models.items()]
        bench.pane = panes[1]
        bench.wait(lambda: all(pane.status.get("ending") == "unbegun" for pane in panes))
        put(listed := herd.home / "tonight.md", "# Tonight\n\n" + "".join(f"- [ ] {task}\n" for task in TASKS))
        herd.cli("send", "--any", "--project", bench.project, "--list", listed).check_returncode()
        bench.wait(lambda: len(herd.events("task")) == len(TASKS))
        assert herd.cli("wait", "--tasks").returncode == 0

        print(herd.cli("report").stdout)
        tasks = json.loads(herd.cli("report", "--json").stdout)["tasks"]
        assert [(task["text"], task["outcome"], task["tries"]) for task in tasks] == [
            (text, "passed", tries) for text, tries in zip(TASKS, (2, 2, 1, 1), strict=True)
        ]
        assert {task["pane"] for task in tasks[:2]} == {pane.id for pane in panes}
        assert [sum(model.times_heard(text) for model in models.values()) for text in TASKS] == [1] * len(TASKS)
        for model in models.values():
            assert sum("expected 7, got 5" in text for text in model.requests[-1].said) == 1


@on_every_agent
def test_a_fresh_task_knows_nothing_of_the_last(bench):
    bench.model.usual = DONE
    bench.start("recover")
    for arguments in ([TASKS[0]], ["--fresh", TASKS[1]]):
        bench.herd.cli("send", "-t", bench.pane.id, *arguments).check_returncode()
    bench.wait(lambda: len(bench.events("task")) == 2)
    said = "".join(bench.model.requests[-1].said)
    assert TASKS[1] in said and TASKS[0] not in said
