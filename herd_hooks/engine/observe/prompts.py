"""Tell a new prompt from the one that was there before: a repaint, a resize or our echo is not new."""

import re

from herd_hooks.engine.observe.capture_schedule import QUIET, capture_at
from herd_hooks.engine.observe.states import close_incident, keep_incident
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane, as_seen
from herd_hooks.engine.state.records import Incident
from herd_hooks.guard.secrets import redact
from herd_hooks.screen.model import Dialog
from herd_hooks.screen.plain import is_question
from herd_hooks.text.checksum import hex_checksum

# An agent that has had our answer this long, and shows the same dialog under other text, is asking again.
REPEATED_DIALOG_AFTER = 3
_NAME = re.compile(r"\b[^\W\d]\w*")


def update_prompt(ctx: Context, pane: Pane) -> Incident | None:
    """The incident of the prompt or dialog that is on the screen now."""
    if pane.reading.dialog:
        return _update_dialog(ctx, pane, pane.reading.dialog)
    if pane.view.interface is None:
        return _update_line(ctx, pane)
    if pane.reading.state not in ("unknown", "starting"):
        _close(ctx, pane)
    return None


def note_send(pane: Pane) -> None:
    pane.trail.stream_at_answer = (pane.stream.row, pane.stream.wipes)


def note_answer(ctx: Context, prompt: Incident) -> None:
    prompt.answered = ctx.now.steady


def _update_dialog(ctx: Context, pane: Pane, dialog: Dialog) -> Incident | None:
    key = f"{dialog.kind} {digest(dialog.question + as_seen(dialog).subject, keep_digits=True)}"
    context, width = digest(dialog.above, keep_digits=False), pane.view.capture.width or 0
    old = pane.memory.incidents.get("prompt")
    if old and old.width != width and old.key.split()[0] == dialog.kind:
        old.key, old.context, old.width = key, context, width  # a resize may cut or uncover its text
    if old and old.key == key and old.answered is None:
        old.context = context
    elif old and old.key == key and old.answered is not None and old.context != context:
        if ctx.now.steady < old.answered + REPEATED_DIALOG_AFTER:
            capture_at(ctx, pane, old.answered + REPEATED_DIALOG_AFTER)
        elif not pane.facts.has_unread_input:
            _close(ctx, pane)
    elif old and old.key != key:
        _close(ctx, pane)
    incident = keep_incident(ctx, pane, "prompt", key)
    if incident and not incident.width:
        incident.context, incident.width = context, width
    return incident


def digest(text: str, *, keep_digits: bool) -> str:
    """Blind to wrapping; without digits also to timers and blinking bullets."""
    kept = re.sub(r"[\s│]" if keep_digits else r"[\W\d]", "", text)
    return hex_checksum(kept)


def _update_line(ctx: Context, pane: Pane) -> Incident | None:
    line, width = pane.reading.prompt.strip(), pane.view.capture.width or 0
    row = pane.facts.history + (pane.view.capture.cursor or (0, 0))[1]
    if pane.facts.program.kind == "shell" and pane.view.is_quiet and line:
        pane.trail.last_shell_prompt, pane.trail.last_question = line, ""
    old = pane.memory.incidents.get("prompt")
    if old and _is_same_text(old, line):
        if not _is_asked_again(ctx, pane, old, row, width):
            _note_place(pane, old, row, width)
            if pane.view.is_quiet and not pane.trail.settled:
                pane.trail.settled = line
            if old.answered is None:
                old.key = line
            return old
    elif old and old.fired and not pane.view.is_quiet and row <= old.row and not is_question(line):
        return None  # perhaps half of a repaint
    _close(ctx, pane)
    incident = keep_incident(ctx, pane, "prompt", line) if line else None
    if incident:
        _note_place(pane, incident, row, width)
        pane.trail.settled = line if pane.view.is_quiet else ""
    return incident


def _note_place(pane: Pane, incident: Incident, row: int, width: int) -> None:
    if incident.answered is None or incident.width != width:
        incident.context = _words_above(pane)
    incident.row, incident.width, incident.history = row, width, pane.facts.history
    pane.trail.stream_at_capture = (pane.stream.row, pane.stream.wipes)


def _words_above(pane: Pane) -> str:
    """Blind to clocks and counters, but not to a number within a name."""
    return digest(" ".join(_NAME.findall("\n".join(pane.reading.above))), keep_digits=True)


def _old_row(pane: Pane, old: Incident) -> int:
    """Rows count from the top of the history, which `clear-history` and a wipe take away without moving anything."""
    lost, (row, wipes) = old.history - pane.facts.history, pane.trail.stream_at_capture
    is_unmoved = pane.stream.wipes != wipes or (pane.stream.row == row and _words_above(pane) == old.context)
    return old.row - lost if lost > 0 and is_unmoved else old.row


def _is_same_text(old: Incident, line: str) -> bool:
    if not line:
        return False
    if line.startswith(old.key) or any(_leads_alike(old.key, line, matched) for matched in old.fired.values()):
        return True
    return old.key.startswith(line) or ("[redacted]" in old.key and redact(line).startswith(old.key))


def _leads_alike(old_line: str, line: str, matched: str) -> bool:
    """A spinner or a clock may change around a question; other words before it make it another question."""
    old_lead, lead = (digest(text.partition(matched or text)[0], keep_digits=False) for text in (old_line, line))
    return bool(matched) and matched in line and lead == old_lead


def _is_asked_again(ctx: Context, pane: Pane, old: Incident, row: int, width: int) -> bool:
    if old.answered is not None and pane.facts.has_unread_input:
        return False
    is_also_above = any(line.lstrip().startswith(old.key) for line in pane.reading.above)
    if width != old.width:  # lines have been wrapped anew, so rows say nothing
        return (
            is_also_above
            and pane.trail.stream_at_answer is not None
            and pane.stream.row > pane.trail.stream_at_answer[0]
        )
    if row != _old_row(pane, old):
        # A question that we have not answered may only have been pushed down by other output.
        return old.answered is not None or not old.fired or is_also_above
    if old.answered is None or pane.trail.stream_at_answer is None:
        return False
    # On a wiped screen the same question has the same place. The echo of our Enter shows that it is new, or else
    # other words above it do.
    if not pane.facts.echoes:
        is_wiped = pane.stream.wipes != pane.trail.stream_at_answer[1]
        return is_wiped and pane.view.is_quiet and _words_above(pane) != old.context
    if (pane.stream.row, pane.stream.wipes) == pane.trail.stream_at_answer:
        return False
    if pane.attention.began < old.answered + QUIET:
        capture_at(ctx, pane, old.answered + QUIET)
        return False
    return True


def _close(ctx: Context, pane: Pane) -> None:
    old = pane.memory.incidents.get("prompt")
    if old and pane.view.interface is None and (old.answered is not None or is_question(pane.trail.settled)):
        question = old.key if old.answered is not None else pane.trail.settled
        # A blocked question that comes back, as after a mistyped answer, is still about the same danger.
        if not (old.was_blocked and pane.reading.prompt.strip().startswith(question)):
            pane.trail.last_question = question
    close_incident(ctx, pane, "prompt")
    pane.trail.stream_at_answer, pane.trail.settled = None, ""


def lead_up(pane: Pane) -> str:
    """The prompt and the lines that led to it, since the last answer or shell prompt."""
    lines, shell_prompt, question = pane.reading.above, pane.trail.last_shell_prompt, pane.trail.last_question
    for number in range(len(lines) - 1, -1, -1):
        if question and lines[number].lstrip().startswith(question):
            lines = lines[number + 1 :]
            break
        if len(shell_prompt) > 2 and lines[number].lstrip().startswith(shell_prompt):
            lines = lines[number:]
            break
    return "\n".join([*lines, pane.reading.prompt])
