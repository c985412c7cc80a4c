"""Notify the person here of what happens on other hosts, without repeating those hosts' own notifications."""

import asyncio
from typing import Any

from herd_hooks.daemon.hosts.feed import desktop_channel
from herd_hooks.daemon.hosts.link import Link
from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.notice import Notice
from herd_hooks.log import events as logged
from herd_hooks.notify.notifier import Notifier
from herd_hooks.system.machine import clock
from herd_hooks.text.printable import printable, shorten

_NOTIFY_ABSENCE_AFTER = 60
_MOST_PER_MINUTE = 30


class RemoteNotifications:
    def __init__(self, journal: Journal, notifier: Notifier) -> None:
        self._journal, self._notifier = journal, notifier
        self._reasons: dict[Link, str | None] = {}
        self._away: dict[Link, set[str]] = {}  # each with the questions that it had
        self._unnotified: dict[Link, asyncio.TimerHandle] = {}
        self._notified_at: dict[Link, list[float]] = {}

    def pass_on(self, link: Link, entry: dict[str, Any]) -> None:
        """The host has used its own channels, and says in `tell` which of ours are left to us."""
        now = clock.steady()
        recent = self._notified_at[link] = [at for at in self._notified_at.get(link, ()) if at > now - 60]
        if len(recent) >= _MOST_PER_MINUTE:
            self._journal.log_once(logged.Warning(f"{link.name} sends many notices, so some are left to its log"))
            return
        recent.append(now)
        keys = ("session", "window", "rule", "index", "agent", "folder", "branch", "about", "question")
        who = {key: shorten(printable(str(entry[key])), 200) if entry.get(key) else None for key in keys}
        pane, text = f"{link.name}/{entry['pane'] or ''}", shorten(str(entry.get("text")), 2000)
        notice = Notice(pane, text=text, quotes_pane=True, **who)
        left = entry["tell"] if isinstance(entry.get("tell"), list) else []
        self._notifier.notify(
            notice, only=["tmux", *("desktop" if each == desktop_channel() else each for each in left)]
        )

    def follow_reach(self, link: Link) -> None:
        """Logs each loss and return, and a failure's reason once. A loss is notified only if it lasts."""
        was_reachable, reason = self._reasons.get(link, "") is None, link.reason
        if self._reasons.get(link, "") == reason:
            return
        self._reasons[link] = reason
        if reason is None:
            self._journal.log(logged.Daemon(f"linked to {link.name}"))
            self._welcome_back(link)
        elif was_reachable:
            self._journal.log(logged.Warning(f"lost the link to {link.name}: {reason}"))
            self._away[link] = set(link.mirror.questions)
            self._unnotified[link] = asyncio.get_running_loop().call_later(
                _NOTIFY_ABSENCE_AFTER, self._notify_of_absences
            )
        else:
            self._journal.log_once(logged.Warning(f"cannot reach {link.name}: {reason}"))

    def forget(self, link: Link) -> None:
        if timer := self._unnotified.pop(link, None):
            timer.cancel()
        for each in (self._reasons, self._away, self._notified_at):
            each.pop(link, None)

    def _welcome_back(self, link: Link) -> None:
        if timer := self._unnotified.pop(link, None):
            timer.cancel()
        if link in self._away and (new := len(link.mirror.questions.keys() - self._away.pop(link))):
            text = f"{link.name} is back, with {new} new question{'s' if new > 1 else ''}"
            self._notifier.notify(Notice(None, None, None, None, text), only=["tmux", "desktop"])

    def _notify_of_absences(self) -> None:
        """In one notice, since a network that fails takes all hosts along."""
        unnotified, self._unnotified = self._unnotified, {}
        for timer in unnotified.values():
            timer.cancel()
        names = ", ".join(link.name for link in unnotified)
        self._notifier.warn(f"cannot reach {names}, so questions there are not in this inbox; see `herd-hooks hosts`")
