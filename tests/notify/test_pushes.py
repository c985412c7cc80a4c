"""What all channels with answers share, on a channel that lives in memory."""

import asyncio
import hashlib
import json
import time
from dataclasses import replace

import pytest

from herd_hooks.engine.events import Reply
from herd_hooks.engine.notice import Notice
from herd_hooks.notify import notifier as module
from herd_hooks.notify import sender
from herd_hooks.notify.channel import LimitError, OutageError, Press, QuestionChannel, RefusedError, Replies, Words
from herd_hooks.store.database import Store, StoreError
from tests.support.notifying import Inbox, notifier_in, soon

ON = {"ntfy": {"topic": "any"}}
DONE = Notice("%1", "work", "api", None, "it is done")


class Service(QuestionChannel):
    answerer, takes_words, serves_linked_hosts = "ntfy", True, True

    def __init__(self):
        super().__init__("the service")
        self.posted, self.withdrawn, self.sent, self.tries = [], [], [], 0
        self.post_error = self.withdraw_error = self.short = None

    async def post(self, message):
        self.tries += 1
        if self.post_error:
            raise self.post_error
        self.posted.append(message)
        return str(len(self.posted))

    async def withdraw(self, reference, message):
        if self.withdraw_error:
            raise self.withdraw_error
        self.withdrawn.append((reference, message.text.partition("\n")[0]))

    async def replies(self, cursor):
        read = int(cursor or 0)
        while True:
            items, read = self.sent[read:], len(self.sent)
            yield Replies(str(read), tuple(items))
            await asyncio.sleep(0.005)

    async def shortage(self):
        return self.short

    def press(self, message, label):
        self.sent.append(
            Press(str(len(self.sent)), next(key for key, each in message.buttons.items() if each == label))
        )

    async def shows(self, words):
        return (await soon(lambda: [each for each in self.posted if words in each.text]))[-1]


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Run a scenario, which gets the service, the inbox, and a function that starts a daemon's notifier."""
    service, inbox = Service(), Inbox()
    monkeypatch.setattr(module, "open_channel", lambda *_: service)
    monkeypatch.setitem(sender._PAUSES, OutageError, (0.01, 1, 0.01))
    return lambda scenario: asyncio.run(scenario(service, inbox, lambda: notifier_in(tmp_path, inbox, **ON)))


def test_a_button_answers_once_also_across_a_restart(play):
    async def scenario(service, inbox, start):
        inbox.ask("q1")
        async with start():
            push = await service.shows("npm install")
        service.sent.append(Press("forged", "q1"))
        service.press(push, "Yes")
        async with start():
            await soon(lambda: service.withdrawn)
        service.press(push, "No")
        async with start():
            await service.shows("too late")
        assert inbox.answers == [("q1", None, "ntfy", Reply(yes=True))]
        assert (service.withdrawn, len(service.posted)) == ([("1", "Answered: Yes")], 3)
        assert "not known here" in service.posted[1].text

    play(scenario)


def test_a_press_that_a_crash_swallows_is_not_repeated_and_its_question_gets_new_buttons(play):
    async def scenario(service, inbox, start):
        inbox.ask("q1")
        inbox.hangs = True
        async with start():
            service.press(first := await service.shows("npm install"), "Yes")
            await soon(lambda: inbox.answers)
        inbox.hangs = False
        async with start():
            again = await service.shows("cut your answer short")
            service.press(first, "Yes")
            await service.shows("out of date")
            service.press(again, "No")
            await soon(lambda: not inbox.open)
        assert [reply.yes for *_, reply in inbox.answers] == [True, False]

    play(scenario)


def test_the_buttons_of_the_last_release_still_work(play, tmp_path):
    async def scenario(service, inbox, start):
        usual = {"title": "desk", "spent": [], "presses": [], "note": "", "is_due": False, "is_closed": False}
        pushes = {
            "q1": usual | {"buttons": {"old": ["Yes", {"yes": True}]}},
            "q2": usual | {"buttons": {}, "spent": ["swallowed"]},
        }
        topic = hashlib.sha256(b"the service").hexdigest()[:16]
        (tmp_path / "phone.json").write_text(json.dumps({"topic": topic, "version": 1, "since": "1", "pushes": pushes}))
        inbox.ask("q1"), inbox.ask("q2")
        service.sent += [Press("read already", "swallowed"), Press("new", "old")]
        async with start():
            await soon(lambda: service.withdrawn and service.posted)
        assert (inbox.answers, service.withdrawn[0][0]) == ([("q1", None, "ntfy", Reply(yes=True))], "q1")
        assert [(each.question, len(each.buttons)) for each in service.posted] == [("q2", 2)]
        assert not (tmp_path / "phone.json").exists()

    play(scenario)


def test_notifications_outlive_an_outage_and_a_restart_in_their_order(play):
    async def scenario(service, inbox, start):
        service.post_error = OutageError("it is down")
        async with start() as notifier:
            for number in range(3):
                notifier.notify(replace(DONE, text=str(number)))
            assert await soon(notifier.problems) == ["notify.ntfy: it is down"]
        service.post_error = None
        async with start() as notifier:
            await service.shows("2")
        async with start() as notifier:
            notifier.warn("a file is broken")
            await service.shows("broken")
            assert (notifier.problems(), notifier.log.reasons("notify")) == ([], ["a file is broken"])
        assert [each.text for each in service.posted] == ["0", "1", "2", "a file is broken"]

    play(scenario)


@pytest.mark.parametrize("error", [RefusedError("no"), OutageError("down")])
def test_a_withdrawal_that_fails_holds_up_nothing(play, error):
    async def scenario(service, inbox, start):
        inbox.ask("q1")
        service.withdraw_error = error
        async with start() as notifier:
            await service.shows("npm install")
            del inbox.open["q1"]
            notifier.questions_changed()
            await soon(lambda: notifier.log.events)
            inbox.ask("q2", subject="make")
            notifier.questions_changed()
            notifier.notify(DONE)
            assert await service.shows("it is done") and await service.shows("make")

    play(scenario)


def test_a_limit_is_reported_and_holds_across_a_restart(play):
    async def scenario(service, inbox, start):
        inbox.ask("q1")
        service.post_error = LimitError("the quota is spent", 3600)
        async with start() as notifier:
            assert await soon(lambda: notifier.log.reasons("notify")) == ["notify.ntfy: the quota is spent"]
        async with start() as notifier:
            notifier.notify(DONE)
            service.sent.append(Words("/status", time.time()))
            await soon(lambda: inbox.commands)
            assert notifier.problems() == ["notify.ntfy: the quota is spent"]
        assert service.tries == 1

    play(scenario)


def test_refusals_back_off_to_an_hour(monkeypatch):
    now, pauses = [0.0], []
    monkeypatch.setattr(sender.clock, "steady", lambda: now[0])
    backoff = sender.Backoff(lambda *_: None)
    for _ in range(5):
        backoff.fail(RefusedError("no"))
        began = now[0]
        while backoff.is_pausing:
            now[0] += 1
        pauses.append(now[0] - began)
    assert pauses == [60, 240, 960, 3600, 3600]


def test_the_last_of_a_quota_is_kept_for_questions(play):
    async def scenario(service, inbox, start):
        service.short = "only questions"
        async with start() as notifier:
            notifier.notify(DONE), notifier.notify(DONE)
            await soon(lambda: not notifier.is_busy)
            inbox.ask("q1")
            notifier.questions_changed()
            await service.shows("npm install")
            notifier.notify(replace(DONE, about="reminder", question="q1"))
            inbox.ask("q2", subject="make")
            await service.shows("make")
            assert notifier.problems() == ["notify.ntfy: only questions"]
        assert [each.question or each.text for each in service.posted] == ["Only questions.", "q1", "q2"]

    play(scenario)


def test_a_full_disk_stops_no_push(play, monkeypatch):
    def refuse(_):
        raise StoreError("the disk is full")

    async def scenario(service, inbox, start):
        inbox.ask("q1")
        async with start() as notifier:
            notifier.notify(DONE)
            service.press(await service.shows("npm install"), "Yes")
            assert await service.shows("it is done") and await soon(lambda: service.withdrawn)

    monkeypatch.setattr(Store, "transaction", refuse)
    play(scenario)


def test_someone_at_the_desk_has_a_minute(play):
    async def scenario(service, inbox, start):
        inbox.idle = 0
        inbox.ask("q1", waited=1), inbox.ask("q2", waited=61, subject="make")
        async with start():
            await service.shows("make")
        assert [each.question for each in service.posted] == ["q2"]

    play(scenario)


def test_a_linked_hosts_question_stays_open_while_the_link_is_down(play):
    async def scenario(service, inbox, start):
        inbox.ask("q1", host="build")
        async with start() as notifier:
            push = await service.shows("npm install")
            away, inbox.open, inbox.away = inbox.open, {}, {"build"}
            inbox.ask("q2", subject="make")
            notifier.questions_changed()
            await service.shows("make")
            inbox.error = "build cannot be reached"
            service.press(push, "No")
            assert not (await service.shows("cannot be reached")).buttons
            inbox.open, inbox.away, inbox.error = inbox.open | away, set(), None
            notifier.questions_changed()
            await soon(lambda: service.posted[-1].question == "q1")
            service.press(service.posted[-1], "Yes")
            assert await soon(lambda: inbox.answers[1:]) == [("q1", "build", "ntfy", Reply(yes=True))]
        assert push.title.startswith("build: ")

    play(scenario)


def test_what_was_sent_long_before_the_daemon_came_back_is_not_acted_on(play, monkeypatch):
    async def scenario(service, inbox, start):
        service.stale_after = 600
        inbox.ask("q1")
        async with start():
            push = await service.shows("npm install")
        service.press(push, "Yes")
        service.sent.append(Words("/resume", now := time.time()))
        monkeypatch.setattr(time, "time", lambda: now + 3600)
        async with start():
            await service.shows("/resume of")
            service.press(await service.shows("Give it again"), "No")
            await soon(lambda: inbox.answers)
        assert (inbox.commands, [reply.yes for *_, reply in inbox.answers]) == ([], [False])

    play(scenario)


def test_words_answer_only_the_question_that_they_reply_to_and_never_as_a_command(play):
    async def scenario(service, inbox, start):
        inbox.ask("q1", takes_text=True)
        async with start():
            await service.shows("Reply to this message")
            typed = [("loose", None), (" !rm -rf .", "1"), ("/run make", "1"), ("On staging", "1")]
            service.sent += [Words(text, time.time(), reply_to) for text, reply_to in typed]
            await soon(lambda: service.withdrawn)
            service.sent += [Words("again", time.time(), "1"), Words("/Send@bot %1 a\nb", time.time())]
            assert await service.shows("too late") and await service.shows("did send")
        assert (inbox.answers, inbox.commands) == (
            [("q1", None, "ntfy", Reply(text="On staging"))],
            [("send", "%1 a\nb")],
        )

    play(scenario)
