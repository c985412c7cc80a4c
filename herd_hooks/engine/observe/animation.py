"""Tell from an agent's bytes that a routine capture would show nothing new, so that it can be left out.

That is so if the agent has printed nothing, or if it works and has only turned its spinner. Any doubt means a capture.
"""

import re

from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.rules.model import Rule
from herd_hooks.screen.profile import Profile
from herd_hooks.stream.decoder import CLEAR, RETURN, UP

PULSE_LASTS = 0.6  # more than the longest pause between two frames of a spinner
CAPTURE_ANYWAY_AFTER = 5

_BREAKS = re.compile(f"[\n{RETURN}{UP}]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def is_unchanged(pane: Pane) -> bool:
    """Whether the agent has printed nothing since its last capture, which has left nothing open."""
    return pane.attention.last_output < pane.attention.read_at and _is_settled(pane)


def is_in_mid_turn(ctx: Context, pane: Pane) -> bool:
    """Whether a recent capture has shown the agent plainly at work, with nothing open."""
    if pane.reading.state != "working" or pane.motion.letters or pane.memory.limit or pane.reading.dialog_if_lasting:
        return False
    if pane.mode is None or any(_reads_working_screen(active.rule) for active in pane.mode.by_trigger["state"]):
        return False
    return ctx.now.steady < pane.attention.read_at + CAPTURE_ANYWAY_AFTER and _is_settled(pane)


def _reads_working_screen(rule: Rule) -> bool:
    return rule.match is not None and (not rule.states or "working" in rule.states)


def only_spins(ctx: Context, pane: Pane) -> bool:
    """Whether the agent is still at work, and has printed no new word since its last capture."""
    attention, ring, profile, now = pane.attention, pane.stream.ring, pane.view.interface, ctx.now.steady
    if profile is None or pane.mode is None or not is_in_mid_turn(ctx, pane):
        return False
    if now >= pane.intake.pulse_at + PULSE_LASTS:
        return False
    if pane.intake.held_text_until > attention.checked_at or ring.start > attention.checked_up_to:
        return False
    text = ring.since(attention.checked_up_to)
    if CLEAR in text or _has_new_words(profile, pane.reading.lines, text):
        return False
    return not any(active.rule.on == "output" for active in pane.mode.prefilter.candidates(text))


def _is_settled(pane: Pane) -> bool:
    """Whether nothing in the agent's pane needs captures to go on."""
    view, screen = pane.view, pane.intake.screen
    if not (view.interface and view.is_steady and pane.attention.streamed) or pane.reading.dialog:
        return False
    is_acting = pane.memory.jobs or pane.delivery or pane.hooks.waiting or pane.decisions.awaiting_llm
    return not (is_acting or pane.attention.wants_buffer or (screen and screen.has_candidates))


def _has_new_words(profile: Profile, rows: tuple[str, ...], text: str) -> bool:
    """Whether some piece of the text paints neither a row of the screen again, nor letters of the spinner's row."""
    pieces = {tuple(_LETTERS.findall(piece)) for piece in set(_BREAKS.split(text))} - {()}
    if not pieces:
        return False
    filled = [row for row in reversed(rows) if row]
    spinning = (row for row in filled if any(each.role == "spinner" for each, _ in profile.starts_that_fit(row)))
    spinner = next(spinning, "")
    others = {words for words in pieces if not all(word in spinner for word in words)}
    screen = "\n".join(filled)
    if any(words[-1] not in screen for words in others):  # usual in a reply, and known without splitting any row
        return True
    for row in filled:  # from the bottom, where agents paint again
        if not others:
            break
        others.discard(tuple(_LETTERS.findall(row)))
    return bool(others)
