"""Drive the dashboard with Textual's pilot, and read what it draws."""

import asyncio
import json
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events

from herd_hooks.client.control import SOCKET_NAME, runtime_dir
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.ui.app import Dashboard
from herd_hooks.ui.fields import Choice, Entry, Row
from herd_hooks.ui.link import Link


def pane(pane_id, window="work", **more):
    quiet = dict.fromkeys(("question", "last_action", "unwatched", "paused", "needs_person"))
    about = {"pane": pane_id, "session": "main", "window": window, "command": "node", "agent": "claude"}
    about |= {"index": f"{pane_id[1:]}.0", "folder": "", "branch": None, "last_message": None}
    return quiet | about | {"mode": "auto", "state": "working", "reason": "it spins", "pending": []} | more


def question(asker, subject, **more):
    about = {"id": f"q-{subject[:9]}", "kind": "permission", "text": "Run it?", "subject": subject, "waited": 75}
    options = {"options": ["Yes", "Always", "No"], "yes": "Yes", "no": "No", "takes_text": False}
    judged = {"verdict": "ask", "reason": "it is not listed", "needs_force": False, "truncated": False}
    return asker | about | options | judged | more


def entry(reason, event="log", **more):
    return {"time": "2026-03-01T12:00:00.000+00:00", "event": event, "pane": "%0", "reason": reason, **more}


class ScriptedDaemon:
    """Speaks the control protocol, and says what a test tells it to."""

    def __init__(self, socket):
        self.folder = Path(runtime_dir(socket))
        self.folder.mkdir()
        self.status = {"panes": [pane("%0")], "summary": "", "problems": []}
        self.replies, self.asked, self.subscribers = {}, [], {}
        self._serving = set()

    async def start(self):
        self._server = await asyncio.start_unix_server(self._serve, self.folder / SOCKET_NAME)

    async def stop(self):
        self._server.close()
        (self.folder / SOCKET_NAME).unlink(missing_ok=True)
        while self._serving:
            for writer in self._serving:
                writer.transport.abort()
            await asyncio.sleep(0)

    def push(self, request, message):
        for writer, asked in self.subscribers.items():
            if asked == request:
                writer.write(json.dumps(message).encode() + b"\n")

    def show(self, *panes, **more):
        self.status |= {"panes": panes, **more}
        self.push("watch", {"status": self.status})

    def log(self, *entries):
        for each in entries:
            self.push("watch", {"log": each})

    async def _serve(self, reader, writer):
        self._serving.add(writer)
        try:
            self.asked.append(asked := json.loads(await reader.readline()))
            request = asked["request"]
            reply = {"status": self.status} if request == "watch" else self.replies.get(request, {})
            writer.write(json.dumps(reply).encode() + b"\n")
            if request in ("watch", "record", "screen"):
                self.subscribers[writer] = request
                await reader.read()
        except (OSError, ValueError):
            pass
        finally:
            self._serving.remove(writer)
            self.subscribers.pop(writer, None)
            writer.close()


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def view(self):
        return "\n".join(self.rows)

    async def until(self, condition):
        deadline = time.monotonic() + 30
        while not (value := condition()):
            assert time.monotonic() < deadline and not self.app._exception, self.view
            await asyncio.sleep(0.05)
        return value

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.view for text in texts))

    async def sees_no(self, *texts):
        await self.until(lambda: not any(text in self.view for text in texts))

    async def settle(self):
        """Wait until no message is on its way. The pilot goes by the CPU's use, which misleads on a busy machine."""
        while not (self.app._exit or self.app._exception):
            screen = self.app.screen
            await self.pilot.pause(0)
            nodes = (self.app, *screen.walk_children(with_self=True))
            if screen is self.app.screen and not any(node.message_queue_size for node in nodes):
                return

    async def press(self, *keys, sees=()):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        await self.sees(*([sees] if isinstance(sees, str) else sees))

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    def control(self, label, kind, index=-1):
        return [row for row in self.app.screen.query(Row) if row.label == label][index].query_one(kind)

    async def fill(self, label, text, index=-1):
        self.control(label, Entry, index).value = text
        await self.settle()

    async def choose(self, label, value, index=-1):
        self.control(label, Choice, index).value = value
        await self.settle()


@asynccontextmanager
async def dashboard(socket, *keys, sees=(), size=(80, 24), own_pane=None, **options):
    app = Dashboard(Link(Tmux(str(socket)), own_pane), **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        person = Person(pilot)
        await person.until(lambda: app.link.is_up is not None)
        await person.settle()
        await person.sees("Panes (")
        await person.press(*keys, sees=sees)
        yield person
