"""The selected pane's question: its words, the whole command, the guard's verdict, and the keys that answer it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from herd_hooks.text.naming import folder_label
from herd_hooks.text.questions import describe_question
from herd_hooks.ui.link import Message
from herd_hooks.ui.text import lines_of, plain

_VERDICT_STYLES = {"allow": "green", "ask": "yellow", "deny": "bold red"}


def question_lines(question: Message) -> list[Text]:
    shown = describe_question(question)
    lines = [plain(shown.text), *(plain(line, "bold cyan") for line in shown.subject)]
    verdict = shown.verdict.partition("; to allow it, add ")[0]  # that would repeat the command, and crowd it out
    return [*lines, plain(verdict, _VERDICT_STYLES.get(question["verdict"], ""))] if verdict else lines


def takes_a_reason(question: Message) -> bool:
    """An agent's dialog can be refused with words, and left with Escape."""
    return question["kind"] not in ("prompt", "ask", "closing", "stopped")


def _key_lines(question: Message) -> list[Text]:
    others = [label for label in question["options"] if label not in (question["yes"], question["no"])]
    keys = {
        "y": question["yes"],
        "a": question.get("takes_always") and f"Yes, and always in {folder_label(question['project'] or '', None)}",
        "n": question["no"] or (takes_a_reason(question) and "Dismiss it"),
        "o": "Another option" if question["yes"] and others[1:] else " | ".join(others),
        "r": "Type a reply" if question["takes_text"] else takes_a_reason(question) and "No, and say why",
    }
    lines = [plain(f"{key} ", "bold yellow") + plain(label) for key, label in keys.items() if label]
    return lines or [plain("Enter ", "bold yellow") + plain("Answer it at the pane")]


class QuestionCard(VerticalScroll):
    def __init__(self) -> None:
        super().__init__()
        self._waited, self._words, self._keys = Static(), Static(), Static(classes="spaced")
        self._shown: str | None = None

    def compose(self) -> ComposeResult:
        yield from (self._waited, self._words, self._keys)

    @property
    def shows_it_whole(self) -> bool:
        return self._words.virtual_region.bottom <= self.scroll_y + self.size.height

    def show(self, question: Message | None) -> None:
        self.display = question is not None
        if question is None:
            return
        if self._shown != question["id"]:
            self._shown = question["id"]
            self.scroll_home(animate=False)
        self._waited.update(plain(f"{question['kind']}, {describe_question(question).waited}", "dim"))
        self._words.update(lines_of(question_lines(question)))
        self._keys.update(lines_of(_key_lines(question)))
