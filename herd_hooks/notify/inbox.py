"""What a channel with answers needs from the daemon."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from herd_hooks.engine.events import Answerer, Reply


class Inbox(Protocol):
    """With `everywhere`, the questions of the linked hosts count too."""

    def open_question_ids(self, *, everywhere: bool) -> set[str]:
        """Also of those that are being answered."""

    def questions(self, *, everywhere: bool) -> Sequence[Mapping[str, Any]]:
        """Those that wait for the person, oldest first."""

    def is_out_of_reach(self, host: str) -> bool:
        """Whether nothing is known now of a linked host's questions."""

    async def seconds_since_input(self) -> float:
        """How long ago anybody last used a tmux client."""

    async def answer(self, question: str, host: str | None, by: Answerer, reply: Reply) -> str | None:
        """Pass in an answer. Returns why it did not take effect, if it did not."""

    async def run_command(self, name: str, argument: str) -> str:
        """Carry out a chat's command, such as `status`, and return what to tell the person."""
