"""The line of a dialog that says why its last request was refused."""

import asyncio
from collections.abc import Callable

from textual.widgets import Static

from herd_hooks.errors import HerdError
from herd_hooks.ui.text import plain


class TroubleLine(Static):
    def __init__(self) -> None:
        super().__init__()
        self.display = False

    async def attempt(self, call: Callable[[], object]) -> bool:
        """Make a blocking call in a thread, and return whether it worked. A refusal is shown."""
        self.display = False
        try:
            await asyncio.to_thread(call)
        except HerdError as error:
            self.show(error)
            return False
        return True

    def show(self, error: HerdError) -> None:
        self.update(plain(f"✗ {error}", "red"))
        self.display = True
