"""Take in a look: who is in the pane, what its screen means, and which `output` text is new."""

from dataclasses import replace

from herd_hooks.engine.events import Looked
from herd_hooks.engine.observe.capture_schedule import FRAME, QUIET, hurry, scan_stream
from herd_hooks.engine.scan.screen_matches import ScreenScanner
from herd_hooks.engine.scan.stream_matches import Sighting, StreamScanner
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.limits import read_failure
from herd_hooks.screen.model import Reading
from herd_hooks.screen.plain import Markers, read_plain

_BANNER_LINES = 6


def markers_of(settings: Settings) -> Markers:
    return Markers(settings.finished_markers, settings.waiting_markers, settings.marker_lines)


def take_facts(ctx: Context, pane: Pane, looked: Looked) -> Mode:
    facts, program = looked.facts, looked.facts.program
    mode, was_unread = ctx.config.mode(facts.mode_option), pane.mode is None
    had_agent, is_new_mode = pane.agent, was_unread or facts.mode_option != pane.facts.mode_option
    if mode is not pane.mode and pane.screen is not None:
        pane.screen = None  # what is on the screen is old to the new rules too
    if is_new_mode and pane.mode is not None:
        _catch_up(pane, pane.mode, mode)
    pane.mode, pane.facts, pane.attention.seen_up_to = mode, facts, pane.stream.ring.end
    pane.agent = (facts.agent_option or program.agent) if program.kind != "shell" else None
    profile = ctx.config.profile(pane.agent) if pane.agent else None
    had_interface, pane.interface = pane.interface, profile if profile and profile.has_interface else None
    if had_agent and not pane.agent:
        pane.agent_left_at = ctx.now.steady
    if is_new_mode and facts.mode_option and facts.mode_option.lower() not in ctx.config.modes:
        known = ", ".join(sorted(ctx.config.modes))
        ctx.log("warning", pane, None, f"no mode {facts.mode_option!r}, so it is only watched; use one of {known}")
    if had_interface and not pane.interface:
        pane.stream.skip()
    if was_unread and pane.stream.ring.end:
        if pane.stream.ring.start > pane.stream.scanned:
            ctx.log("gap", pane, None, "its first output came faster than the pane could be identified")
        scan_stream(ctx, pane, pane.stream.ring.since(pane.stream.scanned))
    return mode


def _catch_up(pane: Pane, old: Mode, new: Mode) -> None:
    """Only a look shows that the mode has changed, so the text since the last one was matched by the old rules."""
    added = Mode(new.name, tuple(active for active in new.by_trigger["output"] if active.id not in old.by_id))
    again = StreamScanner(pane.on_slow)
    again.ring.append(text := pane.stream.ring.since(pane.attention.seen_up_to))
    again.scan(added, text)
    again.judge_burst()
    pane.stream.sightings += again.sightings


def read_screen(ctx: Context, pane: Pane, looked: Looked) -> None:
    attention = pane.attention
    capture = replace(looked.capture, announced=pane.announced) if pane.interface else looked.capture
    has_changed = capture.text != pane.capture.text
    if (capture.width, capture.height) != (pane.capture.width, pane.capture.height):
        pane.screen = None  # a resize brings old lines back
    if has_changed and not pane.streamed and pane.capture.width:
        attention.last_output = ctx.now.steady
    pane.is_quiet = attention.began >= attention.last_output + QUIET
    pane.buffer = looked.buffer
    attention.wants_buffer &= looked.buffer is None
    if pane.interface:
        pane.reading = read_agent(pane.interface, capture, ctx.local_time)
        _check_steadiness(ctx, pane)
    else:
        pane.reading = read_plain(capture, markers_of(ctx.config.settings), quiet=pane.is_quiet)
        pane.is_steady = True
        if pane.agent and pane.is_quiet:
            pane.reading = _with_banner(ctx, pane, pane.reading)
    pane.capture = capture


def _check_steadiness(ctx: Context, pane: Pane) -> None:
    reading, dialog = pane.reading, pane.reading.dialog
    signature = (
        reading.state,
        reading.limit.cause,
        reading.input_box and reading.input_box.content,
        dialog and (dialog.kind, dialog.question, dialog.readings, dialog.options, dialog.highlight, dialog.truncated),
    )
    if signature != pane.signature:
        pane.signature, pane.signature_since = signature, ctx.now.steady
    pane.is_steady = pane.attention.began >= pane.signature_since + FRAME / 2
    if not pane.is_steady:
        hurry(ctx, pane, after=FRAME / 2, at_most=0.25)


def _with_banner(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """An agent without a profile still shows its limit in its last lines, after anything that we typed."""
    lines = [line for line in reading.lines if line][-_BANNER_LINES:]
    for text, _ in pane.echoes:
        lines = lines[max((number + 1 for number, line in enumerate(lines) if text in line), default=0) :]
    failure = read_failure(ctx.config.profile(pane.agent or ""), "\n".join(lines), ctx.local_time)
    # With no input box to go by, an error could be any tool's output; a limit's wording is its own.
    if failure is None or failure.state != "rate-limited":
        return reading
    return replace(reading, state=failure.state, confidence=70, reason=failure.reason, limit=failure.limit)


def collect_sightings(ctx: Context, pane: Pane, mode: Mode) -> list[Sighting]:
    """Text in the bytes counts only now that the look has shown what kind of program printed it."""
    sightings, pane.stream.sightings = pane.stream.sightings, []
    screen_is_news, pane.screen_is_news = pane.screen_is_news, False
    repaints = pane.interface is not None or pane.facts.alternate or not pane.streamed
    if pane.facts.program.kind == "viewer" or not mode.by_trigger["output"]:
        pane.screen = None
        return []
    if not repaints and not screen_is_news:
        pane.screen = None
        return [sighting for sighting in sightings if sighting.rule in mode.rank]
    only = None
    if pane.screen is None:
        pane.screen = ScreenScanner(pane.on_slow)
        pane.stream.settle(for_good=True)
        only = None if screen_is_news else {sighting.rule for sighting in (*sightings, *pane.stream.sightings)}
        pane.stream.sightings = []
    is_first = only is not None or screen_is_news
    return pane.screen.scan(mode, pane.reading.transcript, ctx.now.steady, quiet=pane.is_quiet or is_first, only=only)
