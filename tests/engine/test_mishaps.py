"""Random events, failing effects, exceptions and restarts, from fixed seeds."""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from herd_hooks.engine import effects, events
from herd_hooks.engine.act import jobs, sending
from herd_hooks.engine.decide import firing
from herd_hooks.engine.facts import Program
from herd_hooks.engine.observe import hook_reports, intake, reading, states
from herd_hooks.engine.state import pane as parts
from herd_hooks.engine.state import records
from herd_hooks.rules.llm_verdict import LlmVerdict
from tests.support.herd import QUESTION, YES
from tests.support.simulation import AgentPane, Simulation


def on_output(name, *do, match=None):
    return {"id": name, "match": match or {"regex": rf"{name} \d+;"}, "do": do}


RULES = [
    YES,
    YES | {"id": "later", "match": {"contains": "Later?"}, "do": [{"notify": "soon"}, {"wait": 2}, {"text": "y"}]},
    YES | {"id": "ask", "match": {"contains": "Branch?"}, "do": [{"ask": {"question": "Which?"}}]},
    on_output("crash", {"run": ["save"]}, {"wait": 1}, {"notify": "saved"}),
    on_output("note", {"log": "{match}"}),
    on_output("flaky", {"log": "{match}"}, match={"all": [{"regex": r"flaky \d+;"}, {"llm": "Is it?"}]}),
]
SETTINGS = {"default_mode": "auto", "max_actions_per_minute": 0, "llm": {"provider": "command", "command": ["m"]}}
BREAKABLE = [
    (reading, "read_screen"),
    (hook_reports, "apply_reports"),
    (states, "update_state"),
    (states, "announce_state"),
    (firing, "examine"),
    (intake, "end_burst"),
    (sending, "deliver"),
    (sending, "find_block"),
    (sending, "expect_echo"),
]


class InjectedError(Exception):
    pass


class Chaos(Simulation):
    def __init__(self, seed, monkeypatch):
        self.random, self.is_calm, self.number = random.Random(seed), True, 0
        self.started, self.ended, self.printed, self.gone, self.served = set(), {}, set(), set(), 0
        self.answers_read = Counter()  # by the program, for each question that it asked
        self.hooks = {}  # those that wait
        super().__init__(*RULES, **SETTINGS)
        for module, name in BREAKABLE:
            monkeypatch.setattr(module, name, self._breakable(getattr(module, name)))
        start, end = jobs.start, jobs.end

        def starting(ctx, pane, job):
            self.started.add((pane.id, job.serial))
            start(ctx, pane, job)

        def ending(ctx, pane, job, *reason, **how):
            assert (pane.id, job.serial) not in self.ended
            before = len(ctx.effects)
            end(ctx, pane, job, *reason, **how)
            is_logged = any(
                isinstance(each, effects.Log) and getattr(each.record.event, "ok", None) is False
                for each in ctx.effects[before:]
            )
            self.ended[pane.id, job.serial] = is_logged or not job.steps

        monkeypatch.setattr(jobs, "start", starting)
        monkeypatch.setattr(jobs, "end", ending)
        for pane in (self.pane(has_clients=True), self.pane(), self.agent(), self.agent()):
            pane.asking = None
            pane.press = lambda text, pane=pane, press=pane.press: self._press(pane, press, text)

    def _breakable(self, function):
        def maybe_raising(*arguments, **options):
            if not self.is_calm and self.random.random() < 0.01:
                raise InjectedError
            return function(*arguments, **options)

        return maybe_raising

    def on_fault(self, fault):
        if not isinstance(fault.error, InjectedError):
            raise fault.error

    def _press(self, pane, press, text):
        if text.endswith("\r") and pane.asking:
            self.answers_read[pane.asking] += 1
        press(text)

    def _ask_tmux(self, effect):
        if effect.pane in self.gone and isinstance(effect, effects.Send):
            self.feed(events.Sent(effect.pane, "refused"))
        elif not self.is_calm and self.random.random() < 0.05:
            self.feed(effects.failure_of(effect, "it raised"))
        else:
            super()._ask_tmux(effect)

    def serve(self):
        for effect in self.outside[self.served :]:
            if self.random.random() < 0.3:
                reply = effects.failure_of(effect, "it raised")
            elif isinstance(effect, effects.AskLlm):
                reply = events.LlmAnswered(effect.pane, effect.key, LlmVerdict(self.random.random() < 0.5))
            else:
                reply = events.Finished(effect.pane, effect.token, answer="main")
            self.later(self.random.choice([0.01, 1, 5]), lambda reply=reply: self.feed(reply), is_daemons=True)
        self.served = len(self.outside)

    def restart(self, down_for=0.5):
        """What the dead daemon owed is owed no more. Its successor's greeting says that output was missed."""
        self.served = len(self.outside)
        self.printed.clear()
        self.results = {ticket: ends or ["restarted"] for ticket, ends in self.results.items()}
        for pane_id in self.gone & self.panes.keys():
            del self.panes[pane_id]
            self.disk.pop(pane_id, None)
            self.started = {job for job in self.started if job[0] != pane_id}
        super().restart(down_for)

    def ask_anew(self, pane, what=None):
        self.number += 1
        pane.asking = self.number
        if isinstance(pane, AgentPane):
            command = f"{what or self.random.choice(['ls', 'touch', 'rm -rf'])} file{self.number}"
            if self.random.random() < 0.5:
                self.run_hook(pane, command)
            else:
                pane.ask_to_run(command)
        else:
            pane.print(f"\nstep {self.number}. {what or self.random.choice([QUESTION, 'Later? ', 'Branch? '])}")

    def run_hook(self, pane, command):
        """The dialog shows before the hook reports, or after it, unless the hook has approved by then."""
        number, call = self.number, events.Call("permission", command, pane.facts.path, can_approve=True)

        def report():
            self.results[ticket := f"hook {number}"], self.hooks[ticket] = [], (pane, number)
            self.feed(events.Hooked(pane.id, pane.facts.program.identity, call, ticket, 1.2))

        def draw():
            if pane.asking == number and not self.answers_read[number]:
                pane.ask_to_run(command)

        pane.draw(menu=None)
        self.later(self.random.choice([0, 0.05, 0.33]), lambda: pane.id not in self.gone and report())
        self.later(self.random.choice([0, 0.05]), draw)

    def feed(self, event):
        super().feed(event)
        for ticket in [ticket for ticket in self.hooks if self.results[ticket]]:
            (pane, number), [end] = self.hooks.pop(ticket), self.results[ticket]
            if end != "restarted" and not end.error:
                self.answers_read[number] += 1
                self.later(0.001, lambda pane=pane, number=number: pane.asking == number and pane.draw(menu=None))

    def happen(self):
        pick = self.random.choice
        pane = pick([each for each in self.panes.values() if each.id not in self.gone])
        match pick(["ask"] * 5 + ["answer"] * 5 + ["print"] * 4 + ["cancel", "hinder", "restart", "crash", "rare"]):
            case "ask":
                self.wait(0.01)  # keys that are on their way reach the question that they were for
                self.ask_anew(pane)
            case "answer" if asked := self.entries("asked", "question")[-3:]:
                reply = pick([{"yes": True, "force": True}, {"yes": False}, {"text": "main"}])
                self.answer({"id": pick(asked)[0]}, then=0, **reply)
            case "print" if not isinstance(pane, AgentPane):
                self.number += 1
                self.printed.add(text := f"{pick(['crash', 'note', 'flaky'])} {self.number};")
                pane.print(f"\n{text}\n")
            case "cancel":
                self.feed(events.Cancel(pane.id))
            case "hinder":
                pane.change(**{pick(["in_mode", "paused"]): self.random.random() < 0.3})
            case "restart":
                self.restart()
            case "crash":
                self.crash_at_send = pick(["before", "after"])
            case "rare" if pane.id in ("%1", "%3") and self.random.random() < 0.3:
                self.gone.add(pane.id)
                self.feed(events.Gone(pane.id))
            case "rare":
                self.reload(*RULES, **SETTINGS, stagger=pick([1, 2]))
        self.wait(pick([0, 0.002, 0.005, 0.03, 0.4, 2]))
        self.serve()

    def run(self):
        self.is_calm = False
        for _ in range(60):
            self.happen()
        self.is_calm, self.crash_at_send = True, None
        living = [pane for pane in self.panes.values() if pane.id not in self.gone]
        for pane in living:
            agent = pane.facts.program.agent
            pane.change(in_mode=False, paused=False, program=Program("2/2", agent or "next", agent=agent))
            pane.asking = None
            pane.draw(menu=None) if agent else pane.print("\n")
        for _ in range(8):
            self.wait(5)
            self.serve()
        for pane in living:
            self.ask_anew(pane, "ls" if isinstance(pane, AgentPane) else QUESTION)
        self.wait(5)
        return living


@pytest.mark.parametrize("seed", range(60))
def test_whatever_happens_nothing_is_done_twice_or_dropped_in_silence(seed, monkeypatch):
    chaos = Chaos(seed, monkeypatch)
    living = chaos.run()
    assert max(chaos.answers_read.values()) == 1
    assert [chaos.answers_read[pane.asking] for pane in living] == [1] * len(living), "a pane is stuck"
    deaths = [(each["id"],) for each in chaos.engine.questions() if each["cause"] == "died"]
    assert sorted(chaos.entries("answered", "question") + deaths) == sorted(chaos.entries("asked", "question"))
    assert {len(ends) for ends in chaos.results.values()} <= {1}
    assert chaos.started <= chaos.ended.keys() and all(chaos.ended.values())
    is_judged = {entry.get("matched") for entry in chaos.log}
    assert chaos.printed <= is_judged


def test_each_field_of_a_pane_has_one_writer(monkeypatch):
    writers = defaultdict(set)

    def noting(thing, name, value):
        code = sys._getframe(1).f_code
        if code.co_name != "__init__":
            writers[type(thing).__name__, name].add(Path(code.co_filename).name)
        object.__setattr__(thing, name, value)

    for kind in (*vars(parts).values(), *vars(records).values()):
        if hasattr(kind, "__dataclass_fields__") and kind.__module__ in (parts.__name__, records.__name__):
            monkeypatch.setattr(kind, "__setattr__", noting, raising=False)
    for seed in range(3):
        with monkeypatch.context() as patching:
            Chaos(seed, patching).run()
    assert len(writers) > 50
    assert {field: files for field, files in writers.items() if len(files) > 1} == {}


def test_whatever_happens_a_task_is_sent_once_or_given_back():
    arrived = []
    for seed in range(10):
        with pytest.MonkeyPatch.context() as monkeypatch:
            arrived += tasks_through_mishaps(seed, monkeypatch)
    assert sum(arrived) >= len(arrived) * 2 / 3  # over all seeds, since one may throw a fault at most of its tasks


def tasks_through_mishaps(seed, monkeypatch):
    """Check each task's outcome, and return for each whether it arrived."""
    chaos, queued = Chaos(seed, monkeypatch), []
    agent, happen = chaos.panes["%2"], chaos.happen

    def end_a_turn():
        while any(task.state == "in_flight" for task in chaos.tasks.values()):  # else we would wipe its draft
            chaos.wait(0.5)
        agent.asking = None
        agent.change(in_mode=False, paused=False)
        agent.draw(menu=None, draft="", is_working=True, then=0.3)
        agent.say(f"Turn {chaos.number} is done, and all tests pass.", then=3)
        chaos.feed(events.Rearm(agent.id))  # a dialog that went unanswered has made it an interruption
        chaos.wait(1)

    def happen_and_queue():
        happen()
        if chaos.random.random() < 0.2 and not chaos.engine.queue_refusal(agent.id):
            queued.append(f"task {len(queued)};")
            chaos.send(agent, queued[-1], task_id=f"m{len(queued)}")
            end_a_turn()

    chaos.happen = happen_and_queue
    chaos.run()
    tasks, typed = list(chaos.tasks.values()), "".join(agent.typed)
    arrived = [text for text in agent.messages if text in queued]
    assert [task.text for task in tasks] == queued
    assert arrived
    assert arrived == [text for text in queued if text in arrived]
    assert max(map(typed.count, queued)) == 1
    for task in tasks:  # the agent was replaced at the end, so none waits
        if task.text in arrived:
            assert task.state in ("running", "done", "failed") or (task.state == "dropped" and task.may_have_arrived)
        else:
            assert task.state == "dropped"
            assert any(task.text in notice and "queue --dropped" in notice for notice in chaos.notices)
    return [text in arrived for text in queued]
