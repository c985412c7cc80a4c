"""Keep the phones in step with the inbox, and pass each press through the inbox's door.

The pushes follow from the open questions and the ledger, so an outage or a restart only delays them. A button carries
a random token that is good once, for one answer to one question: anything else on the reply topic is ignored.
"""

import asyncio
import contextlib
import secrets
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.phone.ledger import Ledger, Push
from herd_hooks.daemon.phone.wording import late_push, notice_push, question_push
from herd_hooks.daemon.tickets import Tickets
from herd_hooks.engine.core import Engine
from herd_hooks.engine.events import Event, Reply, Tick
from herd_hooks.log import events as logged
from herd_hooks.notify.ntfy import Ntfy, NtfyError
from herd_hooks.rules.settings import NtfySettings
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError
from herd_hooks.system.tmux.people import list_clients

Message = dict[str, Any]

AWAY_AFTER = 60
_FIRST_RETRY, _LONGEST_RETRY = 1, 20
_AFTER_REFUSAL = 10  # a 429 comes without Retry-After, and the server's allowance grows by one each 5 s
_MOST_NOTICES = 100


class PhoneLink:
    def __init__(
        self,
        engine: Engine,
        feed: Callable[[Event], object],
        tickets: Tickets,
        batches: Batches,
        journal: Journal,
        changes: Changes,
        folder: Path,
        settings: NtfySettings,
    ) -> None:
        self._engine, self._feed, self._tickets, self._batches = engine, feed, tickets, batches
        self._journal, self._changes, self._settings = journal, changes, settings
        self._ntfy, self._path = Ntfy(settings), folder / "phone.json"
        self._ledger = Ledger.load(self._path, self._ntfy.topic_url)
        self._notices: deque[Message] = deque()
        self._changed = asyncio.Event()

    async def run(self) -> None:
        self._journal.listeners.add(self._take_entry)
        try:
            with self._changes.gathered.calling(self._changed.set):
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._push())
                    if self._settings.answers:
                        tasks.create_task(self._listen(tasks))
        finally:
            self._journal.listeners.discard(self._take_entry)

    def _take_entry(self, entry: Message) -> None:
        if entry["event"] != "notify":
            return
        about, push = entry.get("about"), self._ledger.pushes.get(entry.get("question", ""))
        if about == "reminder" and push and not push.is_closed:
            push.is_due, push.note = True, "Still waiting."
        elif about not in ("question", "reminder"):  # a question has a push of its own
            self._tell(notice_push(entry))
        self._changed.set()

    def _tell(self, message: Message) -> None:
        if len(self._notices) >= _MOST_NOTICES:
            del self._notices[1]  # the first may be on its way
            self._journal.log_once(logged.Warning("notices pile up for ntfy, so the oldest are left to the log"))
        self._notices.append(message)
        self._changed.set()

    async def _push(self) -> None:
        pause = 0.0
        while True:
            self._changed.clear()
            try:
                next_due, pause = await self._catch_up(), 0
            except NtfyError as error:
                await asyncio.sleep(pause := self._pause_after(error, pause))
                continue
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), next_due)

    def _pause_after(self, error: NtfyError, last: float) -> float:
        self._journal.log_once(logged.Error(f"notify.ntfy: {error}"))
        return min(max(2 * last, _AFTER_REFUSAL if error.status else _FIRST_RETRY), _LONGEST_RETRY)

    async def _catch_up(self) -> float | None:
        """Send all that is due. Returns the seconds until a question that is held back falls due."""
        self._feed(Tick())
        pushes, waits = self._ledger.pushes, []
        for question in self._engine.questions():
            if question["id"] not in pushes and (left := await self._left_to_the_desk(question)) > 0:
                waits.append(left)
            elif question["id"] in self._engine.open_question_ids():
                await self._push_question(question, pushes.setdefault(question["id"], Push()))
        for id_, push in list(pushes.items()):
            if not push.is_closed and id_ not in self._engine.open_question_ids():
                push.spend()
                push.is_closed = push.is_due = True
            if push.is_closed and push.is_due:
                await self._ntfy.withdraw(id_)
                push.is_due = False
                self._save()
        while self._notices:
            await self._publish(self._notices[0])
            self._notices.popleft()
        return min(waits, default=None)

    async def _left_to_the_desk(self, question: Message) -> float:
        """Someone at a client has a minute to answer there."""
        try:
            clients = await list_clients(self._batches)
        except TmuxError:
            return 0
        idle = time.time() - max((client.activity for client in clients), default=0)
        return float(AWAY_AFTER - max(idle, question["waited"]))

    async def _push_question(self, question: Message, push: Push) -> None:
        if not push.is_due:
            return
        message, offered = question_push(question, push.note)
        offered = offered if self._settings.answers else {}
        if dict(push.buttons.values()) != offered:
            push.spend()
            push.buttons = {secrets.token_urlsafe(24): each for each in offered.items()}
        push.title, note = message["title"], push.note
        self._save()
        actions = [
            {"action": "http", "label": label, "url": self._ntfy.reply_url, "body": token}
            for token, (label, _) in push.buttons.items()
        ]
        if self._settings.page:
            message["click"] = f"{self._settings.page}#question={question['id']}"
        await self._publish(message | {"sequence_id": question["id"], "actions": actions})
        push.is_due = push.note != note  # a press may have failed meanwhile
        self._save()

    async def _publish(self, message: Message) -> None:
        try:
            await self._ntfy.publish(message)
        except NtfyError as error:
            if not error.is_about_the_message:
                raise
            self._journal.log(logged.Error(f"notify.ntfy: a push was refused with HTTP {error.status}, and dropped"))

    async def _listen(self, tasks: asyncio.TaskGroup) -> None:
        pause = 0.0
        while True:
            try:
                async for event in self._ntfy.replies(self._ledger.since):
                    pause = 0
                    if event.get("event") == "message" and str(event.get("id")).isalnum():
                        self._ledger.since = str(event["id"])
                        self._take_press(tasks, str(event["id"]), str(event.get("message")))
            except NtfyError as error:
                pause = self._pause_after(error, pause)
            await asyncio.sleep(max(pause, _FIRST_RETRY))

    def _take_press(self, tasks: asyncio.TaskGroup, press: str, token: str) -> None:
        """A token that is not known may be another host's."""
        if (found := self._ledger.find(token)) is None or press in found[1].presses:
            return
        question, push = found
        button, is_first_late = push.buttons.get(token), len(push.presses) < 4
        push.presses += [press] * bool(button or is_first_late)
        if button:
            push.spend()
            tasks.create_task(self._answer(question, push, Reply(**button[1])))
        elif is_first_late:
            self._tell(late_push(push.title))
        self._save()

    async def _answer(self, question: str, push: Push, reply: Reply) -> None:
        if not (error := (await self._tickets.answer(question, "ntfy", reply)).error):
            return
        if question in self._engine.open_question_ids():
            push.is_due, push.note = True, f"Your press at {time.strftime('%H:%M:%S')} did not work: {error}."
            self._changed.set()
        else:
            self._tell(late_push(push.title, error))

    def _save(self) -> None:
        try:
            self._ledger.save(self._path)
        except OSError as error:
            self._journal.log_once(logged.Warning(f"cannot save the pushes ({error.strerror}); a restart repeats them"))
