"""Remote panes, the queue, and answers and modes beyond the plain ones."""

import time

import pytest

from herd_hooks import api
from herd_hooks.client import restoring, task_rows
from herd_hooks.engine.work import Task
from herd_hooks.report.tasks import task_row
from herd_hooks.store import work
from herd_hooks.ui.panes import answering, rereading
from tests.ui.driving import dashboard, pane, question
from tests.ui.test_inbox import READING_TIME, answers, read

pytestmark = pytest.mark.anyio

REMOTE = pane("%0", host="build", folder="/srv/shop", needs_person=True)
BUILD = {"name": "build", "reachable": True, "reason": None, "unsettled": []}


def requests(daemon, name):
    return [{key: each[key] for key in each.keys() - {"request"}} for each in daemon.asked if each["request"] == name]


async def test_a_remote_pane_takes_the_same_keys_and_none_reaches_ours_of_that_id(herd, daemon, monkeypatch):
    monkeypatch.setattr(answering, "READING_TIME", READING_TIME)
    daemon.replies |= {"answer": {"answered": {}}, "screen": {"screen": "over there"}, "log": {"entries": []}}
    daemon.replies |= {"modes": {"mode": "auto", "modes": {"auto": "Theirs."}}, "hosts": {"hosts": [BUILD]}}
    daemon.replies |= {"mode": {"mode": "watch:auto"}, "pause": {"error": "build cannot be reached"}}
    asked = question(REMOTE, "make", takes_always=True, project="/srv/shop")
    daemon.show(pane("%0"), REMOTE, questions=[asked], hosts=[BUILD])
    async with dashboard(herd.socket) as person:
        await read(person, "build: claude in shop", "a Yes, and always in shop", "over there")
        await person.press("a")
        await read(person, "allow this command in /srv/shop from now on")
        await person.press("y")
        assert await person.until(lambda: answers(daemon)) == [("build/q-make", {"yes": True, "always": True})]
        await read(person)
        await person.press("m", sees="Theirs.")
        await person.press("w", "f", sees=("watch:auto", "30m"))
        await person.press("enter")
        (mode,) = await person.until(lambda: requests(daemon, "mode"))
        assert mode == {"pane": "build/%0", "scope": "pane", "mode": "watch:auto", "seconds": 1800}
        assert herd.tmux("show", "-pqvt%0", "@herd-mode") == ""
        away = BUILD | {"reachable": False, "reason": "it has stopped replying"}
        daemon.show(
            pane("%0"), REMOTE | {"stale": True, "state": "stale", "needs_person": False}, questions=[], hosts=[away]
        )
        await person.sees("1 HOST AWAY", "stale")
        await person.press("p", sees="Not paused, as far as is known: build")
        await person.press("h", sees="it has stopped replying")


async def test_the_queue_is_seen_added_to_and_removed_from(herd, daemon):
    waiting = [
        {"id": f"m{at}", "pane": "%0", "text": f"task {at}", "place": at, "held": "it was cancelled"} for at in (1, 2)
    ]
    daemon.show(pane("%0"), queue=[*waiting, waiting[0] | {"id": "m9", "host": "build", "text": "theirs"}])
    daemon.replies["send"] = {"error": "the queue is full"}
    async with dashboard(herd.socket, sees="2 queued: task 1") as person:
        await person.press("u", sees=("Held: it was cancelled", "2 task 2"))
        assert "theirs" not in person.view
        await person.press("down", "ctrl+x", "ctrl+g")
        await person.paste("one\ntwo")
        await person.press("enter", sees=("the queue is full", "one two"))
        daemon.replies["send"] = {"queue": []}
        await person.press("enter", "enter")
        await person.until(lambda: requests(daemon, "send")[1:])
        await person.sees_no("one two")
        await person.until(lambda: requests(daemon, "dequeue") and requests(daemon, "rearm"))
    assert requests(daemon, "send") == [{"panes": ["%0"], "text": "one two"}] * 2
    assert (requests(daemon, "dequeue"), requests(daemon, "rearm")) == (
        [{"ids": ["m2"]}],
        [{"pane": "%0"}],
    )


async def test_a_failed_task_is_explained_and_retried_and_a_pasted_list_goes_to_the_pool(herd, daemon, monkeypatch):
    task = Task("m1", "Move to Stripe", None, "%0", 0, 1, "stopped", check="npm test", output="[b]no API key", tries=3)
    monkeypatch.setattr(task_rows, "read_task_rows", lambda *_: [task_row(task, 2, [], [], None)])
    daemon.show(pane("%0", project="/srv/shop"))
    daemon.replies |= {"retry": {"queue": []}, "send-tasks": {"queue": []}}
    async with dashboard(herd.socket, sees="%0") as person:
        await person.press("T", sees=("1 failed", "Move to Stripe", "[b]no API key"))
        await person.press("ctrl+r")
        await person.paste("# Tonight\n- one\n- two")
        await person.press("x", "enter", sees="a pasted list goes alone")
        await person.press("backspace", "tab", *"true", "enter")
        await person.until(lambda: requests(daemon, "send-tasks") and requests(daemon, "retry"))
    assert requests(daemon, "retry") == [{"ids": ["m1"]}]
    assert requests(daemon, "send-tasks") == [{"texts": ["one", "two"], "project": "/srv/shop", "check": "true"}]


async def test_a_dropped_task_is_removed_from_the_tasks(herd, daemon, monkeypatch):
    rows = [task_row(Task("m1", "Never typed", None, "%0", 0, 1, "dropped"), 2, [], [], None)]
    monkeypatch.setattr(task_rows, "read_task_rows", lambda *_: list(rows))
    monkeypatch.setattr(work, "forget_dropped", lambda _, ids: ids == ["m1"] and rows.clear())
    monkeypatch.setattr(rereading, "READ_EVERY", 3600)
    async with dashboard(herd.socket, "T", sees="Never typed") as person:
        await person.press("ctrl+x", sees="No task is open")


async def test_a_reading_that_outlasts_the_pause_between_two_is_shown(herd, daemon, monkeypatch):
    def slowly(*_):
        time.sleep(20 * rereading.READ_EVERY)
        return []

    monkeypatch.setattr(rereading, "READ_EVERY", 0.005)
    monkeypatch.setattr(task_rows, "read_task_rows", slowly)
    monkeypatch.setattr(restoring, "list_lost", slowly)
    async with dashboard(herd.socket, "T", sees="No task is open") as person:
        await person.press("escape", "L", sees="No agent is lost")


async def test_the_tasks_open_while_the_daemon_is_down(herd):
    async with dashboard(herd.socket, sees=("DAEMON DOWN", "%0")) as person:
        await person.press("T", sees="No task is open")
        await person.press("ctrl+r", "escape")
        await person.sees_no("No task is open")


async def test_a_preset_goes_into_one_mode_and_out_again(folder):
    def modes():
        return api.list_presets()[0].modes

    before = modes()
    async with dashboard(folder.root / "socket", "3", sees="installed ") as person:
        for is_in in ("auto" in before, "auto" not in before):
            await person.press("m", sees="in one mode ─")
            await person.press("enter")
            if not is_in:
                await person.sees("in force in `auto`?")
                await person.press("y")
            await person.sees("out of auto" if is_in else "into auto")
            await person.until(lambda: all("resume" not in each.name for each in person.app.workers))
            assert ("auto" in modes()) != is_in


async def test_the_phone_is_set_and_turned_off_in_the_settings(folder):
    folder.write("settings.json", '{"notify": {"bell": false, "ntfy": {"topic": "herd"}}}')
    async with dashboard(folder.root / "socket", "5", sees="Nothing to save") as person:
        await person.choose("Default mode", "watch:auto")
        await person.choose("Yes and No", "yes")
        await person.press("ctrl+s", sees="Saved the settings")
        assert (api.get_settings().notify.ntfy.answers, api.get_settings().default_mode) == (True, "watch:auto")
        await person.fill("Topic", "")
        await person.press("ctrl+s")
        await person.until(lambda: api.get_settings().notify.ntfy is None and not person.app.screen.is_unsaved)
        assert api.get_settings().notify.bell is False


async def test_telegram_is_changed_and_turned_off_in_the_settings(folder):
    folder.write("settings.json", '{"notify": {"telegram": {"chat": 42}}}')
    async with dashboard(folder.root / "socket", "5", sees="Nothing to save") as person:
        await person.fill("Token variable", "BOT_TOKEN")
        await person.press("ctrl+s", sees="Saved the settings")
        assert folder.data("settings.json")["notify"] == {"telegram": {"chat": 42, "token_env": "BOT_TOKEN"}}
        await person.fill("Chat", "")
        await person.press("ctrl+s")
        await person.until(lambda: api.get_settings().notify.telegram is None and not person.app.screen.is_unsaved)
