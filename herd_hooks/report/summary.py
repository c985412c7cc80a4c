"""Make the report: go through the records once, oldest first, and give each to the story of its agent."""

import math
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from herd_hooks.log import events as logged
from herd_hooks.log.entries import iso
from herd_hooks.log.servers import server_of
from herd_hooks.report.period import Period
from herd_hooks.report.story import Story

_WHY_UNWATCHED: dict[logged.DaemonChange | None, str] = {
    "stopped": "the daemon stopped",
    "upgraded": "the daemon upgraded",
    "lost-its-folder": "the daemon lost its folder",
    "lost-its-supervisor": "the daemon lost its supervisor",
    "tmux-has-ended": "tmux has ended",
}
_ALL_ARE_READ_WITHIN = 10  # of a daemon's start
_MOST_NEEDED = 10


def summarise(
    records: Iterable[logged.Record],
    since: float | None = None,
    until: float | None = None,
    now: float | None = None,
    kept: Container[str] = (),
) -> dict[str, Any]:
    """Make the report. Give `now` if a daemon runs; else nothing is known of the time after the last event.

    `kept` has the tasks that the store has not dropped. The log alone cannot tell that one has outlived its agent.
    """
    walk = _Walk(Period(-math.inf if since is None else since), kept)
    for record in records:
        if isinstance(record.event, logged.Cleared):
            walk.cleared = record.time
        if isinstance(record.event, logged.Expired | logged.Cleared):  # a command logs these, with or without a daemon
            continue
        if until is not None and record.time > until:
            now = None if _is_fresh_start(record.event) else until
            break
        walk.take(record)
    return walk.finish(now if now is None or until is None else min(now, until))


def _is_fresh_start(event: logged.Event) -> bool:
    """Unlike a supervisor's restart, which follows at once, it says nothing of when the last daemon died."""
    return isinstance(event, logged.Daemon) and event.change == "started"


class _Waiting(NamedTuple):
    """A task in a queue."""

    story: Story
    task: logged.Queued
    since: float

    def as_row(self, outcome: str, time: str | None) -> dict[str, Any]:
        task = self.task
        return {"id": task.message, "text": task.text, "queued": iso(self.since), "outcome": outcome, "time": time}


class _Walk:
    def __init__(self, period: Period, kept: Container[str]) -> None:
        self.cleared: float | None = None
        self._period, self._kept = period, kept
        self._first: float | None = None
        self._server: str | None = None
        self._stories: list[Story] = []
        self._panes: dict[str, Story] = {}  # of this tmux server: what each holds now
        self._last_agents: dict[str, Story] = {}
        self._asked: dict[str, Story] = {}
        self._queued: dict[str, _Waiting] = {}
        self._unread: set[str] = set()  # panes that the newest daemon has not yet logged
        self._started = self._stopped = -math.inf
        self._unwatched: list[dict[str, Any]] = []
        self._stop_reason = ""

    def take(self, record: logged.Record) -> None:
        event, moment = record.event, record.time
        self._first = moment if self._first is None else self._first
        if _is_fresh_start(event):
            self._stop("the daemon was killed")
        if record.server and record.server != self._server:
            self._change_server(record.server)
        if self._unread and moment > self._started + _ALL_ARE_READ_WITHIN:
            self._end_unread()
        self._period.advance(moment)
        if isinstance(event, logged.Daemon):
            self._take_daemon(event.change)
        elif isinstance(event, logged.Sent | logged.Cancelled | logged.Notify | logged.TaskEnded) and (
            event.message in self._queued
        ):
            self._settle_task(event, event.message)
        elif record.place:
            self._take_pane(event, record.place)

    def _change_server(self, identity: str) -> None:
        """After events that name no server, it is the same one if it is older than they are."""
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

    def _take_daemon(self, change: logged.DaemonChange | None) -> None:
        if change in _WHY_UNWATCHED:
            self._stop(_WHY_UNWATCHED[change])
            if change == "tmux-has-ended":
                self._end_server()
        elif change:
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

    def _take_pane(self, event: logged.Event, place: logged.Place) -> None:
        pane = place.pane
        if isinstance(event, logged.Closed):
            self._last_agents.pop(pane, None)
            if closed := self._panes.pop(pane, None):
                closed.end("closed")
            return
        if isinstance(event, logged.Answered) and event.question in self._asked:
            story = self._asked.pop(event.question)
        elif isinstance(event, logged.Notify) and event.about == "death" and pane in self._last_agents:
            story = self._last_agents[pane]
        else:
            story = self._story_for(place)
        match event:
            case logged.State():
                self._unread.discard(pane)
            case logged.Asked():
                self._asked[event.question] = story
            case logged.Queued():
                self._queued[event.message] = _Waiting(story, event, self._period.now)
        story.take(event, place)

    def _story_for(self, place: logged.Place) -> Story:
        pane, agent = place.pane, place.agent or None
        story = self._panes.get(pane)
        if story and pane in self._unread and self._is_another_pane(story, place):
            story.end("gone")
            self._last_agents.pop(pane, None)
            story = None
        if story and place.is_described and story.is_identified and story.agent != agent:
            story.end("exited")
            story = last if (last := self._last_agents.get(pane)) and last.agent == agent else None
        if story is None:
            self._stories.append(story := Story(self._period, pane, self._server, agent))
        if place.is_described:
            story.agent, story.is_identified = agent, True
        if story.agent:
            self._last_agents[pane] = story
        self._panes[pane] = story
        return story

    def _is_another_pane(self, story: Story, place: logged.Place) -> bool:
        """Where events name no server, only its session tells a pane from one that had its id before a restart."""
        return self._server is None and bool(place.session) and place.session != story.place["session"]

    def _settle_task(self, event: logged.Event, task: str) -> None:
        match event:
            case logged.Sent(ok=True) | logged.TaskEnded():
                outcome = "sent"
            case logged.Cancelled():
                outcome = "returned" if event.is_returned else "removed"
            case logged.Notify(about="dropped"):
                outcome = "dropped"
            case _:
                return
        waiting = self._queued.pop(task)
        if self._period.has_begun:
            waiting.story.tasks.append(waiting.as_row(outcome, iso(self._period.now)))

    def finish(self, now: float | None) -> dict[str, Any]:
        period = self._period
        if now is not None:
            if now > self._started + _ALL_ARE_READ_WITHIN:
                self._end_unread()
            period.advance(now)
        if not period.is_watched and period.now > self._stopped:
            self._note_unwatched()
        if now is None:
            for story in self._panes.values():
                story.leave_answer_unconfirmed()
        for waiting in self._queued.values():
            is_waiting = waiting.task.message in self._kept or self._panes.get(waiting.story.pane) is waiting.story
            if period.has_begun and (is_waiting or waiting.since >= period.since):
                waiting.story.tasks.append(waiting.as_row("waiting" if is_waiting else "dropped", None))
        panes = list(filter(None, (story.as_row() for story in self._stories)))
        has_events = self._first is not None and period.has_begun
        return {
            "since": iso(max(period.since, self._first or 0)) if has_events else None,
            "until": iso(period.now) if has_events else None,
            "is_watched": now is not None and period.is_watched,
            "unwatched": self._unwatched,
            "cleared": iso(self.cleared) if self.cleared and self.cleared >= period.since else None,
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
