"""Count how often in a row rules have approved one command, with nothing else happening in between."""

import re

from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Claim, Question, Repeats
from herd_hooks.text.checksum import hex_checksum

# A tool's row for an edit that needed no approval, such as `Update(src/cart.js)` or `Edited cart.js (+1 -1)`.
_EDIT = re.compile(
    r"\W{0,6}(?:Update|(?:Multi)?Edit(?:ed)?|Write(?:File)?|Wrote|Added|Applied edit to)[ (]+\S*[./]\S", re.I
)
_EDIT_ROWS = 4


def count_answer(pane: Pane, question: Question, given: Claim) -> None:
    repeats, command = pane.memory.repeats, _digest(question.subject)
    if given.by != "rule" or question.kind != "permission" or given.approves is False:
        forget_repeats(pane)
    elif repeats and repeats.command == command:
        repeats.count += 1
    else:
        pane.memory.repeats = Repeats(command, 1, last_edit(pane))


def forget_repeats(pane: Pane) -> None:
    pane.memory.repeats = None


def follow_edits(pane: Pane) -> None:
    if (repeats := pane.memory.repeats) and last_edit(pane) not in ("", repeats.last_edit):
        forget_repeats(pane)


def brake(ctx: Context, pane: Pane) -> str | None:
    """Why no rule may answer the dialog on the screen."""
    repeats, most, dialog = pane.memory.repeats, ctx.config.settings.max_repeats, pane.reading.dialog
    if most and repeats and dialog and repeats.count >= most and repeats.command == _digest(dialog.subject):
        return f"it was approved {repeats.count} times in a row with nothing else in between (`max_repeats`)"
    return None


def last_edit(pane: Pane) -> str:
    """A digest of the last edit that the transcript shows; empty if it shows none."""
    return _last_edit_in(pane.reading.transcript)


def shows_new_edit(pane: Pane, rows: tuple[str, ...]) -> bool:
    return bool(shown := _last_edit_in(rows)) and shown != last_edit(pane)


def _last_edit_in(rows: tuple[str, ...]) -> str:
    at = next((at for at in range(len(rows) - 1, -1, -1) if rows[at] and _EDIT.match(rows[at])), None)
    return "" if at is None else _digest(re.sub(r"\W", "", "\n".join(rows[at : at + _EDIT_ROWS]).partition("\n\n")[0]))


def _digest(text: str) -> str:
    return hex_checksum("".join(text.split()))
