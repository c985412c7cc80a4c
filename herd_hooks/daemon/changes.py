"""Announce changes to the parts of the daemon that follow them, so that no part needs to know another."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec

Arguments = ParamSpec("Arguments")

_GATHER = 0.1  # setting a tmux option redraws every client


class Listeners(Generic[Arguments]):
    """Functions that are called in the order in which they were added."""

    def __init__(self) -> None:
        self._all: list[Callable[Arguments, object]] = []

    def add(self, listener: Callable[Arguments, object]) -> None:
        self._all.append(listener)

    @contextlib.contextmanager
    def calling(self, listener: Callable[Arguments, object]) -> Iterator[None]:
        """Add a listener for the length of a `with` block."""
        self._all.append(listener)
        try:
            yield
        finally:
            self._all.remove(listener)

    def announce(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        for listener in list(self._all):
            listener(*args, **kwargs)


class Changes:
    def __init__(self) -> None:
        self.pane = Listeners[[str]]()  # at once, with the pane's id, or "" for what concerns no one pane
        self.gathered = Listeners[[]]()  # once for a burst of changes, here or on a linked host
        self.config = Listeners[[]]()  # after the engine has taken up a new config
        self.remote_entry = Listeners[[dict[str, Any]]]()  # an entry of a linked host's log
        self._is_due = False

    def note(self, pane: str) -> None:
        """Something that a status shows has changed in this pane."""
        self.gather()
        self.pane.announce(pane)

    def gather(self) -> None:
        """Call the listeners of `gathered` soon."""
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_later(_GATHER, self._announce_gathered)

    def _announce_gathered(self) -> None:
        self._is_due = False
        self.gathered.announce()
