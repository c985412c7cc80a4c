"""Keep a channel's messages in step with the open questions.

What to send follows from the inbox and the outbox alone, so an outage or a restart only delays it.
"""

import asyncio
import contextlib
import secrets
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from herd_hooks.notify.channel import ChannelError, LimitError, Message, OutageError, QuestionChannel
from herd_hooks.notify.inbox import Inbox
from herd_hooks.notify.outbox import Push
from herd_hooks.notify.sender import Sender
from herd_hooks.notify.wording import TOKEN_LENGTH, question_alone, question_message

AWAY_AFTER = 60
_CLOSED_KEPT = 200  # so that a late press can be told from another host's
_REFERENCES_KEPT = 10
_WITHDRAWAL_TRIES = 8


class Pushes:
    def __init__(self, channel: QuestionChannel, sender: Sender, inbox: Inbox) -> None:
        self._channel, self._sender, self._box, self._inbox = channel, sender, sender.box, inbox
        self._changed = asyncio.Event()
        self._failed_withdrawals = Counter[str]()

    def wake(self) -> None:
        self._changed.set()

    def send_again(self, question: str, note: str, *, is_reminder: bool = False) -> None:
        """Push an open question anew. A reminder adds nothing to a push that is due anyway."""
        push = self._box.pushes.get(question)
        if push and not push.is_closed and not (is_reminder and (push.is_due or push.is_answering)):
            push.is_due, push.is_reminder, push.note = True, is_reminder, note
            self._box.save_push(question)
            self.wake()

    def is_open(self, question: str) -> bool:
        push = self._box.pushes.get(question)
        return push is not None and self._is_open(question, push, self._open_ids())

    async def run(self) -> None:
        while True:
            self._changed.clear()
            held_for = await self._admit_new()
            if self._next_question() or self._next_withdrawal():
                async with self._sender.turn():
                    if question := self._next_question():
                        await self._post(question, self._box.pushes[question["id"]])
                    elif closed := self._next_withdrawal():
                        await self._withdraw(closed, self._box.pushes[closed])
                await asyncio.sleep(0)  # a channel that fails at once must not hold the loop
            else:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), held_for)

    def _open_ids(self) -> set[str]:
        return self._inbox.open_question_ids(everywhere=self._channel.serves_linked_hosts)

    def _is_open(self, question: str, push: Push, open_ids: set[str]) -> bool:
        return question in open_ids or (push.host is not None and self._inbox.is_out_of_reach(push.host))

    async def _admit_new(self) -> float | None:
        """Give each new question a push, once someone at a client has had a minute. Returns the seconds to wait."""
        pushes = self._box.pushes
        if not (new := self._open_ids() - {question for question, push in pushes.items() if not push.is_closed}):
            return None
        waiting = [
            each for each in self._inbox.questions(everywhere=self._channel.serves_linked_hosts) if each["id"] in new
        ]
        idle = await self._inbox.seconds_since_input() if waiting else 0
        held = []
        for question in waiting:
            if (left := AWAY_AFTER - max(idle, question["waited"])) > 0:
                held.append(left)
            else:
                pushes[question["id"]] = Push(host=question.get("host"))
        return min(held, default=None)

    def _next_question(self) -> Mapping[str, Any] | None:
        """The oldest that is due. One that a rule or a person is answering just now does not count."""
        due = {
            id_ for id_, push in self._box.pushes.items() if push.is_due and not (push.is_closed or push.is_answering)
        }
        if not due & self._open_ids():
            return None
        questions = self._inbox.questions(everywhere=self._channel.serves_linked_hosts)
        return next((each for each in questions if each["id"] in due), None)

    def _next_withdrawal(self) -> str | None:
        """Void the buttons of the questions that have closed, and name one whose message is still out."""
        pushes, open_ids = self._box.pushes, self._open_ids()
        for question, push in pushes.items():
            if not (push.is_closed or push.is_answering or self._is_open(question, push, open_ids)):
                push.spend()
                push.is_closed, push.is_due = True, bool(push.references)
                self._box.save_push(question)
        for question in [id_ for id_, push in pushes.items() if push.is_closed and not push.is_due][:-_CLOSED_KEPT]:
            del pushes[question]
            self._box.save_push(question)
        return next((question for question, push in pushes.items() if push.is_closed and push.is_due), None)

    async def _post(self, question: Mapping[str, Any], push: Push) -> None:
        if push.is_reminder and not await self._sender.has_spare_quota() and push.is_reminder:
            push.is_due = False
            return
        note = push.note
        message, offers = question_message(self._channel, question, note)
        if dict(push.buttons.values()) != offers:
            push.spend()
            push.buttons = {secrets.token_urlsafe(TOKEN_LENGTH * 3 // 4): offer for offer in offers.items()}
        message = replace(message, buttons={token: label for token, (label, _) in push.buttons.items()})
        push.title, push.text = message.title, question_alone(message, note)
        self._box.save_push(question["id"])
        self._box.commit()

        async def post() -> None:
            if push.references:
                reference = await self._channel.update(push.references[-1], message)
            else:
                reference = await self._channel.post(message)
            if reference and reference not in push.references:
                push.references = [*push.references, reference][-_REFERENCES_KEPT:]

        if await self._sender.attempt(post):
            push.is_due = push.note != note and not push.is_answering  # a press may have failed meanwhile
            self._box.save_push(question["id"])

    async def _withdraw(self, question: str, push: Push) -> None:
        """Take a message back. A refusal concerns this request alone, and holds up nothing else."""
        text = f"{push.answer or 'This question has closed.'}\n\n{push.text}"
        message = self._channel.cut_to_fit(Message(push.title, text, question=question))
        try:
            if await self._sender.has_spare_quota():
                await self._sender.bounded(lambda: self._channel.withdraw(push.references[-1], message))
                self._sender.backoff.succeed()
        except (OutageError, LimitError) as error:
            self._sender.fail(error)
            self._failed_withdrawals[question] += 1
            if self._failed_withdrawals[question] < _WITHDRAWAL_TRIES:
                return
        except ChannelError as error:
            self._sender.on_loss(f"a closed question stays on the phone, as it cannot be taken back: {error}")
        del self._failed_withdrawals[question]
        push.is_due, push.text = False, ""
        self._box.save_push(question)
