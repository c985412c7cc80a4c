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
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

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


class Confirm(Dialog[bool]):
    """Enter does not confirm, so that a key pressed twice destroys nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [("y", "dismiss(True)", "Yes"), ("n", "dismiss(False)", "No")]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))
        yield Static(plain("y: yes    n: no", "bold"), classes="spaced")

    async def ask(self, asker: Widget) -> bool:
        """Only from a worker."""
        return await asker.app.push_screen_wait(self) is True


class Reading(Dialog[None]):
    """Something to read and scroll."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark,f1,w", "dismiss", show=False)]

    def __init__(self, title: str, parts: Sequence[RenderableType]) -> None:
        super().__init__(title)
        self._parts = parts

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for index, part in enumerate(self._parts):
                yield Static(part, classes="spaced" if index else "")
