"""A message and a bell on each attached tmux client."""

import contextlib

from herd_hooks.notify.channel import Channel, Message
from herd_hooks.system.tmux import people
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError


class TmuxClients(Channel):
    keeps_for = 60

    def __init__(self, setting: tuple[bool, bool], batches: Batches) -> None:
        super().__init__()
        (self._shows_message, self._rings_bell), self._batches = setting, batches

    async def post(self, message: Message) -> None:
        text = f"{message.title}: {message.text}"
        with contextlib.suppress(TmuxError):  # a client may detach at any moment
            await people.show_message(self._batches, text, message=self._shows_message, bell=self._rings_bell)


CHANNEL = TmuxClients
