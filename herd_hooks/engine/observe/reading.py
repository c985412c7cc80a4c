"""Take in a capture: who is in the pane, and what its screen means."""

from dataclasses import replace

from herd_hooks.engine.events import Captured
from herd_hooks.engine.observe.capture_schedule import (
    FRAME,
    QUIET,
    capture_at,
    capture_soon,
    hurry,
    note_output,
    note_seen,
)
from herd_hooks.engine.observe.history import until_loaded, without_old_failure
from herd_hooks.engine.observe.intake import forget_screen, scan_stream
from herd_hooks.engine.observe.limits import follow_limit
from herd_hooks.engine.observe.motion import follow_motion
from herd_hooks.engine.observe.notifying import notify_stop
from herd_hooks.engine.observe.sharing import with_shared_mode
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.log import events as logged
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.banners import read_banner
from herd_hooks.screen.model import Capture, Limit, Reading
from herd_hooks.screen.plain import Markers, is_question, read_plain
from herd_hooks.screen.profile import Profile
from herd_hooks.screen.regexes import SlowProfileError
from herd_hooks.screen.watched import find_waiting_dialog

MOST_BLIND_TRIES = 2
STILL_AFTER = 1  # a reply that streams by may look like a dialog for a moment
SILENT_COMMAND_WAITS = 600
_BANNER_LINES = 6


def markers_of(settings: Settings) -> Markers:
    return Markers(settings.finished_markers, settings.waiting_markers, settings.marker_lines)


def take_facts(ctx: Context, pane: Pane, captured: Captured) -> Mode:
    facts, program = with_shared_mode(ctx, pane, captured.facts), captured.facts.program
    mode, was_unread = ctx.config.mode(facts.mode_option, facts.path, facts.checkout), pane.mode is None
    had_agent, is_new_mode = pane.view.agent, was_unread or facts.mode_option != pane.facts.mode_option
    if mode is not pane.mode:
        forget_screen(pane)  # what is on the screen is old to the new rules too
    if pane.mode is not None and (is_new_mode or (facts.path != pane.facts.path and mode is not pane.mode)):
        # Only a capture shows that the mode has changed, so the text since the last one was matched by the old rules.
        added = tuple(active for active in mode.by_trigger["output"] if active.id not in pane.mode.by_id)
        pane.stream.catch_up(Mode(mode.name, added), pane.attention.seen_up_to)
    pane.view.mode, pane.view.facts = mode, facts
    note_seen(pane, has_buffer=captured.buffer is not None)
    pane.view.agent = (facts.agent_option or program.agent) if program.kind != "shell" else None
    profile = ctx.config.profile(pane.view.agent) if pane.view.agent else None
    had_interface, pane.view.interface = pane.view.interface, profile if profile and profile.has_interface else None
    if had_agent and not pane.view.agent:
        pane.view.agent_left_at = ctx.now.steady
    if is_new_mode and facts.mode_option and not ctx.config.has_mode(facts.mode_option):
        known = ", ".join(sorted(ctx.config.modes))
        ctx.log(pane, logged.Warning(f"no mode {facts.mode_option!r}, so it is only watched; use one of {known}"))
    if had_interface and not pane.view.interface:
        pane.stream.skip()
    if was_unread and pane.stream.ring.end:
        if pane.stream.ring.start > pane.stream.scanned:
            ctx.log(pane, logged.Gap("its first output came faster than the pane could be identified"))
        scan_stream(ctx, pane, mode, pane.stream.ring.since(pane.stream.scanned))
    return mode


def last_mode(ctx: Context, pane: Pane) -> Mode:
    """The mode of a closed pane. If that was never read, nothing may act on its behalf."""
    if pane.view.mode is None:
        pane.view.mode = replace(ctx.config.mode(""), dry_run=True)
        scan_stream(ctx, pane, pane.view.mode, pane.stream.ring.since(0))
    return pane.view.mode


def distrust(pane: Pane) -> None:
    pane.view.is_steady, pane.view.signature = False, None


def amend(pane: Pane, reading: Reading) -> None:
    """Put what an agent's hooks add in the place of what the capture has read."""
    pane.view.reading = reading


def note_last_message(pane: Pane, text: str) -> None:
    pane.view.last_message = text or pane.view.last_message


def read_screen(ctx: Context, pane: Pane, captured: Captured) -> None:
    attention = pane.attention
    capture = captured.capture
    if pane.view.interface and pane.intake.announced:
        capture = replace(capture, announced=pane.intake.announced)
    has_changed = capture.text != pane.view.capture.text
    if (capture.width, capture.height) != (pane.view.capture.width, pane.view.capture.height):
        forget_screen(pane)  # a resize brings old lines back
    if has_changed and not pane.attention.streamed and pane.view.capture.width:
        note_output(ctx, pane)
    pane.view.is_quiet = attention.began >= attention.last_output + QUIET
    pane.view.buffer = captured.buffer
    if pane.view.interface:
        pane.view.reading = until_loaded(ctx, pane, _read_interface(ctx, pane, pane.view.interface, capture))
        pane.view.reading = without_old_failure(ctx, pane, pane.view.reading)
        _check_steadiness(ctx, pane)
        pane.view.reading = _after_tries(pane, follow_limit(ctx, pane, follow_motion(ctx, pane, pane.reading)))
        pane.view.reading = _after_silence(ctx, pane, pane.reading)
    else:
        pane.view.reading = read_plain(capture, markers_of(ctx.config.settings), quiet=pane.view.is_quiet)
        pane.view.is_steady = True
        if pane.view.agent:
            _read_watched_agent(ctx, pane)
    pane.view.capture = capture
    has_spoken = pane.view.agent and not _shows_greeting(pane)
    pane.view.last_message = (pane.reading.last_message or pane.view.last_message) if has_spoken else ""


def _read_interface(ctx: Context, pane: Pane, profile: Profile, capture: Capture) -> Reading:
    """Two captures in a row are often the same, and then only one is read."""
    if (last := pane.view.last_read) and last[0] is profile and last[1] == capture:
        return last[2]
    try:
        reading = read_agent(profile, capture, ctx.local_time)
    except SlowProfileError as error:
        notify_stop(ctx, pane, "", str(error))
        return Reading("unknown", 0, str(error))
    needs_clock = reading.state in ("error", "rate-limited") or reading.limit != Limit()
    pane.view.last_read = None if needs_clock else (profile, capture, reading)
    return reading


def _shows_greeting(pane: Pane) -> bool:
    """Whether the agent's last words are its logo or its tips, as before its first task."""
    profile, reading = pane.view.interface, pane.reading
    if profile is None or pane.memory.turn.has_worked or len(reading.conversation.marks) > 1:
        return reading.conversation.view == "empty"
    return reading.conversation.view == "empty" or any(map(profile.wordings.welcome.search, reading.transcript))


def _read_watched_agent(ctx: Context, pane: Pane) -> None:
    """Add what can be seen without an interface. A dialog bars keys at once, and is believed once it stands still."""
    view, dialog = pane.view, find_waiting_dialog(pane.reading.lines)
    has_no_profile = ctx.config.profile(view.agent or "").name == "generic"
    if dialog and dialog.options and has_no_profile and is_question(pane.reading.prompt):
        dialog = None  # `@herd-agent` also names ordinary programs, whose `[y/n]` is a plain prompt for rules
    signature = dialog and "".join(filter(str.isalpha, dialog.text))  # a spinner or a clock may run beside it
    if signature != view.signature:
        view.signature, view.signature_since = signature, ctx.now.steady
    if dialog is None:
        view.reading = _with_banner(ctx, pane, pane.reading) if view.is_quiet else pane.reading
        return
    reason = f"a dialog seems to wait: {dialog.question}"
    view.reading = pane.reading._replace(state="needs-input", confidence=75, reason=reason, dialog=dialog)
    view.is_steady = ctx.now.steady >= view.signature_since + STILL_AFTER
    if not view.is_steady:
        capture_at(ctx, pane, view.signature_since + STILL_AFTER)


def _check_steadiness(ctx: Context, pane: Pane) -> None:
    reading, dialog = pane.reading, pane.reading.dialog
    signature = (
        reading.state,
        reading.limit.cause,
        reading.dialog_if_lasting,
        reading.input_box and reading.input_box.content,
        dialog and (dialog.kind, dialog.question, dialog.readings, dialog.options, dialog.highlight, dialog.truncated),
        dialog and (dialog.widens_sandbox, dialog.is_reserved),
    )
    if signature != pane.view.signature:
        pane.view.signature, pane.view.signature_since = signature, ctx.now.steady
    pane.view.is_steady = pane.attention.began >= pane.view.signature_since + FRAME / 2
    if not pane.view.is_steady and _is_awaited(pane):
        hurry(ctx, pane, after=FRAME / 2, at_most=0.25)
    elif not pane.view.is_steady:
        capture_soon(ctx, pane)


def _is_awaited(pane: Pane) -> bool:
    """Whether a rule or a person may wait for this change. Nobody waits for a draft, or for the start of a turn."""
    was_at_rest = pane.status.activity in ("idle", "typing") and pane.status.state != "needs-input"
    is_ordinary = pane.reading.state in ("idle", "working", "starting", "unknown")
    return not (was_at_rest and is_ordinary) or bool(pane.memory.jobs or pane.delivery or pane.hooks.waiting)


def _after_tries(pane: Pane, reading: Reading) -> Reading:
    """An error of no known kind becomes the person's once a few tries have not mended it."""
    if not reading.is_unplaced or pane.memory.failures < MOST_BLIND_TRIES or pane.delivery:
        return reading
    reason = f"{pane.memory.failures} tries did not mend this error: {reading.reason.partition(': ')[2]}"
    return reading._replace(state="needs-input", reason=reason)


def _after_silence(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """A command may wait for a key without asking, so one that stays silent for long becomes the person's."""
    dialog, due = reading.dialog_if_lasting, pane.view.signature_since + SILENT_COMMAND_WAITS
    if dialog and ctx.now.steady >= due:
        return reading._replace(state="needs-input", confidence=70, reason=dialog.question, dialog=dialog)
    if dialog:
        capture_at(ctx, pane, due)
    return reading


def _with_banner(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """An agent without a profile still shows its limit in its last lines, after anything that we typed."""
    lines = [line for line in reading.lines if line][-_BANNER_LINES:]
    for text in filter(None, (echo.text for echo in pane.echoes)):
        lines = lines[max((number + 1 for number, line in enumerate(lines) if text in line), default=0) :]
    failure = read_banner(ctx.config.profile(pane.view.agent or ""), lines, ctx.local_time)
    if failure is None:
        return reading
    return reading._replace(state=failure.state, confidence=70, reason=failure.reason, limit=failure.limit)
