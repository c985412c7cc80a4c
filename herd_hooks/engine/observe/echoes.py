"""Keep rules from feeding on what we typed."""

from herd_hooks.engine.scan.stream_matches import Sighting, occurrences
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

ECHO_LASTS = 30
ANSWER_LASTS = 2
_DISTINCTIVE = 12  # text this long is ours wherever it shows in a line
_FRAME = " \t│┃|>❯›▌"


def is_echo(ctx: Context, pane: Pane, sighting: Sighting) -> bool:
    line, now = sighting.line.strip(_FRAME), ctx.now.steady
    answered, answered_at = pane.answered_prompt
    if sighting.rule.types and answered and now < answered_at + ANSWER_LASTS and answered in sighting.line:
        return True  # our Enter completed the line of a prompt that another rule has answered
    for text, typed_at in pane.echoes:
        # An agent keeps our message in its transcript, wrapped, and may paint it again at any time.
        if pane.interface is None and now > typed_at + ECHO_LASTS:
            continue
        if line and line in text:
            return True
        is_there = line.endswith(text) or (len(text) >= _DISTINCTIVE and text in line)
        if is_there and not sighting.rule.spans_lines and not _matches_without(sighting, text):
            return True
    return False


def _matches_without(sighting: Sighting, text: str) -> bool:
    before, _, after = sighting.line.rpartition(text)
    try:
        return bool(occurrences(sighting.rule, before + after))
    except TimeoutError:
        return False
