import asyncio
from dataclasses import replace

import pytest

from herd_hooks.engine.notice import Notice
from herd_hooks.notify.channel import ChannelError, LimitError, Message, OutageError, RefusedError
from herd_hooks.notify.channels.ntfy import Ntfy
from herd_hooks.notify.wording import notification_message, question_message
from herd_hooks.rules.settings import NtfySettings
from tests.support.herd import needs
from tests.support.notifying import question
from tests.support.ntfy_server import TOPIC, NtfyServer
from tests.support.web_server import Answer, web_server

HELLO = Message("desk", "hello")
PRIVATE = "what the pane printed"


def ntfy(server="https://ntfy.sh", **more):
    return Ntfy(NtfySettings(server=server, topic=TOPIC, **more))


@pytest.mark.parametrize("server", ["https://ntfy.sh", "http://NTFY.sh:80/", "https://ntfy.sh./"])
@pytest.mark.parametrize("about", [None, "turn", "stop", "death", "dropped", "a new kind"])
def test_the_public_server_gets_nothing_that_a_pane_has_printed(server, about):
    notice = Notice("%1", "work", "api", "rule", PRIVATE, about=about)
    assert PRIVATE not in notification_message(ntfy(server, answers=True), notice).text
    assert notification_message(ntfy(server), replace(notice, quotes_pane=False)).text == PRIVATE
    assert notification_message(ntfy("https://ntfy.sh.example.com"), notice).text == PRIVATE


def test_the_public_server_never_calls_a_task_unsent_that_may_have_arrived():
    notice = Notice("%1", "work", "api", None, "a task was cut short", about="dropped")
    assert "may have begun it" in notification_message(ntfy(), notice).text


@pytest.mark.parametrize(
    ("kind", "answers", "is_shown"),
    [("permission", True, True), ("permission", False, False), ("closing", True, False), ("plan", True, False)],
)
def test_the_public_server_gets_commands_only_with_answers_and_replies_never(kind, answers, is_shown):
    asked = question(kind=kind, text=PRIVATE, subject=PRIVATE, reason=PRIVATE, options=[PRIVATE])
    message, offers = question_message(ntfy(answers=answers), asked)
    assert (PRIVATE in repr(message), bool(offers)) == (is_shown, is_shown)
    assert PRIVATE in question_message(ntfy("https://mine", answers=answers), asked)[0].text


REFUSALS = {
    "quota": (Answer({"code": 42908}, 429), LimitError, 3600),
    "too fast": (Answer({"code": 42901}, 429), LimitError, 60),
    "token": (Answer(status=401), RefusedError, None),
    "access": (Answer(b"<html>", 403), RefusedError, None),
    "proxy": (Answer(status=502), OutageError, None),
    "message": (Answer(status=413), ChannelError, None),
}


@pytest.mark.parametrize(("answer", "kind", "seconds"), REFUSALS.values(), ids=REFUSALS)
def test_each_refusal_has_its_pause(answer, kind, seconds):
    with web_server(answer) as server, pytest.raises(ChannelError) as caught:
        asyncio.run(ntfy(server.url).post(HELLO))
    assert (caught.type, getattr(caught.value, "seconds", None)) == (kind, seconds)
    assert TOPIC not in str(caught.value)


@needs("ntfy")
def test_the_real_servers_quota_runs_short_before_it_is_spent(tmp_path):
    async def spend(channel):
        sent = 0
        while not await channel.shortage():
            await channel.post(replace(HELLO, question="q1"))
            await channel.withdraw("q1", HELLO)
            sent += 2
        await channel.post(HELLO), await channel.post(HELLO)
        with pytest.raises(LimitError, match="daily quota is spent"):
            await channel.post(HELLO)
        return sent

    with NtfyServer(tmp_path, **{"visitor-message-daily-limit": 10}) as server, server.web:
        assert asyncio.run(spend(ntfy(server.url))) == 8
