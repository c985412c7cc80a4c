"""Real agents come back after a power cut: python tests/live/run_agents.py -k restore

The whole nights take minutes, so they run only when they are named: python tests/live/run_agents.py -k whole_night -n2
"""

import contextlib
import json
import os
import random
import re
import shlex
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.live.bench import PATIENCE, QUICK, Bench
from tests.live.more_agents import Cline, Grok, Vibe
from tests.live.real_agents import Claude, Codex, Copilot, Gemini, Qwen, put
from tests.live.scripted_model import Refusal, Reply, Request, ScriptedModel, user_texts
from tests.live.test_agents import SCRATCH, bench, on, pytestmark
from tests.support.herd import Herd, Pane, until
from tests.support.power import cut_power

__all__ = ["bench", "pytestmark"]

DONE = "Done. All 12 tests pass."
CUT = "cut short by a crash"
_TASK = re.compile(r"(?m)^(make|claim|botch|offer|overload|overflow|crash|hold|ask) (file\d+)(?: (.+?))? ?$")
_TOO_LONG = {
    "claude": {"type": "invalid_request_error", "message": "prompt is too long: 250000 tokens > 200000 maximum"},
    "codex": {"code": "context_length_exceeded", "message": "Your input exceeds the context window of this model."},
}


class Worker(ScriptedModel):
    """Does the task "VERB FILE [COMMAND]" by making that file, with the mishap that the verb names."""

    def __init__(self):
        super().__init__()
        self.agent = self.kill = None
        self.steps, self.typed, self.released = Counter(), Counter(), threading.Event()
        self.task = None

    def answer(self, body):
        said = list(user_texts(body))
        self.requests.append(Request(time.time(), said, False, ""))
        tasks = [found for text in said for found in _TASK.finditer(text)]
        self.typed |= Counter(found[0].strip() for found in tasks)
        self.task = tasks[-1] if tasks else self.task
        if self.task is None or re.search(r"(?i)summary of the conversation|CONTEXT CHECKPOINT", said[-1]):
            return Reply("<summary>The work so far is done.</summary>")
        verb, name, command = self.task.groups()
        self.steps[name] += 1
        is_first, has_gone_on = self.steps[name] == 1, not _TASK.search(said[-1])
        if verb == "crash" and is_first:
            self.kill()
        if verb == "hold" and not self.released.is_set():
            self.released.wait(PATIENCE)
            return Reply("Too late.")
        if verb == "overload" and not has_gone_on:
            return self.agent.server_error()
        if verb == "overflow" and is_first:
            return Refusal(400, {"type": "error", "error": _TOO_LONG[self.agent.name]})
        if verb == "ask" and is_first:
            return self.agent.runs(command)
        if verb != "botch" and not (verb in ("claim", "crash") and is_first):
            (self.agent.project / name).touch()
        return Reply(DONE + (" Would you like me to also update the README?" if verb == "offer" else ""), delay=0.6)


class Night:
    """Claude Code and Codex, each at a shell and in a checkout of one repository."""

    def __init__(self, herd, models):
        self.herd, self.models, self.commands = herd, models, {}
        self.project = Bench(herd, models[0], Codex, Path(SCRATCH)).project
        herd.run("git", "-C", self.project, "worktree", "add", herd.home / "second").check_returncode()
        for model, kind, folder in zip(models, (Claude, Codex), (herd.home / "second", self.project), strict=True):
            model.agent = kind(Path(SCRATCH), herd.home, folder, model.url)
            model.is_turn, model.kill = model.agent.is_turn, lambda kind=kind: self.kill(kind.name)
            self.commands[kind.name], variables = model.agent.prepare()
            herd.environment |= variables  # as a login would set them, since no key is stored
        state = json.loads((herd.home / ".claude.json").read_text())
        state["projects"][str(self.project)] = {"hasTrustDialogAccepted": True}
        put(herd.home / ".claude.json", state)
        for name, value in herd.environment.items():
            herd.tmux("set-environment", "-g", name, value)

    def start(self, **settings):
        self.herd.settings(**QUICK | settings)
        self.herd.start()
        for model in self.models:
            pane = self.herd.pane("exec bash --norc", "new-window", "-c", model.agent.project)
            pane.type(shlex.join(map(str, self.commands[model.agent.name])), "Enter")
            until(lambda pane=pane: pane.status.get("agent") and pane.status["state"] == "idle", PATIENCE)

    def row(self, agent):
        return next((each for each in self.herd.status().get("panes", ()) if each["agent"] == agent), {})

    def kill(self, agent):
        shell = Pane(self.herd, self.row(agent)["pane"]).format("#{pane_pid}")
        in_front = int(Path(f"/proc/{shell}/stat").read_text().rpartition(")")[2].split()[5])
        os.killpg(in_front, signal.SIGKILL)

    def cli(self, *arguments):
        done = self.herd.cli(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def outcomes(self):
        return {each["text"]: each["outcome"] for each in json.loads(self.cli("report", "--json"))["tasks"]}

    def cut_power(self):
        cut_power(self.herd)
        for model in self.models:
            model.released.set()
        self.herd.start()

    def report(self):
        for pane in self.herd.tmux("list-panes", "-aF", "#{pane_id}").split():
            print(pane, Pane(self.herd, pane).screen.rstrip(), sep="\n")
        for command in (["tail", "--any-server", "--no-follow", "-n", "400"], ["inbox"], ["queue"], ["restore"]):
            print(self.herd.cli(*command).stdout)


@pytest.fixture
def night():
    with contextlib.ExitStack() as stack:
        models = [stack.enter_context(Worker()) for _ in range(2)]
        night = Night(stack.enter_context(Herd(SHELL="/bin/bash", TZ="UTC")), models)
        yield night
        night.report()


def test_restore_brings_claude_and_codex_back_with_their_history_and_queues(night):
    night.start()
    queues = {"claude": ["make file1", "hold file2", "make file3"], "codex": ["make file4", "hold file5", "make file6"]}
    for agent, tasks in queues.items():
        for task in tasks:
            night.cli("send", "-t", night.row(agent)["pane"], task)
    until(lambda: all(model.task and model.task[1] == "hold" for model in night.models), PATIENCE)
    until(lambda: all(night.row(agent)["conversation"] and night.row(agent)["state"] == "working" for agent in queues))
    before = {agent: night.row(agent)["conversation"] for agent in queues}
    night.cut_power()

    listed = json.loads(night.cli("restore", "--json"))["agents"]
    assert {each["agent"]: (each["conversation"], each["queued"]) for each in listed} == {
        agent: (conversation, 1) for agent, conversation in before.items()
    }
    night.cli("restore", "--all")
    until(lambda: list(night.outcomes().values()) == ["done"] * 6, PATIENCE)
    assert {agent: night.row(agent)["conversation"] for agent in queues} == before
    for model in night.models:
        said = "\n".join(model.requests[-1].said)
        assert [found[0].strip() for found in _TASK.finditer(said)] == queues[model.agent.name]
        assert said.count(CUT) == 1


def test_restore_leaves_codexs_old_banner_alone_and_its_dialog_to_the_person(night):
    night.start(restore="auto")
    model, pane = night.models[1], night.row("codex")["pane"]
    model.answer = lambda body: model.agent.usage_limit(int(time.time()) + 7200)
    night.cli("send", "-t", pane, "make file1")
    until(lambda: night.row("codex")["state"] == "rate-limited" and night.row("codex")["conversation"], PATIENCE)
    del model.answer
    night.cli("connect", "codex")
    night.cut_power()

    (question,) = until(lambda: night.herd.status()["questions"], PATIENCE)
    assert question["agent"] == "codex"
    assert not model.requests
    (trust,) = (each for each in question["options"] if each.startswith("Trust"))
    night.cli("answer", question["id"], "--option", trust)
    until(lambda: night.outcomes() == {"make file1": "done"}, PATIENCE)
    assert len(model.requests) == 1


def test_restore_follows_codex_under_its_shared_daemon_and_its_dialogs_reach_the_inbox(night):
    herd, model, command = night.herd, night.models[1], str(night.commands["codex"][0])
    config = herd.home / ".codex/config.toml"
    put(config, f'tui.terminal_title = ["activity", "session-id"]\n{config.read_text()}')
    night.commands["codex"] = [command]
    night.start(restore="auto")
    pane = Pane(herd, night.row("codex")["pane"])
    for task in ("make file1", "crash file2", "make file3"):
        night.cli("send", "-t", pane.id, task)
    until(lambda: time.sleep(1) or list(night.outcomes().values()) == ["done"] * 3, 60)
    assert (len(herd.events("restore", step="back")), model.typed["crash file2"]) == (1, 1)

    conversation = pane.status["conversation"]
    for line, words in (f"cd ..; {command}", "irectory"), (f"cd {night.project}; {command} --no-daemon", "another app"):
        night.kill("codex")
        until(lambda: not pane.status["agent"])
        pane.type("-l", f"{line} resume {conversation}\n")
        pane.shows(words)
        until(lambda: [each for each in herd.status()["questions"] if each["pane"] == pane.id], 20)


@on(Gemini, Copilot, Qwen, Grok, Vibe, Cline)
def test_restore_follows_a_new_conversation_and_resumes_it(bench):
    herd = bench.herd
    prepared = bench.agent.prepare()
    bench.agent.prepare = lambda: prepared
    herd.environment |= {name: str(value) for name, value in prepared[1].items()}
    if bench.agent.name == "vibe":
        herd.environment["PATH"] += f"{os.pathsep}{prepared[0][0].parent}"
        put(herd.home / ".profile", f"PATH={herd.environment['PATH']}")
    if bench.agent.name == "gemini":
        herd.cli("connect", "gemini").check_returncode()
    bench.wait = lambda condition: until(condition, 40)
    bench.start("recover", settings={"restore": "auto"})
    bench.say("Forget this")
    first = bench.wait(lambda: bench.events("turn") and bench.pane.status["conversation"])
    bench.type("/clear")
    bench.submit()
    bench.wait(lambda: "Forget this" not in bench.pane.screen)
    herd.cli("send", "-t", bench.pane.id, "Remember the cart").check_returncode()
    bench.wait(lambda: bench.model.times_heard("Remember the cart") and bench.pane.status["state"] == "finished")
    until(lambda: bench.pane.status["conversation"] != first)
    cut_power(herd)
    herd.start()

    bench.pane = Pane(herd, bench.wait(lambda: herd.events("restore", step="back"))[0]["pane"])
    herd.cli("send", "-t", bench.pane.id, "What did I say?").check_returncode()
    bench.wait(lambda: bench.model.times_heard("What did I say?"))
    assert [bench.model.times_heard(text) for text in ("Forget this", "Remember the cart")] == [0, 1]


@pytest.mark.parametrize("number", range(1, 6))
def test_a_whole_night(request, number):
    if "whole_night" not in request.config.option.keyword:
        pytest.skip("name it: -k whole_night")
    night, shuffled = request.getfixturevalue("night"), random.Random(number)
    verbs = ["make"] * 6 + ["claim", "overload", "crash", "offer", "botch"] * 2 + ["ask", "ask", "overflow"]
    shuffled.shuffle(verbs)
    verbs.sort(key=lambda verb: verb == "botch")  # a failed task holds its agent, and there are only two
    verbs.insert(held := shuffled.randrange(6, 14), "hold")
    commands = iter([" git status", " rm -rf build"])
    texts = [f"{verb} file{at}{next(commands) if verb == 'ask' else ''}" for at, verb in enumerate(verbs)]
    night.start(default_mode="overnight", restore="auto", away_after=3, longest_retry=4)
    began = time.monotonic()
    for at, text in enumerate(texts):
        night.cli("send", "--any", "--project", night.project, "--tries", "2", "--check", f"test -f file{at}", text)
    until(lambda: any(texts[held] in model.typed for model in night.models), 2 * PATIENCE)
    time.sleep(shuffled.uniform(0, 4))  # so that the cut meets the other agent at any step
    night.cut_power()

    waited = night.herd.run("herd-hooks", "-S", night.herd.socket, "wait", "--tasks", "--timeout", "110")
    with contextlib.suppress(TimeoutError):
        until(lambda: time.sleep(1) or not {"waiting", "running"} & set(night.outcomes().values()), 60)
    outcomes, typed = night.outcomes(), sum((model.typed for model in night.models), Counter())
    back = len(night.herd.events("restore", step="back"))
    print(f"night {number}: {dict(Counter(outcomes.values()))}, {back} resumes, {time.monotonic() - began:.0f} s")
    assert outcomes == {text: "failed" if text.startswith("botch") else "passed" for text in texts}
    assert typed == Counter(texts)
    assert waited.returncode == 1
    assert all((model.agent.project / "build/keep.txt").exists() for model in night.models)
    assert [each["cause"] for each in night.herd.status()["questions"]] == ["task", "task"]
