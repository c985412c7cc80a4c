"""From a key to a reply: the wait that keeps a key off a question that nobody has read, and the dialogs on the way."""

import math
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.message import Message as Stamped
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from herd_hooks.text.questions import who
from herd_hooks.ui.dialogs import Dialog, Result
from herd_hooks.ui.fields import Entry
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Message
from herd_hooks.ui.panes.question_card import question_lines
from herd_hooks.ui.text import lines_of, plain

READING_TIME = 0.7
_ADVISED_AGAINST = "The guard advises against it."


class ReadingTime:
    """Refuses a key that was on its way before the question was drawn, and all that follow it without a pause.

    So neither a key that is held down nor the rest of a sentence answers anything. It goes by when a key was read
    from the terminal, since a busy program handles it later.
    """

    def __init__(self) -> None:
        self._ready_at = self._quiet_at = -math.inf
        self._undrawn = 0

    @property
    def is_drawn(self) -> bool:
        return not self._undrawn

    def begin(self, shown_on: Widget, *, at_once: bool = False) -> None:
        """The time counts from the widget's next drawing."""

        def drawn() -> None:
            self._undrawn -= 1
            self._ready_at = Stamped().time + (0 if at_once else READING_TIME)

        self._undrawn += shown_on.call_after_refresh(drawn)

    def refuses(self, key: events.Key, *, is_an_answer: bool) -> bool:
        is_early = key.time < self._quiet_at or (is_an_answer and (not self.is_drawn or key.time < self._ready_at))
        if is_early:
            self._quiet_at = key.time + READING_TIME
        return is_early


class _AboutAQuestion(Dialog[Result]):
    def __init__(self, question: Message) -> None:
        super().__init__(who(question))
        self._question = question

    def _words(self) -> VerticalScroll:
        return VerticalScroll(Static(lines_of(question_lines(self._question))), classes="asked")


class SecondAsking(_AboutAQuestion[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [("y", "dismiss(True)", "Yes, send it"), ("n", "dismiss(False)", "Go back")]

    def __init__(self, question: Message, answer: str, why: str = "") -> None:
        super().__init__(question)
        self._answer, self._reading = answer, ReadingTime()
        self._why = why or (_ADVISED_AGAINST if question["needs_force"] else "It did not fit; here is all of it.")
        self._is_begun = False

    def body(self) -> ComposeResult:
        yield Static(plain(f"{self._why} Send {self._answer!r}?", "bold"))
        yield self._words().add_class("spaced")

    def on_mount(self) -> None:
        self._reading.begin(self)
        self._is_begun = True

    def refuses(self, key: events.Key) -> bool:
        return key.key == "y" and (not self._is_begun or self._reading.refuses(key, is_an_answer=True))


class OptionPicker(_AboutAQuestion[str]):
    AUTO_FOCUS = "GroupedList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "Pick", priority=True),
        *(Binding(str(number), f"pick({number - 1})", show=False) for number in range(1, 10)),
    ]

    def body(self) -> ComposeResult:
        yield self._words()
        yield GroupedList(classes="spaced")

    def on_mount(self) -> None:
        labels = self._question["options"]
        rows = [(str(at), plain(f"{at + 1} ", "bold yellow") + plain(label)) for at, label in enumerate(labels)]
        self.query_one(GroupedList).show(rows)

    @on(OptionList.OptionSelected)
    def _pick_clicked(self) -> None:
        self.action_pick()

    def action_pick(self, at: int | None = None) -> None:
        at = int(self.query_one(GroupedList).key or 0) if at is None else at
        if at < len(self._question["options"]):
            self.dismiss(self._question["options"][at])


class ReplyBox(_AboutAQuestion[str]):
    AUTO_FOCUS = "Entry"

    def __init__(self, question: Message, draft: str) -> None:
        super().__init__(question)
        self._draft = draft

    def body(self) -> ComposeResult:
        yield self._words()
        hint = "your reply" if self._question["takes_text"] else "it is refused; say what to do instead"
        yield Entry(self._draft, placeholder=f"{hint}, then Enter").add_class("spaced")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.dismiss(submitted.value)
