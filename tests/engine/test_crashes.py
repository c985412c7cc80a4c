"""Kill the daemon at each step of a task's life and of an answer's. Only what it had committed is left."""

import contextlib
import random

import pytest

from herd_hooks.engine import effects, events
from tests.support.simulation import Simulation

TASKS = ["first token=hunter2hunter2", "second"]
DONE = "● It is done."


class KilledError(Exception):
    pass


class Crashing(Simulation):
    """Commits as the daemon does: always before keys leave, and else a moment after an event."""

    def __init__(self, seed, fatal_step, **settings):
        self.random, self.steps, self.fatal_step, self.is_armed = random.Random(seed), 0, fatal_step, False
        self.down_for, lag = [(0.5, 2), (5, 0.05), (300, 0)][seed % 3]
        self.committed_at = 0
        super().__init__(remind_after=0, **settings)
        self.slow = self.agent()
        press = self.slow.press
        self.slow.press = lambda text: self.later(lag, lambda: press(text))

    def arm(self):
        self.commit()
        self.is_armed = True

    def commit(self):
        self.committed_at = self.steady
        self.committed = {name: getattr(self, name).copy() for name in ("disk", "tasks", "conversations", "log")}

    def step(self):
        self.steps += self.is_armed
        if self.is_armed and self.steps == self.fatal_step:
            vars(self).update({name: saved.copy() for name, saved in self.committed.items()})
            self.is_armed = False
            self.restart(self.down_for)
            raise KilledError

    def feed(self, event):
        with contextlib.suppress(KilledError):
            if isinstance(event, events.Sent):
                self.step()  # the keys have left
            if self.steady > self.committed_at + 0.02:
                self.commit()
            before = self.disk.copy(), self.tasks.copy(), len(self.log)
            super().feed(event)
            if before != (self.disk, self.tasks, len(self.log)):
                self.step()  # the engine has acted, but nothing of that is stored
            if self.random.random() < 0.5:
                self.commit()

    def _ask_tmux(self, effect):
        with contextlib.suppress(KilledError):
            if isinstance(effect, effects.Send):
                self.commit()
                self.step()  # the keys are about to leave
            super()._ask_tmux(effect)


def at_each_step(seed, life, **settings):
    """Yield a life without a crash, and then one for each of its steps."""
    whole = Crashing(seed, None, **settings)
    life(whole)
    assert whole.steps >= 8
    yield whole
    for step in range(1, whole.steps + 1):
        life(cut := Crashing(seed, step, **settings))
        yield cut


def tasks_life(simulation):
    agent = simulation.slow
    agent.replies.extend([DONE, DONE])
    agent.draw(2, is_working=True)
    for number, text in enumerate(TASKS):
        simulation.send(agent, text, task_id=f"m{number}")
    simulation.arm()
    agent.say(DONE, 8)
    simulation.is_armed = False
    simulation.wait(40)


@pytest.mark.parametrize("seed", range(3))
def test_a_task_is_sent_once_or_given_back(seed):
    for simulation in at_each_step(seed, tasks_life):
        agent, tasks = simulation.slow, list(simulation.tasks.values())
        assert [task.text for task in tasks] == TASKS
        assert agent.messages == TASKS[: len(agent.messages)]
        assert all("".join(agent.typed).count(text) <= 1 for text in TASKS)
        if simulation.down_for < 60:
            assert (agent.messages, [task.state for task in tasks]) == (TASKS, ["done", "done"])
        for task in tasks:
            assert task.state in (("done",) if task.text in agent.messages else ("dropped", "waiting"))
            assert task.state != "waiting" or simulation.given_back, "it waits for nothing"
        sent = [task_id for task_id, ok in simulation.entries("sent", "message", "ok") if ok]
        assert sent == [task.id for task in tasks if task.state == "done"]


def answers_life(simulation):
    agent = simulation.slow
    agent.draw(2, is_working=True)
    if simulation.config.settings.default_mode == "auto":
        simulation.arm()
        agent.ask_to_run("ls src", 5, highlight=1)
    else:
        agent.ask_to_run("ls src", 2, highlight=1)
        (question,) = simulation.engine.questions()
        simulation.arm()
        simulation.answer(question, yes=True, then=5)
    simulation.is_armed = False
    simulation.wait(20)


@pytest.mark.parametrize("mode", ["auto", "recover"], ids=["a rule's", "the person's"])
@pytest.mark.parametrize("seed", range(3))
def test_an_answer_is_given_once_and_recorded_or_its_question_is_open_again(seed, mode):
    for simulation in at_each_step(seed, answers_life, default_mode=mode):
        agent = simulation.slow
        approvals = [subject for subject, yes in simulation.entries("answered", "subject", "approves") if yes]
        still_open = [question["subject"] for question in simulation.engine.questions()]
        assert agent.typed.count("\r") <= 1
        assert (agent.picked, approvals, still_open) in ((["Yes"], ["ls src"], []), ([], [], ["ls src"]))
        assert agent.picked or simulation.fatal_step
