import asyncio
import itertools
import time

import pytest

from herd_hooks.engine.events import Reply
from herd_hooks.engine.notice import Notice
from herd_hooks.notify.channel import Message
from herd_hooks.notify.channels import telegram
from herd_hooks.notify.wording import question_message
from herd_hooks.rules.settings import TelegramSettings
from herd_hooks.system.machine.places import state_root
from tests.support.notifying import Inbox, notifier_in, question, soon
from tests.support.telegram_server import PERSON, STRANGER, TOKEN, telegram_server

DONE = Notice("%1", "work", "api", None, "it is done")


@pytest.fixture
def bot(monkeypatch, tmp_path):
    monkeypatch.setenv("BOT_TOKEN", TOKEN)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(telegram, "SPACING", 0.02)
    state_root().mkdir(parents=True)
    with telegram_server() as bot:
        yield bot


@pytest.fixture
def play(bot, tmp_path):
    """Run a scenario, which gets the inbox and a running notifier."""

    async def run(scenario):
        async with notifier_in(tmp_path, inbox := Inbox(), telegram=bot.settings) as notifier:
            await scenario(inbox, notifier)

    return lambda scenario: asyncio.run(run(scenario))


async def shown(bot, words):
    return (await soon(lambda: bot.showing(words)))[-1]


def calls(bot, *methods):
    return [(given, at) for method, given, at in bot.calls if method in methods]


def test_only_the_persons_own_presses_and_words_count(bot, play):
    async def scenario(inbox, notifier):
        inbox.ask("q1", takes_text=True)
        message = await shown(bot, "npm install")
        bot.press(message, "Yes", STRANGER)
        bot.press(message | {"chat": {"id": -100}}, "Yes")
        bot.say("/pause", user=STRANGER), bot.say("go on", message, STRANGER)
        bot.say("/pause", chat={"id": -100, "type": "group"})
        bot.say("/pause", forward_origin={"type": "user"}), bot.say(None, message, voice={})
        bot.press(message, "No")
        closed = await shown(bot, "Answered: No")
        assert (closed["message_id"], closed["buttons"]) == (message["message_id"], {})
        assert "npm install" in closed["text"] and "Reply to" not in closed["text"]
        assert (inbox.answers, inbox.commands) == ([("q1", None, "telegram", Reply(yes=False))], [])
        await soon(lambda: not bot.pending)

    play(scenario)
    assert {each["chat"]["id"] for each in bot.messages.values()} == {PERSON}
    assert len(calls(bot, "answerCallbackQuery")) == 1


def test_a_reminder_is_a_new_message_and_a_reply_to_the_old_one_still_counts(bot, play):
    async def scenario(inbox, notifier):
        inbox.ask("q1", takes_text=True)
        first = await shown(bot, "npm install")
        await soon(
            lambda: (
                notifier.notify(Notice("%1", "", "", None, "", about="reminder", question="q1")) or bot.showing("Still")
            )
        )
        assert bot.messages[first["message_id"]]["buttons"] == {}
        del bot.messages[bot.showing("Still")[-1]["message_id"]]  # as a person may
        bot.say("on staging", first)
        assert await soon(lambda: inbox.answers) == [("q1", None, "telegram", Reply(text="on staging"))]
        notifier.notify(DONE)
        assert await shown(bot, "it is done") and notifier.problems() == []

    play(scenario)


@pytest.mark.parametrize(
    ("subject", "labels"), [("a" * 3500, ["Yes", "No"]), ("😀" * 2100, ["No"]), ("a" * 9000, ["No"])]
)
def test_yes_is_only_under_a_command_that_is_shown_whole(bot, subject, labels):
    channel = telegram.Telegram(TelegramSettings(**bot.settings))
    message, offers = question_message(channel, question(subject=subject))
    asyncio.run(channel.post(message))
    channel.close()
    ((given, _),) = calls(bot, "sendMessage")
    assert (list(offers), subject in given["text"]) == (labels, "Yes" in labels)
    assert "parse_mode" not in given and given["link_preview_options"] == {"is_disabled": True}


def test_messages_keep_their_distance_and_retry_after_is_binding(bot, play):
    async def scenario(inbox, notifier):
        bot.refusals["sendMessage"] = [{"error_code": 429, "parameters": {"retry_after": 1}}]
        for _ in range(3):
            notifier.notify(DONE)
        await soon(lambda: len(bot.messages) == 3)

    play(scenario)
    gaps = [later - earlier for (_, earlier), (_, later) in itertools.pairwise(calls(bot, "sendMessage"))]
    assert gaps[0] >= 1 and min(gaps) >= telegram.SPACING


PROBLEMS = {
    "a dead token": ("getUpdates", {"error_code": 401}, "@BotFather"),
    "a blocked bot": ("sendMessage", {"error_code": 403}, "blocked the bot"),
    "a wrong chat": ("sendMessage", {"error_code": 400, "description": "Bad Request: chat not found"}, "this chat"),
    "a second reader": ("getUpdates", {"error_code": 409, "description": "Conflict: terminated"}, "another program"),
    "a webhook": ("getUpdates", {"error_code": 409, "description": "Conflict: webhook is active"}, "has a webhook"),
}


@pytest.mark.parametrize(("method", "refusal", "words"), PROBLEMS.values(), ids=PROBLEMS)
def test_a_refusal_is_reported_without_the_token(bot, play, method, refusal, words):
    async def scenario(inbox, notifier):
        notifier.notify(DONE)
        (problem,) = await soon(notifier.problems)
        assert words in problem and notifier.log.reasons("notify") == [problem] and TOKEN not in problem

    bot.refusals[method] = [refusal]
    play(scenario)
    assert len(calls(bot, method)) == 1


@pytest.mark.parametrize(("age", "offset"), [(0, 9000), (8 * 86_400, None)])
def test_an_offset_is_dropped_before_the_ids_start_anew(bot, age, offset):
    async def read(channel):
        replies = channel.replies(f"9000 {time.time() - age}")
        await anext(replies), await replies.aclose(), channel.close()

    asyncio.run(read(telegram.Telegram(TelegramSettings(**bot.settings))))
    assert calls(bot, "getUpdates")[0][0].get("offset") == offset


def test_of_two_daemons_on_one_machine_only_one_offers_buttons(bot):
    first, second = (telegram.Telegram(TelegramSettings(**bot.settings)) for _ in range(2))
    assert list(question_message(first, question())[1]) == ["Yes", "No"]
    message, offers = question_message(second, question())
    assert (offers, "another tmux server" in message.text) == ({}, True)
    first.close()
    assert second.is_listening()
    second.close()


def test_another_bots_messages_answer_nothing(bot):
    settings = TelegramSettings(**bot.settings)
    assert telegram.Telegram(settings).digest == telegram.Telegram(settings, "42424242:renewed").digest
    assert telegram.Telegram(settings).digest != telegram.Telegram(settings, "17:other").digest
    with pytest.raises(telegram.RefusedError, match="holds no bot token"):
        asyncio.run(telegram.Telegram(settings, "../x").post(Message("a", "b")))
