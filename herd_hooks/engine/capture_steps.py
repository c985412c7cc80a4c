"""What the engine does with a capture, in four stages. Each works on what those before it have settled.

1. Read: what is in the pane, and what its screen shows.
2. Interpret: the pane's state and its prompt. Rules and people act on nothing else.
3. Account: what has become of the keys and questions that were open.
4. Act: start what is due, and carry the jobs on.

An agent's screen is steady once two captures agree. Until then it may be half drawn, so nothing is concluded from it.
"""

from herd_hooks.engine.act import runner, sending
from herd_hooks.engine.decide import firing, hook_calls, overspending
from herd_hooks.engine.effects import Changed
from herd_hooks.engine.events import Captured
from herd_hooks.engine.observe import (
    agent_stops,
    capture_schedule,
    editors,
    exits,
    hook_reports,
    intake,
    notifying,
    prompts,
    questions,
    reading,
    states,
    unreadable,
)
from herd_hooks.engine.saved import Restart
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident
from herd_hooks.engine.status import waiting_questions
from herd_hooks.engine.tasks import compacting, conversations, queue
from herd_hooks.rules.mode import Mode


def take_capture(ctx: Context, pane: Pane, captured: Captured, restart: Restart) -> None:
    capture_schedule.end_capture(pane)
    if pane.is_closed:
        return
    shown = _shown(pane)
    mode = reading.take_facts(ctx, pane, captured)
    if pane.attention.styled != (pane.view.interface is not None):
        capture_schedule.capture_now(ctx, pane)  # that was the wrong kind of capture for this program
        return
    _read(ctx, pane, captured, mode, restart)
    prompt = _interpret(ctx, pane, mode, restart) if pane.view.is_steady else None
    _account(ctx, pane, prompt)
    _act(ctx, pane, mode, prompt)
    if shown != _shown(pane):
        ctx.effects.append(Changed(pane.id))
    capture_schedule.plan_next_capture(ctx, pane)


def _read(ctx: Context, pane: Pane, captured: Captured, mode: Mode, restart: Restart) -> None:
    reading.read_screen(ctx, pane, captured)
    # These two need what is remembered of the last program, which `take_program` wipes for a new one.
    restart.restore(ctx, pane)
    last_turn = pane.memory.turn
    if (program := pane.facts.program).identity != pane.memory.program and not conversations.is_kept_if_lost(ctx, pane):
        agent_stops.note_death(ctx, pane, "its pane is dead" if pane.facts.dead else f"{program.name} has the pane now")
    states.take_program(ctx, pane)
    conversations.follow(ctx, pane, last_turn)
    # Hooks amend the reading, or stand in for a dialog, before anything is concluded from it.
    hook_reports.apply_reports(ctx, pane)
    hook_calls.offer_call(ctx, pane, mode)


def _interpret(ctx: Context, pane: Pane, mode: Mode, restart: Restart) -> Incident | None:
    """Update the state and the incidents. Returns that of the prompt or dialog on the screen."""
    states.update_state(ctx, pane)
    unreadable.notify_if_unreadable(ctx, pane)
    prompt = prompts.update_prompt(ctx, pane)
    if mode.by_trigger["exit"]:
        exits.follow_commands(ctx, pane)
    restart.start_over_if_outdated(ctx, pane)  # last, as it stops the incidents that have just opened too
    return prompt


def _account(ctx: Context, pane: Pane, prompt: Incident | None) -> None:
    # A delivery goes first, so that its question closes as answered and not as gone. Only then may the next one open.
    sending.take_capture(ctx, pane)
    questions.close_gone(ctx, pane)
    if prompt and pane.reading.dialog:
        questions.follow_dialog(ctx, pane, prompt, pane.reading.dialog)
    if pane.view.is_steady:
        questions.follow_idle_period(ctx, pane)
        editors.follow_edits(ctx, pane)


def _act(ctx: Context, pane: Pane, mode: Mode, prompt: Incident | None) -> None:
    if pane.view.is_steady:
        overspending.follow(ctx, pane)
        conversations.follow_resume(ctx, pane)
        queue.send_next(ctx, pane)  # before the rules, so that the person's task goes ahead of a nudge
        firing.fire_rules(ctx, pane, mode, prompt, intake.collect_matches(ctx, pane, mode))
        agent_stops.follow_state(ctx, pane)
        compacting.take_command(ctx, pane)
    runner.advance_jobs(ctx, pane, has_captured=pane.view.is_steady)
    # Only now is it known which hook no job answers, and which questions are left to the person.
    hook_reports.end_capture(ctx, pane, prompt)
    notifying.remind(ctx, pane, waiting_questions(pane) if pane.memory.questions else [])


def _shown(pane: Pane) -> object:
    """What `status` shows and no other change announces."""
    facts, question = pane.facts, pane.status.state == "needs-input" and pane.question
    place = (facts.session, facts.window, facts.index, facts.path, facts.checkout)
    return pane.mode, pane.view.agent, place, facts.paused, question
