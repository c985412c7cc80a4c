"""When to capture a pane: at once on a hint, soon after it falls quiet, and once a second while it never does."""

import math
import re

from herd_hooks.engine.config import OFF
from herd_hooks.engine.effects import Look
from herd_hooks.engine.scan.stream_matches import occurrences
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.stream.decoder import Decoded

BRIEFLY = 0.04
QUIET = 0.3
FRAME = 0.02  # two looks this far apart do not both show the same half-drawn frame
ALERT = 0.15
HASTE_BURST = 12
HASTE_PER_SECOND = 2
ANIMATION_LOOK = 4
_ANIMATION_CHARACTERS = 4000
_WORD = re.compile(r"[^\W\d]+")


def take_output(ctx: Context, pane: Pane, data: bytes) -> None:
    """The hot path: one pass over the bytes, and as a rule no effect."""
    now, attention, stream = ctx.now.steady, pane.attention, pane.stream
    decoded = pane.decoder.feed(data)
    if now - attention.last_output >= BRIEFLY:
        stream.begin_burst()
    attention.last_output = now
    stream.ring.append(decoded.text)
    if decoded.title is not None or decoded.announced is not None:
        _take_signals(ctx, pane, decoded)
    if pane.mode is None:
        return
    if not attention.has_routine:
        plan_routine(ctx, pane)
    if pane.interface is None:
        scan_stream(ctx, pane, decoded.text)
        return
    recent = stream.ring.since(stream.ring.end - len(decoded.text) - 32)
    if ctx.config.wake_words[pane.interface.name].candidates(recent):
        attention.alert_until = now + ALERT
    if now < attention.alert_until:
        hurry(ctx, pane, after=FRAME / 4)


def scan_stream(ctx: Context, pane: Pane, text: str) -> None:
    if pane.mode is None or pane.facts.program.kind == "viewer":
        pane.stream.skip()
        return
    stream, known = pane.stream, len(pane.stream.sightings)
    prompt_rules = stream.scan(pane.mode, text)
    if stream.piece and (asked := next((each for each in prompt_rules if _matches(pane, each, stream.piece)), None)):
        hurry(ctx, pane, expects_send=asked.types)
    elif len(stream.sightings) > known:
        hurry(ctx, pane, at_most=0.1)
    elif not stream.piece and not text.endswith("\n") and any(active.words for active in prompt_rules):
        hurry(ctx, pane, after=BRIEFLY)  # a prompt that ends by moving the cursor
    if stream.awaits_quiet:
        ctx.timers.set(pane.id, "burst", ctx.now.steady + BRIEFLY)


def _matches(pane: Pane, active: ActiveRule, text: str) -> bool:
    try:
        return bool(occurrences(active, text))
    except TimeoutError:
        pane.on_slow(active)
        return False


def _take_signals(ctx: Context, pane: Pane, decoded: Decoded) -> None:
    # Only its words count, because agents spin a glyph in the title.
    title_words = pane.title_words if decoded.title is None else re.sub(r"\W", "", decoded.title)
    announced = pane.announced if decoded.announced is None else decoded.announced
    if (title_words, announced) != (pane.title_words, pane.announced):
        pane.title_words, pane.announced = title_words, announced
        pane.attention.alert_until = ctx.now.steady + ALERT
        hurry(ctx, pane, after=FRAME / 4)


def end_burst(ctx: Context, pane: Pane) -> None:
    last_output = pane.attention.last_output
    if ctx.now.steady < last_output + BRIEFLY:
        ctx.timers.set(pane.id, "burst", last_output + BRIEFLY)
        return
    for_good = ctx.now.steady >= last_output + QUIET
    pane.stream.settle(for_good=for_good)
    if not for_good:
        ctx.timers.set(pane.id, "burst", last_output + QUIET)
    if pane.stream.sightings:
        hurry(ctx, pane, at_most=0.1)


def plan_routine(ctx: Context, pane: Pane) -> None:
    """Routine looks share a grid of times, so that many panes share one tmux call."""
    attention, second = pane.attention, math.floor(ctx.now.steady)
    due: float = second + 1
    if pane.streamed and attention.routine_second != second:
        due = min(due, math.ceil((attention.last_output + QUIET) * 10 + 0.01) / 10)
    attention.has_routine = True
    ctx.timers.set(pane.id, "routine", due)


def is_unwatched(pane: Pane) -> bool:
    return (pane.mode is not None and pane.mode.name == OFF) or (pane.facts.dead and pane.is_quiet)


def do_routine(ctx: Context, pane: Pane) -> None:
    attention, now = pane.attention, ctx.now.steady
    attention.has_routine = False
    if is_unwatched(pane):
        return
    is_quiet = now >= attention.last_output + QUIET
    if is_quiet or now % 1 < 0.1 or now - attention.began > 1:
        attention.routine_second = math.floor(now)
        if not is_quiet:
            pane.stream.judge_burst(open_ended=True)
        if is_quiet or now - attention.began > ANIMATION_LOOK - 0.5 or not _only_animates(pane):
            look(ctx, pane)
    if not is_quiet or not pane.streamed:
        plan_routine(ctx, pane)


def _only_animates(pane: Pane) -> bool:
    """An ordinary program's spinner or progress bar: it has printed no new word since the last look."""
    ring, seen_up_to = pane.stream.ring, pane.attention.seen_up_to
    if pane.agent or pane.facts.alternate or not pane.streamed or pane.stream.sightings:
        return False
    if not 0 < (fresh := ring.end - seen_up_to) <= _ANIMATION_CHARACTERS:
        return False
    text = ring.since(seen_up_to - fresh)
    return set(_WORD.findall(text[-fresh:])) <= set(_WORD.findall(text[:-fresh]))


def hurry(ctx: Context, pane: Pane, *, after: float = 0, at_most: float = 1, expects_send: bool = False) -> None:
    """Look out of turn. A pane whose hints keep leading to nothing has to wait for the grid."""
    attention, now = pane.attention, ctx.now.steady
    attention.haste = max(0, attention.haste - (now - attention.haste_at) * HASTE_PER_SECOND)
    attention.haste_at = now
    if attention.haste >= HASTE_BURST:
        step = min(at_most, 1 / HASTE_PER_SECOND)
        ctx.timers.set(pane.id, "look", (now // step + 1.001) * step)
    elif after:
        ctx.timers.set(pane.id, "look", max(now + after, attention.began + FRAME))
    else:
        look(ctx, pane, out_of_turn=True, expects_send=expects_send)


def look(ctx: Context, pane: Pane, *, out_of_turn: bool = False, expects_send: bool = False) -> None:
    attention = pane.attention
    if attention.looking:
        attention.again = True
        return
    attention.looking, attention.again, attention.began = True, False, ctx.now.steady
    attention.haste = min(attention.haste + out_of_turn, HASTE_BURST + 1)
    attention.styled = pane.interface is not None
    ctx.effects.append(Look(pane.id, attention.styled, attention.wants_buffer, expects_send))


def look_at(ctx: Context, pane: Pane, when: float) -> None:
    ctx.timers.set(pane.id, "look", when)
