"""Pass what the person presses or types on a channel through the inbox's door.

A button carries a random token that is good once, for one answer to one question. Each reply is recorded before it is
acted on, so a crash cannot repeat it. If a crash swallows one, its question is pushed again.
"""

import asyncio
import math
import time

from herd_hooks.engine.act.answers import CLOSED
from herd_hooks.engine.events import Reply
from herd_hooks.notify.channel import ChannelError, Message, Press, QuestionChannel, RefusedError, Replies, Words
from herd_hooks.notify.inbox import Inbox
from herd_hooks.notify.outbox import Push
from herd_hooks.notify.pushes import Pushes
from herd_hooks.notify.sender import Backoff, Sender
from herd_hooks.notify.wording import clean, phone_title
from herd_hooks.rules.task_text import plain_text
from herd_hooks.text.printable import shorten

RUNS_A_COMMAND = "an agent takes a text that starts with ! or / as a command, and a chat runs none; start with a word"

_LATE_PRESSES_ANSWERED = 4  # for each question, since whoever reads a topic can press for ever
_LONGEST_REPLY = 4_000


def would_run_a_command(text: str) -> bool:
    return plain_text(text).lstrip().startswith(("!", "/"))


class Listener:
    def __init__(
        self, channel: QuestionChannel, sender: Sender, pushes: Pushes, inbox: Inbox, backoff: Backoff
    ) -> None:
        self._channel, self._sender, self._box = channel, sender, sender.box
        self._pushes, self._inbox, self._backoff = pushes, inbox, backoff
        self._one_command = asyncio.Lock()  # /pause and then /resume must not change places

    async def run(self) -> None:
        for question, push in self._box.pushes.items():
            if push.is_answering:
                push.is_answering = False
                self._pushes.send_again(question, "A restart cut your answer short, and the question is still open.")
        if not self._channel.takes_answers:
            return
        async with asyncio.TaskGroup() as self._tasks:
            while True:
                try:
                    async for replies in self._channel.replies(self._box.contact.cursor):
                        self._backoff.succeed()
                        self._take(replies)
                except ChannelError as error:
                    self._backoff.fail(RefusedError(str(error)) if type(error) is ChannelError else error)
                await asyncio.sleep(1)
                await self._backoff.wait()

    def _take(self, replies: Replies) -> None:
        contact, now = self._box.contact, time.time()
        for item in replies.items:
            # A press bears no time. All that is known is that it came after the last read.
            sent_at = contact.heard_at if isinstance(item, Press) else item.sent_at
            is_stale = now - sent_at > self._channel.stale_after
            if isinstance(item, Press):
                self._take_press(item, is_stale)
            else:
                self._take_words(item, is_stale)
        if replies.cursor != contact.cursor or self._channel.stale_after < math.inf:
            contact.cursor, contact.heard_at = replies.cursor, contact.heard_at if replies.has_more else now
            self._box.save_contact()
        self._box.commit()  # the tasks that act on the replies start only after this

    def _take_press(self, press: Press, is_stale: bool) -> None:
        """Act on a press. On a topic that several hosts share, a token that is not known is passed over."""
        pushes = self._box.pushes
        question = next((id_ for id_, push in pushes.items() if press.token in (*push.buttons, *push.spent)), None)
        if question is None and self._channel.takes_words:  # only the person can press in a chat
            self._say("That button is not known here, so no key was sent. /status says what is wrong, if anything is.")
        if question is None or press.id in (push := pushes[question]).presses:
            return
        if button := push.buttons.get(press.token):
            self._begin(question, push, Reply(**button[1]), button[0], is_stale)
        elif len(push.presses) >= _LATE_PRESSES_ANSWERED:
            return
        elif self._pushes.is_open(question) and not push.is_answering:
            self._say("That button is out of date, so no key was sent. Use the question's newest message.", push.title)
        elif not push.is_answering:
            self._say(f"Your press came too late: {CLOSED}, so no key was sent.", push.title)
        push.presses.append(press.id)
        self._box.save_push(question)

    def _take_words(self, words: Words, is_stale: bool) -> None:
        self._sender.backoff.forgive_refusal()  # whoever writes has not blocked us
        pushes = self._box.pushes
        question = next((id_ for id_, push in pushes.items() if words.reply_to in push.references), None)
        if question is None and words.text.startswith("/"):
            self._tasks.create_task(self._run_command(words, is_stale))
        elif question is None:
            self._say("Nothing was sent. To answer a question, reply to its message; for the commands, send /help.")
        elif not words.text.strip():
            self._say("Your reply was not sent: only a text that you type yourself counts.", pushes[question].title)
        elif would_run_a_command(words.text):
            self._say(f"Your reply was not sent: {RUNS_A_COMMAND}.", pushes[question].title)
        elif pushes[question].is_answering:
            self._say("Your reply was not sent: the question is being answered already.", pushes[question].title)
        elif pushes[question].is_closed:
            self._say(f"Your reply came too late: {CLOSED}, so no key was sent.", pushes[question].title)
        else:
            self._begin(question, pushes[question], Reply(text=words.text), shorten(clean(words.text), 200), is_stale)

    def _begin(self, question: str, push: Push, reply: Reply, said: str, is_stale: bool) -> None:
        push.spend()
        if is_stale and self._pushes.is_open(question):
            note = "Your answer came while herd-hooks was away, so no key was sent. Give it again if it still holds."
            self._pushes.send_again(question, note)
        else:
            push.is_answering, push.is_due = True, False
            self._tasks.create_task(self._answer(question, push, reply, said))
        self._box.save_push(question)

    async def _answer(self, question: str, push: Push, reply: Reply, said: str) -> None:
        error = await self._inbox.answer(question, push.host, self._channel.answerer, reply)
        push.is_answering, what = False, "press" if reply.text is None else "reply"
        if not error:
            push.answer = f"Answered: {said}"
        elif self._pushes.is_open(question):
            note = f"Your {what} at {time.strftime('%H:%M:%S')} did not work: {error}."
            self._pushes.send_again(question, note)
            if push.host and self._inbox.is_out_of_reach(push.host):  # that push waits until the host is back
                self._say(note, push.title)
        elif error == CLOSED:
            self._say(f"Your {what} came too late: {CLOSED}, so no key was sent.", push.title)
        else:
            self._say(f"Your {what} did not work: {error}.", push.title)
        self._box.save_push(question)
        self._pushes.wake()

    async def _run_command(self, words: Words, is_stale: bool) -> None:
        name, *argument = words.text.split(maxsplit=1)
        async with self._one_command:
            if is_stale:
                when = time.strftime("%a %H:%M", time.localtime(words.sent_at))
                self._say(
                    f"{shorten(name, 40)} of {when} came while herd-hooks was away. Send it again if it still holds."
                )
            else:
                self._say(await self._inbox.run_command(name[1:].partition("@")[0].lower(), "".join(argument)))

    def _say(self, text: str, title: str = "") -> None:
        self._sender.add(Message(title or phone_title(""), clean(text, _LONGEST_REPLY), is_urgent=True))
