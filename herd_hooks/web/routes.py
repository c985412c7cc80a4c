"""The routes under /api/: what each takes from the page, and which request of the client it makes."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import aclosing, suppress
from typing import Any, NamedTuple, TypeVar

from herd_hooks.client import following, requests
from herd_hooks.client.asking import ask, on_every_host
from herd_hooks.client.steering import set_paused_elsewhere
from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import parse_list
from herd_hooks.web import forms
from herd_hooks.web.screens import styled_rows
from herd_hooks.web.streams import Events

Form = TypeVar("Form", bound=forms.Nothing)

_RECENT_ANSWERS = 500


class Route(NamedTuple):
    method: str
    form: type[forms.Nothing]
    work: Callable[[str, Any], Any]  # given the socket and the form; it blocks, unless it is a stream of events


def _asks(method: str, form: type[Form], make: Callable[[Form], requests.Request[Any]]) -> Route:
    return Route(method, form, lambda socket, filled: ask(socket, make(filled)))


def _answer(form: forms.Answer) -> requests.Answer:
    return requests.Answer(form.question, "web", form.model_dump(exclude={"host", "question"}), host=form.host)


def _send(form: forms.Send) -> requests.Send | requests.SendTasks:
    if form.pane and not (form.is_list or form.project):  # which a host on an earlier release knows too
        return requests.Send([form.pane], form.text, host=form.host)
    texts = parse_list(form.text) if form.is_list else [form.text]
    return requests.SendTasks(texts, panes=[form.pane] if form.pane else (), project=form.project, host=form.host)


def _pause(socket: str, form: forms.Pause) -> None:
    """Pause or resume a pane or, without one, every host."""
    ask(socket, requests.SetPaused(form.pane, form.paused))
    if not form.pane and (missed := set_paused_elsewhere(socket, form.paused)[1]):
        raise HerdError(f"{'paused' if form.paused else 'resumed'}, but not on {', '.join(missed)}; try again later")


def _report(socket: str, form: forms.Period) -> dict[str, Any]:
    """This host's report, with the others' in `remote`, and in `missed` the reason for each host that gave none."""
    since = time.time() - form.seconds if form.seconds else None

    def report_of(host: str | None) -> dict[str, Any]:
        return ask(socket, requests.Report(since, None, host=host))["report"]

    remote, missed = on_every_host(socket, report_of)
    return report_of(None) | {"remote": remote, "missed": missed}


def _ending(socket: str, form: forms.Question) -> dict[str, Any]:
    """The log's entry on how a recent question closed."""

    async def read() -> list[dict[str, Any]]:
        asked = requests.Log({"events": ["answered"]}, _RECENT_ANSWERS, follow=False, host=form.host)
        return [entry async for reply in following.follow(socket, asked) for entry in reply["entries"]]

    return {"ending": next((each for each in asyncio.run(read()) if each.get("question") == form.question), None)}


async def _screens(socket: str, form: forms.Pane) -> Events:
    async with aclosing(following.screens(socket, form.pane)) as captures:
        async for capture in captures:
            yield {"rows": await asyncio.to_thread(styled_rows, capture)}


async def _events(socket: str, _: forms.Nothing) -> Events:
    """Each event has `status`, `questions`, `task_news` or `down`.

    The daemon gathers changes for 100 ms before it pushes its status, so the log tells of a question sooner.
    """
    shown: set[str] = set()
    async with aclosing(following.watch_herd(socket)) as changes:
        async for change in changes:
            if isinstance(change, HerdError):
                yield {"down": str(change)}
            elif "status" in change:
                shown = {each["id"] for each in change["status"]["questions"]}
                yield {"status": change["status"], "now": time.time()}
            elif change["log"].get("message"):  # the id of a task
                yield {"task_news": {"host": change["log"].get("host")}}
            elif _changes_inbox(change["log"], shown):
                with suppress(HerdError):  # the watch is about to tell that the daemon has gone
                    for inbox in [each async for each in following.follow(socket, requests.Inbox())]:
                        shown = {each["id"] for each in inbox["questions"]}
                        yield dict(inbox)


def _changes_inbox(entry: Mapping[str, Any], shown: set[str]) -> bool:
    if entry.get("question") in shown:
        return entry.get("event") == "answered"
    return entry.get("event") in ("asked", "blocked")


STREAMS = {"/events": Route("GET", forms.Nothing, _events), "/screen": Route("GET", forms.Pane, _screens)}
CALLS = {
    "/questions": _asks("GET", forms.Nothing, lambda _: requests.Inbox()),
    "/ending": Route("GET", forms.Question, _ending),
    "/modes": _asks("GET", forms.Pane, lambda form: requests.Modes(form.pane)),
    "/report": Route("GET", forms.Period, _report),
    "/tasks": _asks("GET", forms.Recent, lambda form: requests.Tasks(time.time() - form.seconds, host=form.host)),
    "/answer": _asks("POST", forms.Answer, _answer),
    "/send": _asks("POST", forms.Send, _send),
    "/retry": _asks("POST", forms.Retry, lambda form: requests.Retry(form.ids, form.pane, host=form.host)),
    "/front": _asks("POST", forms.Tasks, lambda form: requests.MoveToFront(form.ids, host=form.host)),
    "/dequeue": _asks("POST", forms.Tasks, lambda form: requests.Dequeue(form.ids, host=form.host)),
    "/forget": _asks("POST", forms.Tasks, lambda form: requests.ForgetDropped(form.ids, host=form.host)),
    "/rearm": _asks("POST", forms.Pane, lambda form: requests.Rearm(form.pane)),
    "/mode": _asks("POST", forms.Mode, lambda form: requests.SetMode(form.pane, form.scope, form.mode, form.seconds)),
    "/pause": Route("POST", forms.Pause, _pause),
}
