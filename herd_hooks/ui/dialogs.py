"""Small windows over a page."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Static

from herd_hooks.ui.text import plain

Result = TypeVar("Result")


class Dialog(ModalScreen[Result | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    @abstractmethod
    def body(self) -> ComposeResult:
        """The widgets inside the frame."""

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = plain(self._heading)
            yield from self.body()
        yield Footer(compact=True)

    def action_close(self) -> None:
        self.dismiss(None)


class Confirm(Dialog[bool]):
    """Enter does not confirm, so that a key pressed twice destroys nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "yes", "Yes"), Binding("n", "refuse", "No")]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))
        yield Static(plain("y: yes    n: no", "bold"), classes="spaced")

    async def ask(self, asker: Widget) -> bool:
        """Only from a worker."""
        answer = await asker.app.push_screen_wait(self)
        return answer is True

    def action_yes(self) -> None:
        self.dismiss(True)

    def action_refuse(self) -> None:
        self.dismiss(False)


class Reading(Dialog[None]):
    """Something to read and scroll."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark,f1,w", "close", show=False)]

    def __init__(self, title: str, parts: Sequence[RenderableType]) -> None:
        super().__init__(title)
        self._parts = parts

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for index, part in enumerate(self._parts):
                yield Static(part, classes="spaced" if index else "")
