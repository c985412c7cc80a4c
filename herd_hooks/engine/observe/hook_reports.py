"""Keep what an agent's own hooks report, and read its screen in that light.

A reported call belongs to one dialog and ends with it. It stands for the whole of a dialog that shows only a part,
if nothing else could be meant. Any other report that might be about that dialog can only make its verdict stricter.
"""

from dataclasses import replace

from herd_hooks.engine.effects import Answered
from herd_hooks.engine.events import Ending, Hooked, Sent
from herd_hooks.engine.observe import turns
from herd_hooks.engine.observe.capture_schedule import FRAME, capture_at, capture_now
from herd_hooks.engine.observe.hook_dialogs import agrees, with_call, with_rivals
from herd_hooks.engine.observe.prompts import REPEATED_DIALOG_AFTER
from herd_hooks.engine.observe.reading import amend
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import HookDialog, Pane, WaitingHook, as_seen
from herd_hooks.engine.state.records import HookCall, Incident
from herd_hooks.log import events as logged
from herd_hooks.screen.limits import read_failure
from herd_hooks.screen.model import Dialog, Reading

DIALOG_FOLLOWS_WITHIN = 5  # not counting the time for which another dialog is ahead of it
_HOOK_MAY_LAG = 2  # behind its dialog, which Claude draws meanwhile
_FAILURE_SHOWS_WITHIN = 1
_MOST_HOOK_CALLS = 16
_ABSTAINS = "no rule approves it at once"


def take_call(ctx: Context, pane: Pane, hooked: Hooked) -> None:
    hooks, call, now = pane.hooks, hooked.call, ctx.now.steady
    hook_call = HookCall(call, hooked.program, now + DIALOG_FOLLOWS_WITHIN, is_doubtful=not call.is_whole)
    if call.can_approve and call.is_whole and not call.leaves_sandbox and hooks.waiting is None:
        hooks.waiting = WaitingHook(hook_call, hooked.ticket, now, now + hooked.within)
    else:
        ctx.effects.append(Answered(hooked.ticket, _ABSTAINS))
    pane.memory.hook_calls, hooks.failure = [*pane.memory.hook_calls, hook_call][-_MOST_HOOK_CALLS:], ""
    ctx.remember(pane)
    capture_now(ctx, pane, expects_send=hooks.waiting is not None)


def take_ending(ctx: Context, pane: Pane, ending: Ending) -> None:
    hooks = pane.hooks
    hooks.failure, hooks.failure_marks = ending.message if ending.has_failed else "", None
    hooks.failure_counts_from = ctx.now.steady + _FAILURE_SHOWS_WITHIN
    if ending.has_failed:
        ctx.log(pane, logged.Warning(f"its hook reports a failure: {ending.message[:500]}"))
        capture_at(ctx, pane, hooks.failure_counts_from)
    else:
        turns.take_report(ctx, pane, ending.message, ending.has_background_work)
    if not ending.has_background_work:
        pane.memory.hook_calls = [each for each in pane.memory.hook_calls if each.incident or each.approved is not None]


def apply_reports(ctx: Context, pane: Pane) -> None:
    """Amend the reading that a capture has just made."""
    hooks, reading = pane.hooks, pane.reading
    _forget_old(ctx, pane)
    if hooks.waiting and hooks.waiting.stand_in:
        amend(pane, hooks.waiting.stand_in)
        return
    if hooks.failure:
        amend(pane, _with_failure(ctx, pane, reading))
    if reading.dialog and pane.memory.hook_calls:
        amend(pane, _with_calls(ctx, pane, reading, reading.dialog))
    _follow_unreported(ctx, pane)


def _forget_old(ctx: Context, pane: Pane) -> None:
    memory, now, dialog = pane.memory, ctx.now.steady, pane.reading.dialog

    def lasts(hook_call: HookCall) -> bool:
        if hook_call.approved is not None:
            is_kept = now < hook_call.approved + REPEATED_DIALOG_AFTER or hook_call.lingers
            hook_call.lingers = dialog is not None and agrees(pane, hook_call.call, dialog)
            return is_kept
        if hook_call.incident is None:
            if "prompt" in memory.incidents and hook_call.awaited_until:
                hook_call.awaited_until = now + DIALOG_FOLLOWS_WITHIN
            elif now > hook_call.awaited_until:  # its call may have run without a dialog
                hook_call.awaited_until, hook_call.is_doubtful = 0, True
            return True
        incident = memory.incident(hook_call.incident)
        if incident is None or incident.answered is None or pane.delivery is not None:
            return incident is not None
        # Gemini may lay its dialog out anew before it takes the key. Without the call, that would be a new question.
        is_same = len(memory.hook_calls) == 1 and (dialog is None or _first_seen(pane, hook_call, dialog) is not None)
        return is_same and now < incident.answered + REPEATED_DIALOG_AFTER

    memory.hook_calls = [
        each for each in memory.hook_calls if each.program == pane.facts.program.identity and lasts(each)
    ]


def _with_calls(ctx: Context, pane: Pane, reading: Reading, dialog: Dialog) -> Reading:
    possible = [each for each in pane.memory.hook_calls if each.call.kind == dialog.kind]
    fitting = [each for each in possible if agrees(pane, each.call, dialog)]
    approved = [each for each in fitting if each.approved is not None]
    unanswered = [each for each in fitting if each.approved is None]
    if approved and not any(each.awaited_until for each in unanswered):
        due = max(each.approved or 0 for each in approved) + REPEATED_DIALOG_AFTER
        if ctx.now.steady < due:  # the agent is about to take it down, and a key would land on what follows
            capture_at(ctx, pane, due)
            return reading._replace(state="working", reason="its hook has been answered", dialog=None, input_box=None)
        return reading._replace(dialog=replace(with_rivals(pane, dialog, []), is_approved=True))
    if not unanswered:
        rivals = [each.call for each in possible if each.approved is None and each.awaited_until]
        return reading._replace(dialog=with_rivals(pane, dialog, rivals)) if rivals else reading
    pane.memory.hook_calls = [each for each in pane.memory.hook_calls if each not in approved]
    if len({each.call for each in unanswered}) > 1:  # nothing will tell which of them this dialog has used up
        for each in unanswered:
            each.is_doubtful = True
    if sure := next((each for each in unanswered if not each.is_doubtful), None):
        return reading._replace(dialog=replace(with_call(pane, dialog, sure), seen=_as_first_seen(pane, sure, dialog)))
    return reading._replace(dialog=with_rivals(pane, dialog, [each.call for each in unanswered]))


def _first_seen(pane: Pane, hook_call: HookCall, dialog: Dialog) -> Dialog | None:
    """The dialog that the call was given to, if this one asks the same."""
    bound, first = pane.hooks.bound or (None, dialog)
    return (
        first if bound is hook_call and (first.question, first.options) == (dialog.question, dialog.options) else None
    )


def _as_first_seen(pane: Pane, hook_call: HookCall, dialog: Dialog) -> Dialog:
    """Another part of a long command comes into view as the agent lays it out anew, or the person scrolls."""
    if (first := _first_seen(pane, hook_call, dialog)) is None:
        return dialog
    return replace(dialog, subject=first.subject, readings=first.readings, text=first.text, truncated=first.truncated)


def _follow_unreported(ctx: Context, pane: Pane) -> None:
    """A hook that comes after its dialog has gone asks what is answered already."""
    hooks, dialog = pane.hooks, pane.reading.dialog
    if dialog:
        is_reported = isinstance(dialog, HookDialog) and dialog.hook_call is not None
        hooks.unreported, hooks.unreported_left = None if is_reported else dialog, None
    elif hooks.unreported:
        hooks.unreported_left = hooks.unreported_left or ctx.now.steady
        if ctx.now.steady > hooks.unreported_left + _HOOK_MAY_LAG:
            hooks.unreported = None
        elif hooks.waiting and agrees(pane, hooks.waiting.hook_call.call, hooks.unreported):
            hooks.waiting.hook_call.awaited_until, hooks.waiting.hook_call.is_doubtful, hooks.unreported = 0, True, None
            abstain(ctx, pane)


def _with_failure(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """A failure counts only for as long as the screen shows neither it nor anything newer."""
    hooks, marks = pane.hooks, reading.conversation.marks
    if ctx.now.steady < hooks.failure_counts_from:
        capture_at(ctx, pane, hooks.failure_counts_from)
        return reading
    if reading.state == "unknown":
        return reading
    profile, is_current = pane.view.interface, reading.state == "idle" and hooks.failure_marks in (None, marks)
    failure = read_failure(profile, hooks.failure, ctx.local_time, "stop") if profile and is_current else None
    if failure is None or failure.state == "working":
        hooks.failure = ""
        return reading
    hooks.failure_marks = marks
    state = "needs-input" if failure.is_unplaced else failure.state
    return reading._replace(state=state, confidence=90, reason=failure.reason, limit=failure.limit)


def ready_hook(ctx: Context, pane: Pane) -> WaitingHook | None:
    """The hook that waits, once a capture has shown what its pane holds now."""
    waiting = pane.hooks.waiting
    is_seen = waiting and pane.attention.began >= waiting.since and pane.view.is_steady
    return waiting if waiting and is_seen and ctx.now.steady < waiting.until else None


def stand_in(pane: Pane, waiting: WaitingHook, reading: Reading) -> None:
    """Until the hook is answered, its call is the pane's dialog."""
    waiting.stand_in = reading
    amend(pane, reading)


def can_answer(ctx: Context, pane: Pane) -> bool:
    """Whether a hook waits to say yes to the pane's dialog."""
    waiting, dialog = ready_hook(ctx, pane), pane.reading.dialog
    return bool(waiting and isinstance(dialog, HookDialog) and dialog.hook_call is waiting.hook_call)


def end_capture(ctx: Context, pane: Pane, prompt: Incident | None) -> None:
    """Give the call to its dialog, and let the hook go unless its approval is under way."""
    dialog, waiting = pane.reading.dialog, pane.hooks.waiting
    hook_call = dialog.hook_call if isinstance(dialog, HookDialog) and not (waiting and waiting.stand_in) else None
    if prompt and dialog and hook_call and hook_call.incident is None:
        hook_call.incident, pane.hooks.bound = prompt.serial, (hook_call, as_seen(dialog))
        ctx.remember(pane)
    if waiting is None or (pane.delivery and pane.delivery.is_by_hook):
        return
    is_read = ready_hook(ctx, pane) is not None and pane.reading.state != "unknown"
    if is_read or ctx.now.steady >= waiting.until:
        abstain(ctx, pane)
    else:
        capture_at(ctx, pane, ctx.now.steady + FRAME)


def approve(ctx: Context, pane: Pane, checked: Sent) -> Sent:
    """tmux has made the checks that keys would get. The result is what became of the approval itself."""
    waiting = pane.hooks.waiting
    is_cancelled = pane.delivery is not None and bool(pane.delivery.stopping)
    if waiting is None or checked.outcome != "sent" or ctx.now.steady >= waiting.until or is_cancelled:
        abstain(ctx, pane)
        return checked if checked.outcome == "forbidden" else Sent(pane.id, "refused", "the hook was not answered")
    waiting.hook_call.approved, waiting.hook_call.incident, pane.hooks.waiting = ctx.now.steady, None, None
    ctx.remember(pane, at_once=True)
    ctx.effects.append(Answered(waiting.ticket))
    capture_now(ctx, pane)
    return checked


def abstain(ctx: Context, pane: Pane) -> None:
    waiting, pane.hooks.waiting = pane.hooks.waiting, None
    if waiting:
        ctx.effects.append(Answered(waiting.ticket, _ABSTAINS))
    if waiting and waiting.stand_in:
        capture_now(ctx, pane)
