"""How one step is typed, and how we know that it worked.

Each procedure is a generator. It yields `Keys` and gets the result, or yields seconds and resumes after a new capture.
"""

import re
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Literal

from herd_hooks.engine.act.clearance import edited_path, find_option, find_passing_blocker
from herd_hooks.engine.events import Sent
from herd_hooks.engine.observe import hook_reports
from herd_hooks.engine.observe.states import close_incident
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane, as_seen
from herd_hooks.engine.state.records import Job
from herd_hooks.rules.model import Rule
from herd_hooks.rules.steps import LITERAL, ChooseStep, FillStep, Step, TextStep
from herd_hooks.screen.model import Dialog, TextField
from herd_hooks.screen.pasting import FOLDED_PASTE, as_message, before_enter, is_only
from herd_hooks.screen.plain import is_question
from herd_hooks.screen.profile import Profile

PATIENCE = 3
_STALL = 7  # on a busy machine, Qwen Code may draw nothing for seconds after a turn
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"


@dataclass(frozen=True, slots=True)
class Keys:
    keys: tuple[str, ...]
    at_cursor: bool = True
    take_back: bool = False
    edit: str | None = None
    decides: bool = True  # false for keys that only prepare the answer


@dataclass(frozen=True, slots=True)
class Outcome:
    """After `untyped` the program has read nothing, so the step can be tried again."""

    kind: Literal["done", "untyped", "blocked", "failed"]
    reason: str = ""


Procedure = Generator[Keys | float, Any, Outcome]


def deliver(ctx: Context, pane: Pane, job: Job, rule: Rule, step: Step) -> Procedure:
    dialog = pane.reading.dialog
    edit = edited_path(pane, dialog) if dialog and rule.needs_allow else None
    match step:
        case ChooseStep(labels) if dialog and _is_plain_yes(dialog, labels) and hook_reports.can_answer(ctx, pane):
            return (yield from _through_hook(ctx, pane, edit))
        case ChooseStep(labels) if dialog:
            return (yield from _choose(ctx, pane, job, dialog, labels, edit))
        case FillStep(text) if dialog and dialog.field:
            return (yield from _fill(ctx, pane, job, dialog, dialog.field, text))
        case TextStep(text) if pane.view.interface and text.strip():
            return (yield from _message(ctx, pane, job, pane.view.interface, text))
        case TextStep(text):
            keys: tuple[str, ...] = (LITERAL + text, "Enter") if text else ("Enter",)
        case _:
            keys = step.args
    is_asked = job.trigger == "prompt" or dialog is not None or is_question(pane.reading.prompt)
    # A busy program never holds its cursor still, and with no question on screen the cursor proves little.
    at_cursor = is_asked or job.attempts < 2
    take_back = not is_asked and pane.view.interface is None and pane.facts.program.has_shell_behind
    return _outcome((yield Keys(keys, at_cursor, take_back, edit)))


def _outcome(sent: Sent) -> Outcome:
    if sent.outcome in ("refused", "taken-back"):
        return Outcome("untyped", sent.reason)
    if sent.outcome == "forbidden":
        return Outcome("blocked", sent.reason)
    return Outcome("done" if sent.outcome == "sent" else "failed", sent.reason)


def _until(
    ctx: Context, pane: Pane, holds: Callable[[], object], first: float = 0.02, patience: float = PATIENCE
) -> Generator[float, Any, bool]:
    deadline, pause = ctx.now.steady + first + patience, 0.02
    yield first
    while not (pane.view.is_steady and holds()):
        if ctx.now.steady >= deadline:
            return False
        yield pause
        pause = min(pause * 1.5, 0.3) if pane.view.is_steady else 0.02
    return True


def _message(ctx: Context, pane: Pane, job: Job, profile: Profile, text: str) -> Procedure:
    """Agents drop an Enter that follows text too closely, and a stray Enter would approve a dialog."""
    if (box := pane.reading.input_box) and box.opening_keys:
        opened = _outcome((yield Keys(box.opening_keys, decides=False)))
        if opened.kind != "done":
            return opened
        if not (yield from _until(ctx, pane, lambda: _takes_text(pane) and find_passing_blocker(pane, job) is None)):
            return Outcome("failed", f"the input box took no text after {' '.join(box.opening_keys)}")
    text = as_message(profile, text)
    typed = before_enter(profile, text)
    typed = f"{_PASTE_START}{typed}{_PASTE_END}" if profile.paste else " ".join(typed.expandtabs(4).splitlines())
    at_cursor, take_back = pane.reading.state != "working", pane.facts.program.has_shell_behind
    pasted = _outcome((yield Keys((LITERAL + typed,), at_cursor, take_back, decides=False)))
    if pasted.kind != "done":
        return pasted
    return (yield from _submit(ctx, pane, job, profile, text))


def finish_message(ctx: Context, pane: Pane, job: Job, profile: Profile, *, may_press: bool) -> Procedure:
    """See a message through after a restart. Nothing is pasted again, and a slow agent gets time to show it."""
    text = as_message(profile, job.steps[0].args[0])
    if job.has_decided and (yield from _until(ctx, pane, lambda: _has_taken(pane, text), patience=_STALL)):
        return Outcome("done")
    if not may_press:
        return Outcome("failed", "a restart interrupted it")
    return (yield from _submit(ctx, pane, job, profile, text))


def _submit(ctx: Context, pane: Pane, job: Job, profile: Profile, text: str) -> Procedure:
    """Press Enter once the input box holds the text and nothing else, and see that the agent takes it."""

    def is_ready() -> bool:
        return _holds_only(pane, text) and find_passing_blocker(pane, job) is None

    def has_reacted() -> bool:
        box = pane.reading.input_box
        return box is None or box.content == "draft"

    presses = 0
    for attempt in range(6):
        is_shown = yield from _until(ctx, pane, is_ready, profile.submit_delay if attempt == 0 else 0.02)
        if not is_shown and attempt == 0 and not has_reacted():
            is_shown = (yield from _until(ctx, pane, has_reacted, patience=_STALL)) and is_ready()
        if not is_shown:
            return Outcome("failed", f"Enter was not pressed because {_what_changed(pane, job)}")
        entered = _outcome((yield Keys(("Enter",))))
        if entered.kind == "untyped":
            continue
        if entered.kind != "done" or (yield from _until(ctx, pane, lambda: _has_taken(pane, text))):
            return entered
        if pane.reading.input_box and not _holds_only(pane, text):
            return Outcome("failed", "Enter left other text in the input box")
        if (presses := presses + 1) == 2:
            break
    return Outcome("failed", "the agent did not take the message; it is still in the input box")


def _takes_text(pane: Pane) -> bool:
    box = pane.reading.input_box
    return box is not None and box.content != "draft" and not box.opening_keys and pane.reading.dialog is None


def _holds_only(pane: Pane, text: str) -> bool:
    box = pane.reading.input_box
    if pane.reading.dialog or box is None or box.content != "draft":
        return False
    return pane.view.interface is not None and is_only(pane.view.interface, box.text, text)


def _has_taken(pane: Pane, text: str) -> bool:
    """A draft that has merely changed proves nothing: Enter may have picked a completion."""
    box, state = pane.reading.input_box, pane.reading.state
    has_draft = box is not None and box.content == "draft" and pane.reading.dialog is None
    return not _holds_only(pane, text) and (state == "working" or (state != "unknown" and not has_draft))


def _what_changed(pane: Pane, job: Job) -> str:
    if blocker := find_passing_blocker(pane, job):
        return blocker.reason
    if pane.reading.dialog:
        return "a dialog opened"
    if pane.reading.input_box and pane.reading.input_box.content == "draft":
        return "the input box holds other text too"
    return "the text did not appear in the input box"


def _is_plain_yes(dialog: Dialog, labels: tuple[str, ...]) -> bool:
    return dialog.yes is not None and find_option([option.label for option in dialog.options], labels) == dialog.yes


def _through_hook(ctx: Context, pane: Pane, edit: str | None) -> Procedure:
    """A send without keys gets tmux's checks and receipt, and then the hook that waits says yes."""
    outcome = _outcome((yield Keys((), at_cursor=False, edit=edit)))
    if outcome.kind != "done":
        return outcome
    close_incident(ctx, pane, "prompt")
    return Outcome("done", "approved through the agent's hook")


def _choose(ctx: Context, pane: Pane, job: Job, dialog: Dialog, labels: tuple[str, ...], edit: str | None) -> Procedure:
    """Move one option at a time, and confirm only what a new capture shows as highlighted."""
    target = find_option([option.label for option in dialog.options], labels)
    if target is None or (dialog.highlight is None and not dialog.options[target].keys):
        return Outcome("blocked", "the menu shows no highlight")

    def highlight() -> int | None:
        shown = pane.reading.dialog
        return shown.highlight if shown and _identity(shown) == _identity(dialog) else None

    # Claude drops an Enter that comes just after a dialog opens, and a second one could land on the next dialog.
    prompt = pane.memory.incidents.get("prompt")
    too_early = (
        prompt.opened + pane.view.interface.confirm_delay - ctx.now.steady if prompt and pane.view.interface else 0
    )
    if too_early > 0:
        yield too_early
        return Outcome("untyped", "the dialog has only just opened")
    has_moved = False
    while not dialog.options[target].keys and (at := highlight()) != target:
        if at is None:
            return Outcome("failed", "the dialog changed while the highlight was being moved")
        moved = _outcome((yield Keys((dialog.moves[at < target],), decides=False)))
        if moved.kind != "done":
            return moved
        has_moved = True
        yield from _until(ctx, pane, lambda at=at: highlight() != at)  # type: ignore[misc]
        if not pane.view.is_steady or highlight() not in (None, at + (1 if at < target else -1)):
            return Outcome("failed", "the highlight did not move, so nothing was confirmed")
    if has_moved and (blocker := find_passing_blocker(pane, job)):
        return Outcome("untyped", blocker.reason)
    confirmed = _outcome((yield Keys(_option_keys(dialog, target), edit=edit)))
    if confirmed.kind != "done":
        return confirmed

    def is_gone() -> bool:
        shown = pane.reading.dialog
        return shown is None or (_identity(shown), _words(shown.above)) != (_identity(dialog), _words(dialog.above))

    if (yield from _until(ctx, pane, is_gone)):
        return Outcome("done", f'picked "{dialog.options[target].label}"')
    return Outcome("failed", "the dialog is still there")


def _fill(ctx: Context, pane: Pane, job: Job, dialog: Dialog, field: TextField, text: str) -> Procedure:
    """Move to the dialog's field, paste the text, and press Enter only once a new capture shows it there.

    The field rewrites its option, so the dialog is known by its question and its other options.
    """

    def highlight() -> int | None:
        if (shown := pane.reading.dialog) is None:
            return None
        is_same = (shown.question, shown.options[: field.at]) == (dialog.question, dialog.options[: field.at])
        return shown.highlight if is_same else None

    if dialog.highlight == field.at:
        return Outcome("blocked", "its field may hold some words already; go on at the pane")
    while (at := highlight()) != field.at:
        if at is None:
            return Outcome("failed", "the dialog changed while the highlight was being moved")
        moved = _outcome((yield Keys((dialog.moves[at < field.at],), decides=False)))
        if moved.kind != "done":
            return moved
        if not (yield from _until(ctx, pane, lambda at=at: highlight() not in (None, at))):  # type: ignore[misc]
            return Outcome("failed", "the highlight did not move, so nothing was typed")
    before = pane.reading.lines

    def is_drawn_anew() -> bool:
        return highlight() == field.at and pane.reading.lines != before

    def shows_the_text() -> bool:
        new = "".join(line for line in pane.reading.lines if line not in before)
        if not (is_drawn_anew() and (shown := pane.reading.dialog)):
            return False
        last_row = _ink(shown.options[field.at].label).lstrip(">")  # all that a field of one row shows
        is_the_end = bool(last_row) and _ink(text).endswith(last_row)
        return is_the_end or _ink(text)[-20:] in _ink(new) or FOLDED_PASTE.search(new) is not None

    paste = f"{LITERAL}{_PASTE_START}{before_enter(None, text)}{_PASTE_END}"
    typing = [((paste,), shows_the_text, "the text did not appear in the field")]
    opening = [(field.opening_keys, is_drawn_anew, "the field did not open")] if field.opening_keys else []
    delay = pane.view.interface.submit_delay if pane.view.interface else 0
    for keys, has_worked, failure in (*opening, *typing):
        before = pane.reading.lines
        pressed = _outcome((yield Keys(keys, take_back=pane.facts.program.has_shell_behind, decides=False)))
        if pressed.kind != "done":
            return Outcome("failed", pressed.reason)
        if not (yield from _until(ctx, pane, has_worked, delay)):
            return Outcome("failed", f"{failure}, so nothing was confirmed")
    if blocker := find_passing_blocker(pane, job):
        return Outcome("failed", f"Enter was not pressed because {blocker.reason}")
    if (entered := _outcome((yield Keys(("Enter",))))).kind != "done":
        return Outcome("failed", entered.reason)
    if (yield from _until(ctx, pane, lambda: highlight() != field.at)):
        return entered
    return Outcome("failed", "the dialog is still there, with the text in its field")


def _ink(text: str) -> str:
    """Without the spaces and frames that wrapping puts into it."""
    return re.sub(r"[\s\u200b─-▟]", "", text)


def _option_keys(dialog: Dialog, target: int) -> tuple[str, ...]:
    return dialog.options[target].keys or ("Enter",)


def _words(text: str) -> str:
    """Without the timers and blinking bullets that change while a dialog waits."""
    return re.sub(r"[\W\d]", "", text)


def _identity(dialog: Dialog) -> object:
    dialog = as_seen(dialog)
    subject = dialog.readings, dialog.truncated, dialog.widens_sandbox, dialog.is_reserved
    return dialog.kind, dialog.question, subject, dialog.options, dialog.has_focus
