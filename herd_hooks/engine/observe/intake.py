"""Take in a pane's bytes, ask for a capture when they hint at something, and find the `output` text that is new."""

import re

from herd_hooks.engine.observe.capture_schedule import BRIEFLY, QUIET, alert, capture_soon, hurry, note_output
from herd_hooks.engine.scan.screen_matches import ScreenScanner
from herd_hooks.engine.scan.stream_matches import RuleMatch, occurrences
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.screen.profile import Profile
from herd_hooks.stream.decoder import RETURN, UP, Decoded

_MOVES = f"\n{RETURN}{UP}"
_ERASES = re.compile(rb"\x1b\[\d*[JKLMPSTX]")
_FOREIGN_WORD = re.compile(r"[^\W\x00-\x7f]")  # frames that differ only in such letters are held back like a spinner's


def take_output(ctx: Context, pane: Pane, data: bytes, repeats_for: float | None = None) -> None:
    """The hot path: one pass over the bytes, and as a rule no effect."""
    view, ring, decoded = pane.view, pane.stream.ring, pane.intake.decoder.feed(data)
    if repeats_for is not None or ctx.now.steady - pane.attention.last_output >= BRIEFLY:
        pane.stream.begin_burst()
    ring.append(decoded.text)
    note_output(ctx, pane, repeats_for)
    if decoded.title is not None or decoded.announced is not None:
        _take_signals(ctx, pane, decoded)
    if view.interface is not None:
        _take_frame(ctx, pane, view.interface, data, decoded, is_held=repeats_for is not None)
    elif view.mode is not None:
        scan_stream(ctx, pane, view.mode, decoded.text)


def _take_frame(ctx: Context, pane: Pane, profile: Profile, data: bytes, decoded: Decoded, *, is_held: bool) -> None:
    """Note an agent's spinner, and look for a hint that it draws a dialog or ends its turn."""
    intake, ring, text = pane.intake, pane.stream.ring, decoded.text
    if profile.pulse.search(text) or (decoded.title and profile.title.working.search(decoded.title)):
        intake.pulse_at = pane.attention.last_output
    if is_held and _FOREIGN_WORD.search(text):
        intake.held_text_until = pane.attention.last_output
    if text.strip(_MOVES):
        recent = ring.since(ring.end - len(text) - 32)
        is_hinted = bool(ctx.config.wake_words[profile.name].candidates(recent))
        # Once in a turn, since a version that draws those words in each frame would use up the captures for dialogs.
        may_end = pane.reading.state == "working" and intake.ending_at < pane.view.signature_since
        if may_end and profile.ending.search(recent):
            intake.ending_at, is_hinted = ctx.now.steady, True
        alert(ctx, pane, is_hinted=is_hinted)
    elif not pane.view.is_steady or pane.reading.dialog or _ERASES.search(data):  # some agents print empty frames
        alert(ctx, pane, is_hinted=False)


def scan_stream(ctx: Context, pane: Pane, mode: Mode, text: str) -> None:
    stream, known = pane.stream, len(pane.stream.rule_matches)
    if pane.view.facts.program.kind == "viewer":
        stream.skip()
        return
    prompt_rules = stream.scan(mode, text)
    if stream.piece and (asked := next((each for each in prompt_rules if _matches(ctx, pane, each)), None)):
        hurry(ctx, pane, expects_send=asked.types)
    elif len(stream.rule_matches) > known:
        hurry(ctx, pane, at_most=0.1)
    elif not stream.piece and not text.endswith("\n") and any(active.words for active in prompt_rules):
        hurry(ctx, pane, after=BRIEFLY)  # a prompt that ends by moving the cursor
    if stream.awaits_quiet:
        ctx.timers.set(pane.id, "burst", ctx.now.steady + BRIEFLY)


def _matches(ctx: Context, pane: Pane, active: ActiveRule) -> bool:
    try:
        return bool(occurrences(ctx.timed(pane.id), active, pane.stream.piece))
    except TimeoutError:
        return False


def _take_signals(ctx: Context, pane: Pane, decoded: Decoded) -> None:
    intake = pane.intake
    # Only its words count, because agents spin a glyph in the title.
    title_words = intake.title_words if decoded.title is None else re.sub(r"\W", "", decoded.title)
    announced = intake.announced if decoded.announced is None else decoded.announced
    if (title_words, announced) != (intake.title_words, intake.announced):
        is_same_announcement = announced == intake.announced
        intake.title_words, intake.announced = title_words, announced
        _follow_signal(ctx, pane, decoded.title if is_same_announcement else None)


def _follow_signal(ctx: Context, pane: Pane, title: str | None) -> None:
    """Capture for a new title or, without one, for a new announcement. Any that may begin a dialog is a hint."""
    profile, announced = pane.view.interface, pane.intake.announced
    if profile is None or pane.reading.dialog or profile.announced.blocked.search(announced):
        alert(ctx, pane, is_hinted=True)
        return
    says_working = profile.announced.working.search(announced) if title is None else profile.title.working.search(title)
    if pane.reading.state == "working":  # such an agent changes its title's words with each thing that it does
        alert(ctx, pane, is_hinted=not says_working)
    elif title is not None and profile.title.blocked.search(title):
        alert(ctx, pane, is_hinted=True)
    else:  # at most a turn has begun, which one capture shows
        capture_soon(ctx, pane)


def end_burst(ctx: Context, pane: Pane) -> None:
    last_output = pane.attention.last_output
    if ctx.now.steady < last_output + BRIEFLY:
        ctx.timers.set(pane.id, "burst", last_output + BRIEFLY)
        return
    for_good = ctx.now.steady >= last_output + QUIET
    pane.stream.settle(for_good=for_good)
    if not for_good:
        ctx.timers.set(pane.id, "burst", last_output + QUIET)
    if pane.stream.rule_matches:
        hurry(ctx, pane, at_most=0.1)


def forget_screen(pane: Pane) -> None:
    """What the next capture shows counts as old."""
    pane.intake.screen = None


def forget_announcement(pane: Pane) -> None:
    pane.intake.announced = ""


def collect_matches(ctx: Context, pane: Pane, mode: Mode) -> list[RuleMatch]:
    """The new matches. Those in the bytes count only now that a capture has shown what kind of program printed them."""
    intake, view, rule_matches = pane.intake, pane.view, pane.stream.take()
    is_news, intake.screen_is_news = intake.screen_is_news, False
    repaints = view.interface is not None or view.facts.alternate or not pane.attention.streamed
    matched_before = intake.matched_in_stream
    intake.matched_in_stream = None if repaints else frozenset(rule_match.rule for rule_match in rule_matches)
    if view.facts.program.kind == "viewer" or not mode.by_trigger["output"] or not (repaints or is_news):
        intake.screen = None
        return [] if view.facts.program.kind == "viewer" else rule_matches
    only = None
    if intake.screen is None:
        intake.screen = ScreenScanner(ctx.timed(pane.id))
        pane.stream.settle(for_good=True)
        seen_rules = {rule_match.rule for rule_match in (*rule_matches, *pane.stream.take())}
        if view.facts.alternate and matched_before is not None and view.interface is None:
            # That screen began empty after the last capture, and its bytes may still be on their way.
            # An agent's first screen is different: it may show an old conversation.
            seen_rules |= set(mode.by_trigger["output"]) - matched_before
        only = None if is_news else seen_rules
    is_whole = view.is_quiet or only is not None or is_news
    return intake.screen.scan(mode, view.reading.transcript, ctx.now.steady, quiet=is_whole, only=only)
