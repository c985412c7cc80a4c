"""Follow an agent's turn: when it began, how it ended, and whether the person has seen that."""

import re

from herd_hooks.engine.observe.capture_schedule import capture_at, on_grid
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Turn
from herd_hooks.guard.secrets import redact
from herd_hooks.log import events as logged
from herd_hooks.rules.values import format_duration
from herd_hooks.screen.endings import judge_reply, last_words, sleep_named_in
from herd_hooks.screen.model import TurnEnding
from herd_hooks.screen.offers import is_mere_offer
from herd_hooks.text.checksum import hex_checksum

PERSON_WATCHING = 60
LONGEST_BACKGROUND = 1800
_LONGEST_REPORT = 2000  # it is cut after its redaction, since half a secret is not recognised
_SETTLES = 1.45  # an agent shows its empty box for a moment between two parts of a turn
_BEGINS_WITHIN = 10  # and for longer between taking a message and showing work
PERSON_ENDED_IT = 10
_APPROVALS = ("permission", "edit", "plan")
_INTERRUPTED = re.compile(r"\W*(?:\w+ )?(?:interrupted|cancell?ed|aborted)\b", re.IGNORECASE)
_WORDS: dict[TurnEnding, str] = {"done": "has finished", "background": "waits for background work"}


def follow_turn(ctx: Context, pane: Pane) -> None:
    """Called with each steady capture at an agent's interface."""
    turn, reading = pane.memory.turn, pane.reading
    if reading.state == "working" or (reading.dialog and reading.dialog.kind in (*_APPROVALS, "question")):
        if turn.began is None:
            _begin(ctx, pane, is_ours=False)
        if reading.dialog and reading.dialog.kind in _APPROVALS and not turn.is_at_approval:
            turn.approves = None
        turn.has_worked, turn.is_at_approval = True, bool(reading.dialog and reading.dialog.kind in _APPROVALS)
    if reading.state == "idle":
        _follow_idle(ctx, pane, turn)
    elif reading.state != "unknown":
        turn.ending, turn.words, turn.idle_since = None, "", None
    idle = pane.facts.person_idle
    if turn.is_unread and idle is not None and idle < ctx.now.steady - (turn.idle_since or 0):
        turn.is_unread = False
        ctx.remember(pane)


def _begin(ctx: Context, pane: Pane, *, is_ours: bool) -> None:
    turn = pane.memory.turn
    turn.began, turn.is_ours, turn.approves, turn.report = ctx.now.steady, is_ours, None, None
    turn.has_worked = turn.is_at_approval = turn.is_unread = turn.is_taken_up = False
    turn.ending, turn.idle_since, turn.agent = None, None, pane.view.agent or ""
    ctx.remember(pane)


def note_message(ctx: Context, pane: Pane) -> None:
    """We have sent the agent a message. After an error its turn goes on."""
    turn = pane.memory.turn
    if turn.began is None or turn.idle_since is not None:
        _begin(ctx, pane, is_ours=True)
    turn.has_worked, turn.is_at_approval, turn.approves = pane.reading.state == "working", False, None


def note_approval(pane: Pane, approves: bool | None) -> None:
    pane.memory.turn.approves = approves is not False


def take_report(ctx: Context, pane: Pane, last_message: str, has_background_work: bool) -> None:
    """An agent's own hook says how its turn ended. It has the whole message, where the screen may not."""
    pane.memory.turn.report = (redact(last_message[-4 * _LONGEST_REPORT :])[-_LONGEST_REPORT:], has_background_work)
    capture_at(ctx, pane, ctx.now.steady)


def take_up(pane: Pane) -> None:
    """The person lets the queue go on, however the turn ended."""
    pane.memory.turn.is_taken_up, pane.memory.turn.is_unread = True, False


def _follow_idle(ctx: Context, pane: Pane, turn: Turn) -> None:
    turn.idle_since = ctx.now.steady if turn.idle_since is None else turn.idle_since
    turn.ending, words = _judge(ctx, pane, turn)
    turn.words = redact(words)
    if turn.began is None:
        return
    if ctx.now.steady < (settled := on_grid(turn.idle_since + (_SETTLES if turn.has_worked else _BEGINS_WITHIN))):
        capture_at(ctx, pane, settled)
        return
    lasted, turn.began = turn.idle_since - turn.began, None
    if not turn.is_ours and _has_only_started(pane):
        turn.has_worked = False
        ctx.remember(pane)
        return
    said = last_words(redact(reply_of(pane)))
    ctx.log(pane, logged.Turn(said, ending=turn.ending, seconds=round(lasted, 1), words=said or None))
    ctx.remember(pane)
    shortest = ctx.config.settings.notify_done_after
    if shortest is not None and lasted >= shortest and turn.ending in ("done", "drifted", "background"):
        turn.is_unread = not is_watched(pane)
        is_left_to_rule = turn.ending == "done" and _has_rule_that_notifies(pane)
        if turn.is_unread and not is_left_to_rule and not (pane.work.why_unproven and turn.ending != "background"):
            what = _WORDS.get(turn.ending, "has stopped")
            ctx.notify(pane, None, f"{pane.view.agent} {what} after {format_duration(lasted)}: {said}", about="turn")


def _has_only_started(pane: Pane) -> bool:
    """Whether its work was no turn: an agent looks busy while it loads a history, or runs a new session's hooks."""
    history = pane.memory.history
    is_as_loaded = history is not None and history.program == pane.memory.program and not history.is_over
    return is_as_loaded or pane.reading.conversation.view == "empty"


def reply_of(pane: Pane) -> str:
    report = pane.memory.turn.report
    return (report and report[0]) or pane.reading.last_message


def _judge(ctx: Context, pane: Pane, turn: Turn) -> tuple[TurnEnding, str]:
    conversation, shown = pane.reading.conversation, pane.reading.last_message
    if conversation.view == "empty":
        return "unbegun", ""
    is_refused = turn.approves is False or (turn.is_at_approval and not turn.approves)
    is_cut_short = conversation.speaker == "tool" or (conversation.speaker == "user" and not shown)
    profile = pane.view.interface
    is_said = len(shown) < 200 and (
        _INTERRUPTED.match(shown) or (profile and profile.wordings.interrupted.search(shown))
    )
    if is_refused or is_said or (is_cut_short and not turn.report):
        return "interrupted", ""
    ending, words = judge_reply(reply_of(pane), ctx.config.settings.finished_markers)
    skips_offers = ending == "asking" and pane.mode is not None and pane.mode.skip_offers
    if skips_offers and is_mere_offer(reply_of(pane), ctx.config.settings.finished_markers):
        ending = "done"
    if turn.report and turn.report[1] and ending != "asking":
        ending = "background"
    # A server may run for good, so what the screen shows only holds back a nudge.
    if pane.reading.has_background_work and ending == "drifted" and conversation.speaker != "user":
        ending = "background"
    wakes_at = (turn.idle_since or 0) + (sleep_named_in(words) or pane.reading.sleeps_for)
    if ending == "background" and ctx.now.steady < (due := wakes_at + LONGEST_BACKGROUND):
        capture_at(ctx, pane, due)
    elif ending == "background":
        ending = "drifted"
    # A greeting reads like a reply, and a slash command is no task.
    is_unproven = not (turn.has_worked or turn.is_ours or len(conversation.marks) > 1)
    return (
        ("unbegun", "") if ending == "drifted" and (is_unproven or conversation.speaker == "user") else (ending, words)
    )


def _has_rule_that_notifies(pane: Pane) -> bool:
    rules = (active.rule for active in pane.mode.by_trigger["state"]) if pane.mode else ()
    return any("finished" in rule.states and any(action.notify for action in rule.do) for rule in rules)


def is_watched(pane: Pane) -> bool:
    return pane.facts.person_idle is not None and pane.facts.person_idle < PERSON_WATCHING


def idle_key(pane: Pane) -> str | None:
    """Names the agent's rest after a turn that has ended for good, blind to wrapping; None during a turn."""
    turn = pane.memory.turn
    if turn.began is not None or turn.ending is None:
        return None
    letters = re.sub(r"\W", "", turn.words)[-40:] if turn.ending == "asking" else ""
    return f"{turn.ending} {hex_checksum(letters)}"


def is_cut_short(pane: Pane) -> bool:
    """Whether an agent that has gone was in mid-turn, with nobody at the keyboard."""
    turn, idle = pane.memory.turn, pane.facts.person_idle
    return turn.began is not None and turn.idle_since is None and (idle is None or idle > PERSON_ENDED_IT)


def end_of_agent(ctx: Context, pane: Pane) -> None:
    if pane.memory.turn != Turn():
        pane.memory.turn = Turn()
        ctx.remember(pane)
