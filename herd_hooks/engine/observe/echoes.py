"""Tell what we typed from what the program printed, so that rules do not feed on their own words."""

import re

from herd_hooks.engine.scan.pattern_time import Timed
from herd_hooks.engine.scan.stream_matches import RuleMatch, occurrences
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Echo, Pane
from herd_hooks.engine.state.records import Job

ECHO_LASTS = 30
ANSWER_LASTS = 2
_DISTINCTIVE = 12  # text this long is ours wherever it shows in a line
_FRAME = " \t│┃|>❯›▌"


def expect_echo(ctx: Context, pane: Pane, job: Job, text: str) -> None:
    """Called once for a step, as its first keys leave."""
    prompt = pane.reading.prompt.strip() if job.trigger == "prompt" else ""
    rows = range(pane.stream.row, pane.stream.row + text.count("\n") + 1)
    if prompt or text.strip():
        pane.echoes.append(
            Echo(" ".join(text.split()), ctx.now.steady, job.rule, job.matched, prompt, pane.stream.ring.end, rows)
        )


def is_echo(ctx: Context, pane: Pane, rule_match: RuleMatch) -> bool:
    for echo in pane.echoes:
        age, line = ctx.now.steady - echo.at, rule_match.line.strip()
        is_answered_line = echo.prompt and line.startswith(echo.prompt) and age < ANSWER_LASTS
        if is_answered_line and rule_match.rule.types and (pane.intake.screen or rule_match.row <= echo.rows.start):
            return True  # our Enter completed the line of a prompt that another rule has answered
        # An agent keeps our message in its transcript, wrapped, and may paint it again at any time.
        if echo.text and (pane.view.interface or age <= ECHO_LASTS) and _repeats(ctx, pane, echo, rule_match):
            return True
    return False


def _repeats(ctx: Context, pane: Pane, echo: Echo, rule_match: RuleMatch) -> bool:
    """Short text such as `y` ends many a line by chance, so it needs more evidence than long text."""
    line, text, found = " ".join(rule_match.line.strip(_FRAME).split()), echo.text, rule_match.found.text.strip()
    is_in_place = _is_where_it_was_typed(pane, echo, rule_match.row)
    is_wrapped = len(line) >= _DISTINCTIVE or (pane.intake.screen is not None and text.endswith(line))
    if line == text or (line and line in text and (is_in_place or is_wrapped)):
        return True
    if len(text) >= _DISTINCTIVE:
        is_there = text in line
    elif is_in_place:
        is_there = line.endswith(text)
    else:
        # Said back to us, as in "unknown command: retry".
        feeds_itself = rule_match.rule.id == echo.rule and found != echo.matched.strip()
        is_there = (found in text or feeds_itself) and re.search(rf"(?<!\w){re.escape(text)}$", line) is not None
    return is_there and not rule_match.rule.spans_lines and not _matches_without(ctx.timed(pane.id), rule_match, text)


def _is_where_it_was_typed(pane: Pane, echo: Echo, row: int) -> bool:
    """A terminal echoes at once, though after output that was on its way. A line editor does so at the cursor."""
    if pane.intake.screen is not None or echo.position < pane.stream.ring.start:
        return False
    before, is_there, _ = pane.stream.ring.since(echo.position).partition(echo.text.split()[0])
    return bool(is_there) and (pane.facts.echoes or not before.strip()) and row - before.count("\n") in echo.rows


def _matches_without(timed: Timed, rule_match: RuleMatch, text: str) -> bool:
    before, _, after = rule_match.line.rpartition(text)
    try:
        return bool(occurrences(timed, rule_match.rule, before + after))
    except TimeoutError:
        return False
