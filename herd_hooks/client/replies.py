"""The reply to each request in `requests.py`. One that comes from another host is validated against its type here.

This module brings in pydantic, so a command imports it only for annotations.
"""

import re
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator
from typing_extensions import TypedDict

from herd_hooks.engine.status_types import Explanation as Explanation
from herd_hooks.engine.status_types import (
    Line,
    LostAgent,
    OnHost,
    PaneId,
    QuestionStatus,
    QueuedTask,
    ServerStatus,
    TimedChange,
    Words,
    from_any_release,
)
from herd_hooks.engine.status_types import PaneStatus as PaneStatus

_LINK = re.compile(r"\x1b\]8;[^\x1b\x07]*(?:\x1b\\|\x07)")
_NOT_OF_A_SCREEN = re.compile(r"\x1b(?!\[[0-9;:]{0,80}m)|[\x00-\x08\x0b-\x0d\x10-\x1a\x1c-\x1f\x7f-\x9f]")


@from_any_release
class Done(OnHost):
    """A reply with nothing to say, and the base of the others that can cross a link."""


class Daemon(TypedDict):
    pid: int
    version: str
    server: str
    build: str | None
    log: str


@from_any_release
class LostAgents(Done):
    agents: list[LostAgent]


class Claimed(TypedDict):
    launch: str  # as JSON, which can spell bytes that are not UTF-8


class HostStatus(TypedDict):
    name: str
    reachable: bool
    reason: str | None
    version: str | None
    last_heard: str | None
    panes: int
    questions: int
    modes: list[str]
    unsettled: list[str]


class Status(ServerStatus):
    daemon: Daemon
    hosts: NotRequired[list[HostStatus]]


class Hosts(TypedDict):
    hosts: list[HostStatus]


class Inbox(TypedDict):
    questions: list[QuestionStatus]
    hosts: NotRequired[list[HostStatus]]


class Queue(Done):
    queue: list[QueuedTask]
    hosts: NotRequired[list[HostStatus]]


class Removed(Done):
    removed: list[QueuedTask]


class Tasks(Done):
    tasks: list[dict[str, Any]]


class TasksWaited(Done):
    outcomes: dict[Line, int]
    reason: Line | None  # why the wait ended while some were open


class DroppedTask(OnHost):
    id: Line
    pane: PaneId | None
    text: Words
    reason: Line
    time: NotRequired[Line]  # an earlier release has neither
    may_have_arrived: NotRequired[bool]


class Dropped(Done):
    dropped: list[DroppedTask]


class UnlistedQuestion(TypedDict):
    """One that was answered while the inbox did not list it."""

    id: Line


class Answered(Done):
    answered: QuestionStatus | UnlistedQuestion


class RuleInPane(OnHost):
    pane: PaneId
    rule: Line | None


class Cancelled(Done):
    cancelled: list[RuleInPane]


class Rearmed(Done):
    rearmed: list[RuleInPane]


class Found(Done):
    pane: PaneId


class Modes(Done):
    mode: Line  # the one in force
    modes: dict[Line, Line]  # each with its description
    abilities: NotRequired[dict[Line, list[Line]]]  # by mode; a host with an earlier release does not say
    timed: TimedChange | None


class ModeSet(Done):
    mode: Line | None
    timed: TimedChange | None


class PauseSet(Done):
    timed: TimedChange | None


class Screen(Done):
    screen: Annotated[str, AfterValidator(lambda capture: _NOT_OF_A_SCREEN.sub("", _LINK.sub("", capture)))]


class Entries(Done):
    entries: list[dict[str, Any]]


class Report(Done):
    report: dict[str, Any]


class Closing(TypedDict, total=False):
    """How a question closed. For a task, all that counts is that there is one of these."""

    kind: Line
    by: Line
    answer: Line | None
    approves: bool | None
    reason: Line | None


class Outcome(Done):
    is_open: bool
    entry: Closing | None


class Change(TypedDict, total=False):
    status: Status
    log: dict[str, Any]


class Output(TypedDict, total=False):
    recording: str  # the pane, in the first reply
    bytes: str  # in base64


class HookTable(TypedDict):
    table: dict[str, Any] | None  # the profile's `hooks`


class HookVerdict(TypedDict):
    approves: bool


class RoundTrip(TypedDict):
    milliseconds: int


class Greeting(TypedDict):
    daemon: str
    server: str
