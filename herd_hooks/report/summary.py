"""Read the log once, oldest first, and give each entry to the story of its agent."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from herd_hooks.report.period import Period, iso, text_of
from herd_hooks.report.story import Story
from herd_hooks.system.log.reader import Entry
from herd_hooks.system.log.servers import server_of

_TMUX_HAS_ENDED = "tmux has ended"
_STOPS = ("stopped", "upgraded", "lost its folder", "lost its supervisor", _TMUX_HAS_ENDED)
_ALL_ARE_READ_WITHIN = 10  # of a daemon's start
_MOST_NEEDED = 10
_LAST_EPOCH = 1e11


def summarise(
    entries: Iterable[Entry], since: float | None = None, until: float | None = None, now: float | None = None
) -> dict[str, Any]:
    """The report. Give `now` if a daemon runs; else nothing is known of the time after the last entry."""
    walk = _Walk(Period(-math.inf if since is None else since))
    for entry in entries:
        if (moment := _epoch(entry)) is None or entry.get("event") == "expired":  # which a command may log
            continue
        if until is not None and moment > until:
            now = None if _is_fresh_start(entry) else until
            break
        walk.take(entry, moment)
    return walk.finish(now if now is None or until is None else min(now, until))


def _epoch(entry: Entry) -> float | None:
    try:
        moment = datetime.fromisoformat(entry["time"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return moment if 0 < moment < _LAST_EPOCH else None


def _is_fresh_start(entry: Entry) -> bool:
    """Unlike a supervisor's restart, which follows at once, it says nothing of when the last daemon died."""
    return entry.get("event") == "daemon" and entry.get("reason") == "started"


class _Walk:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._first: float | None = None
        self._server: str | None = None
        self._stories: list[Story] = []
        self._panes: dict[str, Story] = {}  # of this tmux server: what each holds now
        self._last_agents: dict[str, Story] = {}
        self._asked: dict[str, Story] = {}
        self._queued: dict[str, tuple[Story, dict[str, Any]]] = {}
        self._unread: set[str] = set()  # panes that the newest daemon has not yet logged
        self._started = self._stopped = -math.inf
        self._unwatched: list[dict[str, Any]] = []
        self._stop_reason = ""

    def take(self, entry: Entry, moment: float) -> None:
        self._first = moment if self._first is None else self._first
        if _is_fresh_start(entry):
            self._stop("the daemon was killed")
        if (server := entry.get("server")) != self._server and isinstance(server, str):
            self._change_server(server)
        if self._unread and moment > self._started + _ALL_ARE_READ_WITHIN:
            self._end_unread()
        self._period.advance(moment)
        if entry.get("event") == "daemon":
            self._take_daemon(text_of(entry, "reason"))
        elif "message" in entry and text_of(entry, "message") in self._queued:
            self._settle_message(entry)
        elif pane := text_of(entry, "pane"):
            self._take_pane(pane, entry)

    def _change_server(self, identity: str) -> None:
        """After entries that name no server, it is the same one if it is older than they are."""
        named = server_of(identity)
        if self._server or (named and named.began > self._period.now):
            self._end_server()
        self._server = identity
        for story in (*self._panes.values(), *self._last_agents.values()):
            story.server = identity

    def _end_server(self) -> None:
        for story in self._panes.values():
            story.end("tmux-ended")
        self._panes, self._last_agents, self._unread = {}, {}, set()

    def _take_daemon(self, reason: str) -> None:
        if reason in _STOPS:
            self._stop(reason if reason == _TMUX_HAS_ENDED else f"the daemon {reason}")
            if reason == _TMUX_HAS_ENDED:
                self._end_server()
        elif reason == "started" or reason.startswith("restarted"):
            self._stop("the daemon crashed")
            self._note_unwatched()
            self._period.is_watched, self._started, self._unread = True, self._period.now, set(self._panes)

    def _stop(self, reason: str) -> None:
        if self._period.is_watched:
            for story in self._panes.values():
                story.lose_sight()
            self._period.is_watched, self._stopped, self._stop_reason = False, self._period.now, reason

    def _note_unwatched(self) -> None:
        if self._period.has_begun and self._stopped > -math.inf:
            self._unwatched.append(self._period.span(self._stopped, self._period.now) | {"reason": self._stop_reason})

    def _end_unread(self) -> None:
        """A new daemon logs every agent's state at once, so one that it does not has gone meanwhile."""
        for story in filter(None, map(self._panes.get, self._unread)):
            story.end("gone")
        self._unread = set()

    def _take_pane(self, pane: str, entry: Entry) -> None:
        event, question = entry.get("event"), text_of(entry, "question")
        if event == "closed":
            self._last_agents.pop(pane, None)
            if closed := self._panes.pop(pane, None):
                closed.end("closed")
            return
        if event == "answered" and (asker := self._asked.pop(question, None)):
            if not asker.questions.is_open(question):
                return  # it ended with its agent
            story = asker
        elif entry.get("about") == "death" and pane in self._last_agents:
            story = self._last_agents[pane]
        else:
            story = self._story_for(pane, entry)
        if event == "state":
            self._unread.discard(pane)
        elif event == "asked":
            self._asked[question] = story
        elif event == "queued":
            message = {"id": text_of(entry, "message"), "text": text_of(entry, "text")}
            self._queued[message["id"]] = (story, message | {"queued": iso(self._period.now)})
        story.take(entry)

    def _story_for(self, pane: str, entry: Entry) -> Story:
        story, agent = self._panes.get(pane), text_of(entry, "agent") or None
        if story and pane in self._unread and self._is_another_pane(story, entry):
            story.end("gone")
            self._last_agents.pop(pane, None)
            story = None
        if story and "agent" in entry and story.is_identified and story.agent != agent:
            story.end("exited")
            story = last if (last := self._last_agents.get(pane)) and last.agent == agent else None
        if story is None:
            self._stories.append(story := Story(self._period, pane, self._server, agent))
        if "agent" in entry:
            story.agent, story.is_identified = agent, True
        if story.agent:
            self._last_agents[pane] = story
        self._panes[pane] = story
        return story

    def _is_another_pane(self, story: Story, entry: Entry) -> bool:
        """Where entries name no server, only its session tells a pane from one that had its id before a restart."""
        return self._server is None and text_of(entry, "session") not in ("", story.place["session"])

    def _settle_message(self, entry: Entry) -> None:
        event, key = entry.get("event"), text_of(entry, "message")
        if event == "sent" and entry.get("ok"):
            outcome = "sent"
        elif event == "cancelled" or entry.get("about") == "dropped":
            outcome = "removed" if event == "cancelled" else "dropped"
        else:
            return
        story, message = self._queued.pop(key)
        if self._period.has_begun:
            story.messages.append(message | {"outcome": outcome, "time": iso(self._period.now)})

    def finish(self, now: float | None) -> dict[str, Any]:
        period = self._period
        if now is not None:
            if now > self._started + _ALL_ARE_READ_WITHIN:
                self._end_unread()
            period.advance(now)
        if not period.is_watched and period.now > self._stopped:
            self._note_unwatched()
        for story, message in self._queued.values() if period.has_begun else ():
            if self._panes.get(story.pane) is story:
                story.messages.append(message | {"outcome": "waiting", "time": None})
            elif datetime.fromisoformat(message["queued"]).timestamp() >= period.since:
                story.messages.append(message | {"outcome": "dropped", "time": None})
        panes = list(filter(None, (story.tell() for story in self._stories)))
        has_entries = self._first is not None and period.has_begun
        return {
            "since": iso(max(period.since, self._first or 0)) if has_entries else None,
            "until": iso(period.now) if has_entries else None,
            "is_watched": now is not None and period.is_watched,
            "unwatched": self._unwatched,
            "panes": panes,
            "needed_you": most_needed(panes),
        }


def most_needed(panes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    commands: dict[str, dict[str, Any]] = {}
    for question in (each for pane in panes for each in pane["left_to_you"]):
        if question["kind"] == "permission":
            row = commands.setdefault(question["subject"], {"subject": question["subject"], "count": 0, "waited": 0})
            row["count"], row["waited"] = row["count"] + 1, round(row["waited"] + question["waited"], 3)
    return sorted(commands.values(), key=lambda row: (-row["count"], -row["waited"]))[:_MOST_NEEDED]
