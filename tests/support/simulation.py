"""The real engine and the shipped rules, with pretend panes and a virtual clock."""

import json
import tempfile
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from herd_hooks.engine import effects, events
from herd_hooks.engine.core import Engine
from herd_hooks.engine.facts import Now, PaneFacts, Program
from herd_hooks.engine.notice import Notice
from herd_hooks.engine.work import OPEN_STATES, Task
from herd_hooks.log.conversion import as_entry
from herd_hooks.rules.steps import LITERAL
from herd_hooks.screen.model import Capture
from herd_hooks.system.config.loading import load_config

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()
RULE = "─" * 80


@cache
def _shipped():
    with tempfile.TemporaryDirectory() as empty:
        return load_config(folder=Path(empty))


@cache
def _load(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in json.loads(files).items():
            (path := Path(folder, name)).parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(content))
        loaded = load_config(_shipped(), Path(folder))
    assert [str(problem) for problem in loaded.problems if not problem.is_warning] == []
    return loaded.config


def config_of(*rules, include=(), files=None, **settings):
    own = {"rules/mine.json": {"rules": rules, "include": include}, "settings.json": settings}
    return _load(json.dumps(own | (files or {})))


class PlainPane:
    """A terminal that knows only text, newlines, carriage returns and clearing."""

    def __init__(self, simulation, pane_id, **facts):
        self.simulation, self.id = simulation, pane_id
        defaults = PaneFacts(1, session="main", window="work", command="job", path="/srv/shop")
        self.facts = replace(defaults, **{"program": Program("1/1", "job"), **facts})
        self.rows, self.width, self.typed, self.typed_at = [""], 80, [], []

    def change(self, **facts):
        self.facts = replace(self.facts, **facts)

    def print(self, text, *, then=0.0):
        for part in text.replace("\n", "\0\n\0").replace("\r", "\0\r\0").replace("\f", "\0\f\0").split("\0"):
            if part == "\n":
                self.rows.append("")
            elif part == "\f":
                self.rows = [""]
            else:
                self.rows[-1] = "" if part == "\r" else self.rows[-1] + part
        data = text.replace("\r", "\r\x1b[K").replace("\n", "\r\n").replace("\f", "\x1b[H\x1b[2J").encode()
        self.simulation.feed(events.Output(self.id, data))
        self.simulation.wait(then)

    def capture(self):
        rows = self.rows[-24:]
        self.change(history=len(self.rows) - len(rows))
        return Capture("\n".join(rows + [""] * (24 - len(rows))) + "\n", self.width, 24, (len(rows[-1]), len(rows) - 1))

    def press(self, text):
        if self.facts.echoes:
            self.print(text.replace("\r", "\n"))


class AgentPane(PlainPane):
    """Draws as Claude Code does. `replies` are what it shows after each message; without one it keeps working."""

    def __init__(self, simulation, pane_id, **facts):
        super().__init__(simulation, pane_id, program=Program("1/1", "claude", agent="claude"), **facts)
        self.transcript, self.draft, self.menu, self.highlight = ["● I have read the cart module."], "", None, 0
        self.is_working = self.is_deaf = False
        self.replies, self.messages, self.picked = deque(), [], []

    def draw(self, then=0.0, **changes):
        vars(self).update(changes)
        self.simulation.feed(events.Output(self.id, b"\x1b[H" + self.capture().text.encode()))
        self.simulation.wait(then)

    def say(self, message, then=0.0):
        self.draw(then, transcript=[*self.transcript, "", message], is_working=False)

    def ask(self, header, options, then=0.0, highlight=0):
        self.draw(then, menu=(header, options), highlight=highlight)

    def ask_to_run(self, command, then=0.0, options=("Yes", "Yes, and don't ask again", "No"), highlight=0):
        self.ask(
            [" Bash command", "╌" * 80, f" {command}", "╌" * 80, " Do you want to proceed?"], options, then, highlight
        )

    def capture(self):
        rows = [*self.transcript[-10:], "", RULE]
        if self.menu:
            header, options = self.menu
            numbered = [f" {'❯' if at == self.highlight else ' '} {at + 1}. {text}" for at, text in enumerate(options)]
            rows += [*header, *numbered, "", " enter to confirm · esc to cancel"]
            cursor = (0, len(rows))
        else:
            cursor = (2 + len(self.draft) % 78, len(rows))
            lines = self.draft.split("\n")
            draft = "\n  ".join(line[at : at + 78] for line in lines for at in range(0, len(line) or 1, 78))
            rows += [f"❯ {draft}", RULE, "  esc to interrupt" if self.is_working else "  ? for shortcuts"]
        return Capture("\n".join(rows) + "\n" * 20, self.width, 40, cursor, False)

    def press(self, text):
        if self.is_deaf:
            return
        if self.menu and text in ("Up", "Down"):
            self.draw(highlight=self.highlight + (1 if text == "Down" else -1))
        elif self.menu and text == "\r":
            self.picked.append(self.menu[1][self.highlight])
            self.draw(menu=None)
        elif text == "\r" and self.draft:
            self.messages.append(self.draft)
            self.draw(
                transcript=[*self.transcript, "", f"❯ {self.draft.splitlines()[0][:70]}"], draft="", is_working=True
            )
            if self.replies:
                self.simulation.later(2, lambda: self.say(self.replies.popleft()))
        elif not self.menu:
            self.draw(draft=self.draft + text.removeprefix("\x1b[200~").removesuffix("\x1b[201~"))


class Simulation:
    def __init__(self, *rules, **config):
        self.config = config_of(*rules, **config)
        self.engine = Engine(self.config, UTC, seed=1)
        self.steady, self.wall_offset = 1000.0, NOON - 1000
        self.panes, self.disk, self.log, self.notices, self.outside, self.captures = {}, {}, [], [], [], 0
        self.results, self.withdrawn, self.conversations, self.tasks = {}, [], {}, {}
        self.stops = {}
        self.crash_at_send = None  # "before" or "after" the keys leave
        self._agenda, self._order = [], 0

    def pane(self, kind=PlainPane, **facts):
        pane = self.panes[f"%{len(self.panes)}"] = kind(self, f"%{len(self.panes)}", **facts)
        self.feed(events.Noticed(pane.id, streamed=True))
        self.wait(0.1)
        return pane

    def agent(self, **facts):
        return self.pane(AgentPane, **facts)

    def send(self, pane, text, *, task_id=None, first=False, **terms):
        """Queue a task for a pane or, with None and a `project`, for the pool."""
        terms = {"has_projects_check": "check" not in terms, **terms}
        task = Task(task_id or text, text, None, pane.id if pane else "", 0, self.steady + self.wall_offset, **terms)
        self.feed(events.Enqueue(self.engine.placed([task], first=first)))

    def reload(self, *rules, **config):
        self.config = config_of(*rules, **config)
        self.feed(events.Reloaded(self.config))

    @property
    def given_back(self):
        return [task for task in self.tasks.values() if task.state == "dropped"]

    def restart(self, down_for=0.5, *, outdated=()):
        self.engine = Engine(self.config, UTC, seed=self._order)
        self._agenda = [item for item in self._agenda if not item[3]]
        self.steady += down_for
        for pane_id, content in self.disk.items():
            self.engine.load(pane_id, content)
        for each in self.conversations.values():
            tasks = [task for task in self.tasks.values() if task.conversation == each.id and task.state in OPEN_STATES]
            if tasks or each.ended_at is None:
                self.engine.load_work(each, sorted(tasks, key=lambda task: task.rank))
        self.engine.load_pool([task for task in self.tasks.values() if task.state == "waiting" and not task.pane])
        for content in filter(None, self.stops.values()):
            self.engine.load_stop(content)
        for pane_id in outdated:
            self.engine.distrust_saved(pane_id)
        for pane_id in self.panes:
            self.feed(events.Noticed(pane_id, streamed=True))

    def later(self, seconds, action, *, is_daemons=False):
        self._order += 1
        self._agenda.append((self.steady + seconds, self._order, action, is_daemons))

    def wait(self, seconds):
        end = self.steady + seconds
        while seconds:
            due, first = self.engine.next_due(), min(self._agenda, default=None)
            if first and first[0] <= end and (due is None or first[0] <= due):
                self._agenda.remove(first)
                self.steady = max(self.steady, first[0])
                first[2]()
            elif due is not None and due <= end:
                self.steady = max(self.steady, due) + 1e-6
                self.feed(events.Tick())
            else:
                break
        self.steady = max(self.steady, end)

    def feed(self, event):
        engine = self.engine
        for effect in engine.handle(event, Now(self.steady, self.steady + self.wall_offset)):
            match effect:
                case effects.TakeCapture() | effects.Send():
                    self.later(0.003, lambda effect=effect: self._ask_tmux(effect), is_daemons=True)
                case effects.Save() if content := engine.dump(effect.pane):
                    self.disk[effect.pane] = content
                case effects.Log():
                    self.log.append(as_entry(effect.record))
                case effects.Fault():
                    self.on_fault(effect)
                case effects.Answered():
                    self.results.setdefault(effect.ticket, []).append(effect)
                case effects.SaveWork(record):
                    (self.tasks if isinstance(record, Task) else self.conversations)[record.id] = record
                case effects.SaveStop():
                    self.stops[effect.question] = effect.content
                case effects.Withdraw():
                    self.withdrawn.append(effect.token)
                case Notice():
                    self.notices.append(effect.text)
                case effects.Run() | effects.RunCheck() | effects.Menu() | effects.AskLlm() | effects.Signal():
                    self.outside.append(effect)

    def on_fault(self, fault):
        raise fault.error

    def answer(self, question, *, by="cli", then=2.0, **reply):
        """What became of a person's answer; None if that is not known after `then` seconds."""
        ticket = f"ticket {len(self.results)}"
        self.results[ticket] = []
        self.feed(events.Answer(question["id"], by, events.Reply(**reply), ticket))
        self.wait(then)
        assert len(self.results[ticket]) <= 1
        return next(iter(self.results[ticket]), None)

    def entries(self, event, *keys):
        return [tuple(entry[key] for key in keys) for entry in self.log if entry["event"] == event]

    def why(self, pane, rule):
        (found,) = (each for each in self.engine.explain(pane.id)["rules"] if each["rule"] == rule)
        return found["verdict"], found["reason"]

    def reasons(self, event):
        return [entry["reason"] for entry in self.log if entry["event"] == event]

    def matches(self):
        return [entry["matched"] for entry in self.log if entry["event"] == "match"]

    def state(self, pane):
        return next(each["state"] for each in self.engine.status() if each["pane"] == pane.id)

    def _ask_tmux(self, effect):
        pane = self.panes[effect.pane]
        capture = pane.capture()
        if isinstance(effect, effects.TakeCapture):
            self.captures += 1
            self.feed(
                events.Captured(pane.id, pane.facts, capture, "\n".join(pane.rows) if effect.with_buffer else None)
            )
            return
        crash, self.crash_at_send = self.crash_at_send, None
        facts = pane.facts
        is_paused = facts.paused and not effect.is_persons
        is_same = effect.cursor in (None, capture.cursor) and facts.program == effect.facts.program
        is_clear = is_same and not (facts.in_mode or is_paused or facts.synchronized or facts.hides_input)
        if is_clear and crash != "before" and not effect.keys:
            pane.change(last_send=effect.token)
        elif is_clear and crash != "before":
            text = "".join(key[1:] if key[0] == LITERAL else key.replace("Enter", "\r") for key in effect.keys)
            pane.change(last_send=effect.token)
            pane.typed.append(text)
            pane.typed_at.append(self.steady)
            self.later(0.001, lambda: pane.press(text))
        if crash:
            self.restart()
        else:
            self.feed(events.Sent(pane.id, "sent" if is_clear else "refused"))
