"""The one path into each channel's outbox, for a rule's notification, the daemon's own and a linked host's."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from herd_hooks.engine.notice import Notice
from herd_hooks.log import events as logged
from herd_hooks.notify.channel import QuestionChannel
from herd_hooks.notify.channels import open_channel, wanted_channels
from herd_hooks.notify.inbox import Inbox
from herd_hooks.notify.outbox import Commits, Outbox
from herd_hooks.notify.sender import Backoff, Sender
from herd_hooks.notify.wording import notification_message
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.machine import clock
from herd_hooks.system.machine.restarting import keep_running
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.system.tmux.batch import Batches

if TYPE_CHECKING:
    from herd_hooks.notify.pushes import Pushes

_SAME_PROBLEM_EVERY = 6 * 3600
_DRAINS_WITHIN = 1.5


class Log(Protocol):
    """The daemon's journal."""

    def log(self, event: logged.Event) -> None: ...

    def log_once(self, event: logged.Event) -> bool: ...

    def fault(self, pane: str | None, error: BaseException) -> None: ...


@dataclass(slots=True)
class _Running:
    setting: object
    sender: Sender
    listening: Backoff
    pushes: "Pushes | None" = None
    tasks: list[asyncio.Task[None]] = field(default_factory=list)

    def stop(self) -> None:
        for task in self.tasks:
            task.cancel()
        self.sender.channel.close()


class Notifier:
    """`on_change` is called when `problems` has changed."""

    def __init__(self, commits: Commits, batches: Batches, log: Log, on_change: Callable[[], object]) -> None:
        self._batches, self._log, self._on_change = batches, log, on_change
        self._outbox = Outbox(commits)
        self._running: dict[str, _Running] = {}
        self._open_inbox: Callable[[], Inbox] | None = None
        self._warned_at: dict[str, float] = {}

    @property
    def is_busy(self) -> bool:
        return any(each.sender.is_busy for each in self._running.values())

    def follow_settings(self, settings: NotifySettings) -> None:
        """Start the channels that are on, and stop the others. One whose setting has not changed goes on as it is."""
        wanted = wanted_channels(settings)
        for name in [name for name, each in self._running.items() if each.setting != wanted.get(name)]:
            self._running.pop(name).stop()
            self._on_change()
        for name, setting in wanted.items():
            if name not in self._running:
                self._start(name, setting)

    def follow_inbox(self, open_inbox: Callable[[], Inbox]) -> None:
        """Begin to push questions and take answers. Call it once the questions of the last daemon are known again."""
        self._open_inbox = open_inbox
        self._outbox.forget_unused()
        for running in self._running.values():
            self._start_questions(running)

    def questions_changed(self) -> None:
        for running in self._running.values():
            if running.pushes:
                running.pushes.wake()

    def notify(self, notice: Notice, *, only: Collection[str] | None = None, but: str | None = None) -> None:
        """Hand a notification to every channel, or to `only` those with these keys in the settings."""
        for name, running in self._running.items():
            if name == but or (only is not None and name.partition("[")[0] not in only):
                continue
            channel = running.sender.channel
            if not (notice.question and isinstance(channel, QuestionChannel)):
                running.sender.add(notification_message(channel, notice))
            elif notice.about == "reminder" and running.pushes:  # else the question's own push says it
                running.pushes.send_again(notice.question, "Still waiting.", is_reminder=True)

    def warn(self, text: str, *, but: str | None = None) -> None:
        """Notify the person of a trouble of the daemon's own, and log that, as for a rule's notification."""
        self._log.log(logged.Notify(text, text=text, about="warning"))
        self.notify(Notice(None, None, None, None, text, quotes_pane=False), but=but)

    def problems(self) -> list[str]:
        """One line, with the fix, for each thing that is wrong with a channel now."""
        found = (
            f"notify.{name}: {backoff.problem}"
            for name, each in self._running.items()
            for backoff in (each.sender.backoff, each.sender.shortage, each.listening)
            if backoff.problem
        )
        return list(dict.fromkeys(found))

    async def close(self) -> None:
        """Give what is going out a moment. The rest waits in the store for the next daemon."""
        await await_for(lambda: not self.is_busy, _DRAINS_WITHIN)
        tasks = [task for each in self._running.values() for task in each.tasks]
        for running in self._running.values():
            running.stop()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, name: str, setting: object) -> None:
        channel = open_channel(name, setting, self._batches)
        on_problem = partial(self._report, name)
        box = self._outbox.box(_box_name(name, channel.digest))
        sender = Sender(
            channel, box, on_problem, lambda loss: self._log.log_once(logged.Warning(f"notify.{name}: {loss}"))
        )
        self._running[name] = running = _Running(setting, sender, Backoff(on_problem))
        running.tasks.append(self._spawn(sender.run))
        self._start_questions(running)

    def _start_questions(self, running: _Running) -> None:
        if self._open_inbox and isinstance(channel := running.sender.channel, QuestionChannel):
            from herd_hooks.notify.pushes import Pushes
            from herd_hooks.notify.replies import Listener

            inbox = self._open_inbox()
            running.pushes = Pushes(channel, running.sender, inbox)
            listener = Listener(channel, running.sender, running.pushes, inbox, running.listening)
            running.tasks += [self._spawn(listener.run), self._spawn(running.pushes.run)]

    def _spawn(self, run: Callable[[], Coroutine[Any, Any, None]]) -> asyncio.Task[None]:
        return asyncio.create_task(keep_running(run, partial(self._log.fault, None)))

    def _report(self, name: str, problem: str | None, is_lasting: bool) -> None:
        """Log a channel's problem, and notify the person of one that lasts through the other channels."""
        self._on_change()
        if problem is None:
            return
        text, now = f"notify.{name}: {problem}", clock.steady()
        self._log.log_once(logged.Error(text))
        self._warned_at = {each: at for each, at in self._warned_at.items() if at > now - _SAME_PROBLEM_EVERY}
        if is_lasting and text not in self._warned_at:
            self._warned_at[text] = now
            self.warn(text, but=name)


def _box_name(name: str, digest: str) -> str:
    """Apprise's URLs may change places in their list, so the digest alone tells them apart."""
    return f"{name.partition('[')[0]} {digest}"
