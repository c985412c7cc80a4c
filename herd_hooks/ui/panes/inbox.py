"""The part of the first page that answers. A reply goes to the id that was on the card when its key was pressed."""

from abc import abstractmethod
from functools import partial

from textual import events, work
from textual.binding import Binding

from herd_hooks.errors import HerdError
from herd_hooks.text.naming import address
from herd_hooks.text.questions import who
from herd_hooks.ui.link import Link, Message
from herd_hooks.ui.page import Page
from herd_hooks.ui.panes.answering import OptionPicker, ReadingTime, ReplyBox, SecondAsking
from herd_hooks.ui.panes.question_card import QuestionCard, takes_a_reason

ANSWER_KEYS = (
    Binding(
        "y", "answer('yes')", show=False, key_display="y n a", tooltip="Answer yes, for this once; no; yes, and always"
    ),
    Binding("n", "answer('no')", show=False),
    Binding("a", "answer('always')", show=False),
    Binding(
        "o", "answer('option')", show=False, key_display="o r", tooltip="Answer with another option, or type a reply"
    ),
    Binding("r", "answer('reply')", show=False),
)


class InboxPage(Page):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.card = QuestionCard()
        self._question: Message | None = None
        self._known: set[str] = set()
        self._reading = ReadingTime()
        self._drafts: dict[str, str] = {}  # by pane: replies that were refused

    @abstractmethod
    def take_move(self) -> None:
        """Show the selected pane now, if the person has moved to it. The list tells of that only later."""

    def show_question(self, question: Message | None, *, is_chosen: bool) -> None:
        """One that the person has moved to takes a key once it is drawn. One that came by itself must first be read."""
        if question and question["id"] != (self._question or {}).get("id"):
            self._reading.begin(self, at_once=is_chosen and question["id"] in self._known)
        self._question, self._known = question, {each["id"] for each in self.link.questions.values()}
        self.card.show(question)
        self.set_class(question is not None, "asking")

    def on_screen_resume(self) -> None:
        """A dialog or another page has hidden the card, and its last key may be repeated."""
        self._reading.begin(self)

    def refuses(self, key: events.Key) -> bool:
        self.take_move()
        is_an_answer = self._question is not None and any(key.key == each.key for each in ANSWER_KEYS)
        if is_refused := key.is_printable and self._reading.refuses(key, is_an_answer=is_an_answer):
            self.app.clear_notifications()
            self.notify("This question is new, so the key was not taken.", severity="warning", timeout=2)
        return is_refused

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "answer":
            return not self.has_class("zoom-log")
        return True

    def action_answer(self, how: str) -> None:
        if (question := self._question) is None:
            self.say("This pane asks nothing; Space selects the next that needs you")
        elif how == "yes" and question["yes"]:
            self._reply(question, question["yes"], yes=True)
        elif how == "always":
            self._allow_for_good(question)
        elif how == "no" and (question["no"] or takes_a_reason(question)):
            self._send(question, yes=False)
        elif how == "reply" and (question["takes_text"] or takes_a_reason(question)):
            box = ReplyBox(question, self._drafts.get(address(question), ""))
            self.app.push_screen(box, partial(self._take_text, question))
        elif question["options"]:
            self.app.push_screen(OptionPicker(question), partial(self._take_option, question))
        else:
            self.say("Press r to type a reply" if question["takes_text"] else "Press Enter, and answer it at the pane")

    def _allow_for_good(self, question: Message) -> None:
        def send_if_sure(is_sure: bool | None) -> None:
            if is_sure:
                self._send(question, yes=True, always=True)

        if question.get("takes_always"):
            why = f"The guard will allow this command in {question['project']} from now on."
            self.app.push_screen(SecondAsking(question, question["yes"], why), send_if_sure)
        else:
            self.say("This cannot be allowed for good, so no key was sent")

    def _take_option(self, question: Message, label: str | None) -> None:
        if label is not None:
            self._reply(question, label, is_a_no=label == question["no"], option=label)

    def _take_text(self, question: Message, text: str | None) -> None:
        if text is None:
            return
        self._drafts[address(question)] = text
        if question["takes_text"]:
            self._reply(question, text, text=text)
        else:
            self._send(question, yes=False, text=text)

    def _reply(self, question: Message, words: str, *, is_a_no: bool = False, **reply: object) -> None:
        def send_if_sure(is_sure: bool | None) -> None:
            if is_sure:
                self._send(question, force=question["needs_force"], **reply)

        if is_a_no or (self.card.shows_it_whole and not question["needs_force"]):
            self._send(question, **reply)
        else:
            self.app.push_screen(SecondAsking(question, words), send_if_sure)

    def _send(self, question: Message, **reply: object) -> None:
        self._question = None  # at once: the next key may be waiting already
        self._deliver(question, reply)

    @work
    async def _deliver(self, question: Message, reply: Message) -> None:
        try:
            await self.link.answer(question, **reply)
        except HerdError as error:
            self.say_error(f"{who(question)}: {error}")
        else:
            self._drafts.pop(address(question), None)
