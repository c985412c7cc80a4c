"""What a person's reply means at a question: the steps that type it."""

import re
from collections.abc import Sequence

from herd_hooks.engine.act.clearance import plain_label
from herd_hooks.engine.events import Reply
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Question
from herd_hooks.engine.stop import Remedy
from herd_hooks.rules.steps import AskStep, ChooseStep, FillStep, KeysStep, Step, TextStep, WaitStep
from herd_hooks.rules.task_text import plain_text
from herd_hooks.rules.templates import without_controls
from herd_hooks.rules.values import MAX_TEXT_LENGTH
from herd_hooks.screen.model import TextField

_YES, _NO = re.compile("y|yes"), re.compile("n|no")


class ReplyError(ValueError):
    """The message gives the fix."""


def yes_and_no(pane: Pane, question: Question) -> tuple[int | None, int | None]:
    """The options that are the plain, this-once yes and the plain no. For a dialog, the agent's profile says."""
    dialog = pane.reading.dialog
    if question.stop:
        return None, None
    if question.kind not in ("prompt", "ask", "closing"):
        is_shown = dialog is not None and tuple(option.label for option in dialog.options) == question.options
        return (dialog.yes, dialog.no) if dialog and is_shown else (None, None)
    return _only(question.options, _YES), _only(question.options, _NO)


def text_option(pane: Pane, question: Question) -> str | None:
    """The option that cannot be picked without a text."""
    dialog = pane.reading.dialog
    if question.stop or not (dialog and dialog.field and question.takes_text) or dialog.field.may_be_empty:
        return None
    return next(iter(question.options[dialog.field.at :]), None) if question.kind not in ("prompt", "ask") else None


def _only(labels: Sequence[str], wanted: re.Pattern[str]) -> int | None:
    fitting = [number for number, label in enumerate(labels) if wanted.fullmatch(plain_label(label))]
    return fitting[0] if len(fitting) == 1 else None


def plan_reply(pane: Pane, question: Question, reply: Reply) -> tuple[Step, ...]:
    is_dialog = question.kind not in ("prompt", "ask")
    if question.stop:
        remedy = remedy_in(question, reply)
        messages = [_text(each, is_message=True) for each in (remedy.messages if remedy else [reply.text or ""])]
        return tuple(step for message in messages for step in (WaitStep("idle"), message))[1:]
    if question.kind == "closing":
        return (_message_for(question, reply),)
    field = pane.reading.dialog.field if is_dialog and pane.reading.dialog else None
    if field and reply.text and reply.text.strip() and _goes_into(field, question, reply):
        return (FillStep(" ".join(_text(reply.text, is_message=True).text.replace("\t", " ").split("\n"))),)
    if reply.yes is None and reply.option is None:
        if field and question.takes_text:
            raise ReplyError("the reply is empty; write something")
        if reply.text is None or not question.takes_text:
            raise ReplyError(f"it takes no text; {_choices(question)}")
        return (_text(reply.text, is_message=False),)
    if reply.text is not None and not (reply.yes is False and is_dialog):
        raise ReplyError("only an agent's dialog takes a text beside an answer, and only beside no; give one of them")
    reason = (_text(reply.text, is_message=True),) if reply.text and reply.text.strip() else ()
    yes, no = yes_and_no(pane, question)
    if reply.option is None:
        picked = yes if reply.yes else no
    else:
        picked = _only(question.options, re.compile(re.escape(plain_label(reply.option))))
    is_empty_field = field is not None and picked == field.at and not field.may_be_empty
    if is_empty_field and picked != no:
        raise ReplyError(f"the option {reply.option!r} needs a text; give that instead")
    if is_empty_field or (picked is None and reply.yes is False and is_dialog):
        return (KeysStep(("Escape",)), *reason)
    if picked is None:
        wanted = f"option {reply.option!r}" if reply.option is not None else f"plain {'yes' if reply.yes else 'no'}"
        raise ReplyError(f"it has no {wanted}; {_choices(question)}")
    if (job := pane.memory.job(question.asker)) and isinstance(ask := job.steps[0], AskStep):
        return (TextStep(ask.options[picked][1]),)
    label = question.options[picked]
    if is_dialog:
        return (ChooseStep((label,)), *reason)
    return (TextStep(label.lower() if re.search(r"\byes\b", question.text, re.IGNORECASE) else label[0].lower()),)


def remedy_in(question: Question, reply: Reply) -> Remedy | None:
    """The remedy that a reply to a stop picks, by its label or its first message. None for any other typed reply."""
    if reply.yes is not None or reply.always:
        raise ReplyError(f"it has no plain yes or no; {_choices(question)}")
    if reply.option is None:
        if not question.takes_text:
            raise ReplyError(f"it takes no text; {_choices(question)}")
        if not plain_text(reply.text or "").strip():
            raise ReplyError("the reply is empty; write something")
        remedies = question.stop.remedies if question.stop else ()
        # `/compact` alone would leave the cut turn undone.
        return next((each for each in remedies if each.messages[:1] == ((reply.text or "").strip(),)), None)
    if reply.text is not None:
        raise ReplyError("it takes an option or a text, not both; give one of them")
    picked = _only(question.options, re.compile(re.escape(plain_label(reply.option))))
    if picked is None or question.stop is None:
        raise ReplyError(f"it has no option {reply.option!r}; {_choices(question)}")
    return question.stop.remedies[picked]


def _message_for(question: Question, reply: Reply) -> TextStep:
    word = None if reply.yes is None else "Yes" if reply.yes else "No"
    if reply.option is not None and (word := reply.option.capitalize()) not in question.options:
        raise ReplyError(f"it has no option {reply.option!r}; {_choices(question)}")
    if not (text := ". ".join(filter(None, [word, reply.text and reply.text.strip()]))):
        raise ReplyError("the reply is empty; write something")
    return _text(text, is_message=True)


def _goes_into(field: TextField, question: Question, reply: Reply) -> bool:
    """A field is the agent's own way to refuse with a reason, but a question's would make the reason an answer."""
    if reply.option is not None:
        return plain_label(reply.option) == plain_label(question.options[field.at])
    return question.takes_text if reply.yes is None else not reply.yes and question.kind != "question"


def approval_in(pane: Pane, question: Question, step: Step) -> bool | None:
    """True for the plain yes, False for the plain no, and None for anything else."""
    yes, no = (at if at is None else plain_label(question.options[at]) for at in yes_and_no(pane, question))
    match step:
        case ChooseStep(labels):
            return next((said == yes for said in map(plain_label, labels) if said in (yes, no)), None)
        case FillStep() if question.kind != "question":
            return False
        case TextStep(text) if question.kind == "prompt":
            return {"y": True, "yes": True, "n": False, "no": False}.get(text.strip().lower())
    return False if step == KeysStep(("Escape",)) else None


def _text(text: str, *, is_message: bool) -> TextStep:
    if len(text) > MAX_TEXT_LENGTH:
        raise ReplyError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters; shorten it")
    if is_message:
        return TextStep(plain_text(text))
    lines = [without_controls(line) for line in text.splitlines()]
    if len(lines) > 1:
        raise ReplyError("a prompt takes one line, and the next would answer whatever follows; give one line")
    return TextStep("\n".join(lines))


def _choices(question: Question) -> str:
    if question.options:
        return f"its options are {', '.join(map(repr, question.options))}"
    return "reply with a text" if question.takes_text else "answer it at the pane"
