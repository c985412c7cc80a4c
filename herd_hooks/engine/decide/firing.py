"""Run a mode's rules, in order, over what is open in a pane, and start the jobs of those that fit."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from herd_hooks.engine.act import jobs
from herd_hooks.engine.act.budgets import NUDGES_SPENT, count_firing, count_llm_call, llm_limit
from herd_hooks.engine.decide.conditions import Plan, Skip, examine
from herd_hooks.engine.decide.variables import herd_status
from herd_hooks.engine.effects import FAULT, AskLlm, Fault
from herd_hooks.engine.observe import questions
from herd_hooks.engine.observe.capture_schedule import BRIEFLY, capture_at, capture_buffer, reward_haste
from herd_hooks.engine.observe.echoes import is_echo
from herd_hooks.engine.observe.notifying import notify_stop
from herd_hooks.engine.observe.turns import is_watched
from herd_hooks.engine.scan.stream_matches import RuleMatch
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Candidate, Pane, Round
from herd_hooks.engine.state.records import Incident, Job, Slot
from herd_hooks.log import events as logged
from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.steps import AskStep, NotifyStep, Step, WaitStep

MAX_WAITING_JOBS = 32
_MAX_VERDICTS = 64
_MAX_MATCHED = 500
_OUTPUT_IS_JUDGED_WITHIN = 1.5


def fire_rules(ctx: Context, pane: Pane, mode: Mode, prompt: Incident | None, rule_matches: list[RuleMatch]) -> None:
    decisions, serial = pane.decisions, prompt.serial if prompt else 0
    waiting, decisions.awaiting_llm = decisions.awaiting_llm, []
    for each in waiting:
        _run(ctx, pane, mode, each)
    at_prompt = decisions.at_prompt[1] if decisions.at_prompt[0] == serial else ()
    for _, same_row in groupby(sorted(rule_matches, key=lambda seen: seen.row), key=lambda seen: seen.row):
        row = [seen for seen in same_row if _counts(ctx, pane, mode, seen)]
        if prompt and any(_answers_prompt(pane, seen) for seen in row):
            at_prompt += tuple(row)
        elif row:  # text that has scrolled by is an incident that closes at once
            passing = Incident(0, "", ctx.now.steady)
            _run(ctx, pane, mode, _round(pane, mode, passing, ((seen.rule, seen) for seen in row)))
    decisions.at_prompt = (serial, at_prompt)
    if pane.facts.program.kind == "viewer":
        return
    if prompt:
        _fire_at_prompt(ctx, pane, mode, prompt)
    slots: tuple[Slot, ...] = ("unknown" if pane.status.state == "unknown" else "state", "stall", "exit")
    for slot in slots:
        if incident := pane.memory.incidents.get(slot):
            rules = mode.by_trigger["stall" if slot == "stall" else "exit" if slot == "exit" else "state"]
            rules = [active for active in rules if _is_for_state(pane, active) or active.id in incident.fired]
            _run(ctx, pane, mode, Round(incident, deque((active, None) for active in rules)))


def _is_for_state(pane: Pane, active: ActiveRule) -> bool:
    """A quick test that spares each capture of a working agent the whole examination of these rules."""
    return not active.rule.states or pane.status.state in active.rule.states


def _fire_at_prompt(ctx: Context, pane: Pane, mode: Mode, prompt: Incident) -> None:
    text = pane.reading.dialog.text if pane.reading.dialog else pane.reading.prompt
    rules = [active for active in mode.prefilter.candidates(text) if active.rule.on == "prompt"]
    rules += [active for active in mode.by_trigger["prompt"] if not active.matcher]
    found = [*((active, None) for active in rules), *((seen.rule, seen) for seen in pane.decisions.at_prompt[1])]
    # An earlier `output` rule may be about to match this very line.
    undecided = pane.stream.undecided() if found and ctx.now.steady < prompt.opened + _OUTPUT_IS_JUDGED_WITHIN else ()
    if ranks := [mode.rank[active] for active in undecided if active.stops and active in mode.rank]:
        found = [candidate for candidate in found if mode.rank.get(candidate[0], 0) < min(ranks)]
        capture_at(ctx, pane, ctx.now.steady + 2 * BRIEFLY)
    _run(ctx, pane, mode, _round(pane, mode, prompt, found))


def _counts(ctx: Context, pane: Pane, mode: Mode, rule_match: RuleMatch) -> bool:
    if not _in_force(mode, rule_match.rule):
        drop(ctx, pane, rule_match, "the rule is no longer in force")
    elif is_echo(ctx, pane, rule_match):
        drop(ctx, pane, rule_match, "it is the echo of what was typed")
    else:
        return True
    return False


def _in_force(mode: Mode, active: ActiveRule) -> ActiveRule | None:
    """A reload makes new objects also of the rules that it leaves as they were."""
    twin = mode.by_id.get(active.id)
    return twin if twin and (twin is active or twin.digest == active.digest) else None


def drop(ctx: Context, pane: Pane, rule_match: RuleMatch, reason: str) -> None:
    pane.decisions.last_skips[rule_match.rule.id] = reason
    ctx.log(pane, logged.Skip(reason, rule=rule_match.rule.id, matched=rule_match.found.text[:_MAX_MATCHED], ok=False))


def drop_waiting(ctx: Context, pane: Pane, reason: str) -> None:
    waiting, pane.decisions.awaiting_llm = pane.decisions.awaiting_llm, []
    for rule_match in [*(seen for each in waiting for _, seen in each.candidates if seen), *pane.stream.take()]:
        drop(ctx, pane, rule_match, reason)


def take_verdict(ctx: Context, pane: Pane, key: str, verdict: LlmVerdict | str) -> None:
    pane.decisions.verdicts[key] = verdict
    ctx.remember(pane)


def forget_results(pane: Pane, *, verdicts_too: bool) -> None:
    pane.decisions.unmatched.clear()
    if verdicts_too:
        pane.decisions.verdicts.clear()


def _answers_prompt(pane: Pane, rule_match: RuleMatch) -> bool:
    """Then it shares the prompt's incident, so that two kinds of rule cannot both answer."""
    if not rule_match.rule.types:
        return False
    if pane.reading.dialog:
        return next(action for action in rule_match.rule.rule.do if action.types).kind not in ("text", "ask")
    return rule_match.line.split() == pane.reading.prompt.split()[-len(rule_match.line.split()) :]


def _round(pane: Pane, mode: Mode, incident: Incident, candidates: Iterable[Candidate]) -> Round:
    current = [(twin, rule_match) for active, rule_match in candidates if (twin := _in_force(mode, active))]
    return Round(incident, deque(sorted(current, key=lambda each: mode.rank[each[0]])), hash(pane.reading.transcript))


def _run(ctx: Context, pane: Pane, mode: Mode, turn: Round) -> None:
    """Try each rule in its order, and stop at one whose verdict is not in yet."""
    while turn.candidates:
        active, rule_match = turn.candidates[0]
        try:
            if not _try(ctx, pane, mode, turn, active, rule_match):
                if not turn.incident.serial:  # an incident that stays open gets a new round at the next capture
                    pane.decisions.awaiting_llm.append(turn)
                return
        except Exception as error:  # the other rules still run, but none answers in this one's place
            ctx.effects.append(Fault(pane.id, error))
            turn.held_by = turn.held_by or (active.id if active.types else None)
            failure = Skip("error", FAULT, matched=rule_match.found.text if rule_match else None)
            _log_skip(ctx, pane, active, turn.incident, failure, rule_match)
        turn.candidates.popleft()


def _try(ctx: Context, pane: Pane, mode: Mode, turn: Round, active: ActiveRule, rule_match: RuleMatch | None) -> bool:
    """False if the later rules must wait for this one's verdict."""
    incident, is_dry, claims = turn.incident, mode.dry_run or pane.facts.paused, active.types and active.stops
    if incident.serial and (active.id in incident.fired or (is_dry and active.id in incident.rehearsed)):
        turn.held_by = turn.held_by or (active.id if claims else None)
        return True
    if rule_match and not _in_force(mode, active):
        drop(ctx, pane, rule_match, "the rule is no longer in force")
        return True
    if incident.stopped_by not in (None, active.id) and not _comes_before_stop(mode, incident, active):
        if rule_match:
            _log_skip(ctx, pane, active, incident, Skip("skipped", f"{incident.stopped_by} has stopped it"), rule_match)
        return True
    if active.rule.scope == "buffer" and pane.decisions.unmatched.get(active.id) == hash(pane.view.capture.text):
        return True
    result = examine(ctx, pane, active, incident, rule_match)
    if isinstance(result, Plan) and active.types and turn.held_by:
        result = Skip("skipped", f"the earlier rule {turn.held_by} has the first claim", matched=result.matched)
    elif isinstance(result, Plan) and active.types and result.is_llms and _has_moved_on(pane, turn):
        result = Skip("stale", "the screen changed while the LLM was answering", matched=result.matched)
    if isinstance(result, Plan):
        _start(ctx, pane, active, incident, result, is_dry)
        if active.stops and not (is_dry and active.types):
            incident.stop(active.id)
    elif _must_wait(ctx, pane, active, incident, result, rule_match):
        return False
    elif not (result.why == "stale" or (result.why in ("limited", "slow") and not active.rule.pass_when_limited)):
        return True
    turn.held_by = turn.held_by or (active.id if claims else None)
    return True


def _has_moved_on(pane: Pane, turn: Round) -> bool:
    return not turn.incident.serial and turn.screen != hash(pane.reading.transcript)


def _comes_before_stop(mode: Mode, incident: Incident, active: ActiveRule) -> bool:
    """An earlier rule can become due later, through `after`. It may still notify, but the answer has been given."""
    stopper = mode.by_id.get(incident.stopped_by or "")
    return stopper is not None and not active.types and mode.rank[mode.by_id[active.id]] < mode.rank[stopper]


def _must_wait(
    ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, skip: Skip, rule_match: RuleMatch | None
) -> bool:
    """Act on a reason not to fire. True if later rules must wait for this one's verdict."""
    if skip.why == "needs-buffer":
        capture_buffer(ctx, pane)
        return True
    if skip.why == "needs-llm" and (settings := ctx.config.settings.llm):
        is_asking = None in pane.decisions.verdicts.values()
        if not incident.serial and len(pane.decisions.awaiting_llm) >= MAX_WAITING_JOBS:
            skip = Skip("skipped", f"{MAX_WAITING_JOBS} lines are already waiting for the LLM")
        elif not is_asking and (blocker := llm_limit(ctx, settings.max_calls_per_hour)):
            skip = Skip("skipped", blocker.reason, blocker.until)
        else:
            pane.decisions.last_skips[active.id] = skip.reason
            if not is_asking:
                _ask_llm(ctx, pane, active, skip)
            return True
    if skip.why == "no-match" and active.rule.scope == "buffer":
        pane.decisions.unmatched[active.id] = hash(pane.view.capture.text)
    if skip.until is not None and incident.serial:
        capture_at(ctx, pane, skip.until)
    if skip.why == "blocked":
        incident.was_blocked = True
        _leave_to_person(ctx, pane, incident)
    _log_skip(ctx, pane, active, incident, skip, rule_match)
    return False


def _leave_to_person(ctx: Context, pane: Pane, incident: Incident) -> None:
    is_at_prompt = incident is pane.memory.incidents.get("prompt") and pane.facts.program.kind != "shell"
    if is_at_prompt or pane.reading.state == "needs-input" == pane.status.state:
        questions.open_prompt(ctx, pane)


def _ask_llm(ctx: Context, pane: Pane, active: ActiveRule, skip: Skip) -> None:
    verdicts, question = pane.decisions.verdicts, active.matcher.question if active.matcher else None
    if len(verdicts) >= _MAX_VERDICTS:
        del verdicts[next(iter(verdicts))]
    ctx.effects.append(AskLlm(pane.id, skip.llm_key, question or "", herd_status(ctx, pane), skip.llm_text))
    verdicts[skip.llm_key] = None
    count_llm_call(ctx)
    ctx.remember(pane)
    ctx.log(pane, logged.Start("asking the LLM", rule=active.id))


def _log_skip(
    ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, skip: Skip, rule_match: RuleMatch | None
) -> None:
    """Log each reason once per incident, and none for the many rules that are simply about something else."""
    is_routine = skip.why in ("unfit", "early") or (
        skip.why == "no-match"
        and (active.rule.on == "exit" or (active.rule.on == "prompt" and pane.status.state != "needs-input"))
    )
    if (is_routine and not rule_match) or incident.notes.get(active.id) == skip.reason:
        return
    _log_start(ctx, pane, active, incident)
    incident.notes[active.id] = pane.decisions.last_skips[active.id] = skip.reason
    ctx.log(pane, _event_for(pane, active, skip))
    _notify_if_stopped(ctx, pane, active, skip)
    if skip.reason == NUDGES_SPENT and incident.is_first_notice():
        ctx.remember(pane)
        ctx.notify(pane, active.id, f"still stalled after {pane.memory.nudges} nudges")


def _event_for(pane: Pane, active: ActiveRule, skip: Skip) -> logged.Event:
    matched, ok = (None, None) if skip.matched is None else (skip.matched[:_MAX_MATCHED], False)
    if skip.why == "blocked":
        subject, trigger = pane.subject or None, active.rule.on
        return logged.Blocked(skip.reason, rule=active.id, matched=matched, ok=ok, subject=subject, trigger=trigger)
    return (logged.Error if skip.why == "error" else logged.Skip)(skip.reason, rule=active.id, matched=matched, ok=ok)


def _notify_if_stopped(ctx: Context, pane: Pane, active: ActiveRule, skip: Skip) -> None:
    """The mode's own rule notifies of a dialog, and someone who is looking at a shell needs no word about it."""
    is_notified = pane.reading.dialog and pane.mode and any(map(_notifies, pane.mode.by_trigger["prompt"]))
    if skip.why == "blocked" and not is_notified and not (pane.facts.program.kind == "shell" and is_watched(pane)):
        notify_stop(ctx, pane, active.id, f"the rule {active.id} is blocked at {skip.matched!r}: {skip.reason}")
    elif skip.notify_every and not _notifies(active):
        notify_stop(ctx, pane, active.id, f"the rule {active.id} has stopped: {skip.reason}", every=skip.notify_every)


def _notifies(active: ActiveRule) -> bool:
    return all(action.notify or action.log for action in active.rule.do)


def _log_start(ctx: Context, pane: Pane, active: ActiveRule, incident: Incident) -> None:
    if active.id not in incident.notes:
        ctx.log(pane, logged.Start(f"on {active.rule.on}", rule=active.id))


def _start(ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, plan: Plan, is_dry: bool) -> None:
    rule, memory, matched, steps = active.rule, pane.memory, plan.matched[:_MAX_MATCHED], plan.steps
    _log_start(ctx, pane, active, incident)
    ctx.log(pane, logged.Match("unguarded" if rule.unguarded else None, rule=rule.id, matched=matched))
    if withheld := [step for step in steps if is_dry and not step.is_instant and not isinstance(step, WaitStep)]:
        cause = "actions are paused" if pane.facts.paused or not pane.mode else pane.mode.why_dry
        pane.decisions.last_skips[rule.id] = cause
        ctx.log(pane, logged.Skip(f"{cause}; it would {', '.join(map(str, withheld))}", rule=rule.id, ok=False))
        incident.rehearsed.append(rule.id)
        steps = tuple(step for step in steps if step.is_instant)
    elif _can_wait(steps) and sum(_can_wait(job.steps) for job in memory.jobs) >= MAX_WAITING_JOBS:
        pane.decisions.last_skips[rule.id] = cause = f"{MAX_WAITING_JOBS} actions are already waiting in the pane"
        ctx.log(pane, logged.Skip(cause, rule=rule.id, ok=False))
        return
    else:
        incident.fired[rule.id] = matched
        pane.decisions.last_skips.pop(rule.id, None)
    if active.types or incident.serial:
        reward_haste(pane)
    if any(isinstance(step, NotifyStep) for step in steps) and not any(isinstance(step, AskStep) for step in steps):
        _leave_to_person(ctx, pane, incident)
    job = Job(memory.next_serial(), rule.id, active.digest, rule.on, steps, memory.program, ctx.now.steady)
    if not withheld:
        count_firing(ctx, pane, rule, job.serial)
    jobs.start(ctx, pane, replace(job, incident=incident.serial or None, matched=matched, subject=pane.subject))


def _can_wait(steps: tuple[Step, ...]) -> bool:
    """Steps that take no time never queue, so a flood of `log` matches loses none."""
    return not all(step.is_instant for step in steps)
