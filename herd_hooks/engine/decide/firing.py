"""Run a mode's rules, in order, over what is open in a pane, and start the jobs of those that fit."""

from collections.abc import Iterable
from itertools import groupby

from herd_hooks.engine.act.budgets import NUDGES_SPENT, count_firing, count_llm_call, llm_limit
from herd_hooks.engine.decide.conditions import Plan, Skip, examine
from herd_hooks.engine.decide.variables import herd_status
from herd_hooks.engine.effects import AskLlm
from herd_hooks.engine.observe.capture_schedule import look, look_at
from herd_hooks.engine.observe.echoes import is_echo
from herd_hooks.engine.scan.stream_matches import Sighting
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident, Job, Slot
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.steps import Step

MAX_WAITING_JOBS = 32
_MAX_VERDICTS = 64
_MAX_MATCHED = 500
_HARMLESS = ("notify", "log", "signal")
_LOG_EVENTS = {"blocked": "blocked", "error": "error"}

Candidate = tuple[ActiveRule, Sighting | None]


def fire_rules(ctx: Context, pane: Pane, mode: Mode, prompt: Incident | None, sightings: list[Sighting]) -> None:
    if pane.asking_sightings and None not in pane.verdicts.values():
        asked, pane.asking_sightings = pane.asking_sightings, {}
        for seen, screen in asked.values():
            if seen.rule.types and screen != hash(pane.reading.transcript):
                ctx.log("skip", pane, seen.rule.id, "the screen changed while the LLM was answering", ok=False)
            else:
                fire_sightings(ctx, pane, mode, [seen])
    for _, same_row in groupby(sorted(sightings, key=lambda seen: seen.row), key=lambda seen: seen.row):
        row = [seen for seen in same_row if not is_echo(ctx, pane, seen)]
        if prompt and any(_answers_prompt(pane, seen) for seen in row):
            pane.waiting_sightings += row
        elif row:
            fire_sightings(ctx, pane, mode, row)
    if pane.facts.program.kind == "viewer":
        return
    if prompt:
        text = pane.reading.dialog.text if pane.reading.dialog else pane.reading.prompt
        matching = [active for active in mode.prefilter.candidates(text) if active.rule.on == "prompt"]
        rules = matching + [active for active in mode.by_trigger["prompt"] if not active.matcher]
        waiting = [(seen.rule, seen) for seen in pane.waiting_sightings if seen.rule in mode.rank]
        _run(ctx, pane, mode, prompt, _in_order(mode, [*((active, None) for active in rules), *waiting]))
    slots: tuple[Slot, ...] = ("unknown" if pane.status.state == "unknown" else "state", "stall")
    for slot in slots:
        if incident := pane.memory.incidents.get(slot):
            rules = mode.by_trigger["stall" if slot == "stall" else "state"]
            _run(ctx, pane, mode, incident, [(active, None) for active in rules])


def fire_sightings(ctx: Context, pane: Pane, mode: Mode, sightings: list[Sighting]) -> None:
    """Text that has scrolled by is an incident that closes at once."""
    passing = Incident(0, "", ctx.now.steady)
    _run(ctx, pane, mode, passing, _in_order(mode, [(seen.rule, seen) for seen in sightings if seen.rule in mode.rank]))


def _answers_prompt(pane: Pane, sighting: Sighting) -> bool:
    """Then it shares the prompt's incident, so that two kinds of rule cannot both answer."""
    if not sighting.rule.types:
        return False
    if pane.reading.dialog:
        return next(action for action in sighting.rule.rule.do if action.types).kind not in ("text", "ask")
    return sighting.line.split() == pane.reading.prompt.split()[-len(sighting.line.split()) :]


def _in_order(mode: Mode, candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: mode.rank[candidate[0]])


def _run(ctx: Context, pane: Pane, mode: Mode, incident: Incident, candidates: list[Candidate]) -> None:
    is_dry = mode.dry_run or pane.facts.paused
    held_by = None  # a rule that would have answered; a later one must not answer differently in its place
    for active, sighting in candidates:
        if incident.stopped_by not in (None, active.id) and not _comes_before_stop(mode, incident, active):
            continue
        if incident.serial and (active.id in incident.fired or (is_dry and active.id in incident.rehearsed)):
            held_by = held_by or (active.id if active.types and active.stops else None)
            continue
        if active.rule.scope == "buffer" and pane.unmatched.get(active.id) == hash(pane.capture.text):
            continue
        result = examine(ctx, pane, active, incident, sighting)
        if isinstance(result, Plan) and active.types and held_by:
            result = Skip("skipped", f"the earlier rule {held_by} has the first claim", matched=result.matched)
        if isinstance(result, Plan):
            _start(ctx, pane, active, incident, result, is_dry)
            if active.stops and not (is_dry and active.types):
                incident.stopped_by = active.id
            held_by = held_by or (active.id if active.types and active.stops else None)
        elif _must_wait(ctx, pane, active, incident, result, sighting):
            return
        elif result.why in ("limited", "slow") and active.types and active.stops and not active.rule.pass_when_limited:
            held_by = held_by or active.id


def _comes_before_stop(mode: Mode, incident: Incident, active: ActiveRule) -> bool:
    """An earlier rule can become due later, through `after`. It may still notify, but the answer has been given."""
    stopper = mode.by_id.get(incident.stopped_by or "")
    return stopper is not None and not active.types and mode.rank[active] < mode.rank[stopper]


def _must_wait(
    ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, skip: Skip, sighting: Sighting | None
) -> bool:
    """Act on a reason not to fire. True if later rules must wait for this one's verdict."""
    if skip.why == "needs-buffer":
        pane.attention.wants_buffer = True
        look(ctx, pane)
        return True
    if skip.why == "needs-llm" and (settings := ctx.config.settings.llm):
        is_asking = any(verdict is None for verdict in pane.verdicts.values())
        obstacle = None if is_asking else llm_limit(ctx, settings.max_calls_per_hour)
        if obstacle is None:
            if not is_asking:
                _ask_llm(ctx, pane, active, skip)
            if sighting and not incident.serial and len(pane.asking_sightings) < MAX_WAITING_JOBS:
                pane.asking_sightings[skip.llm_key] = (sighting, hash(pane.reading.transcript))
            return True
        skip = Skip("skipped", obstacle.reason, obstacle.until)
    if skip.why == "slow" and not active.is_quarantined:
        ctx.quarantine(active)
    if skip.why == "no-match" and active.rule.scope == "buffer":
        pane.unmatched[active.id] = hash(pane.capture.text)
    if skip.until is not None and incident.serial:
        look_at(ctx, pane, skip.until)
    incident.was_blocked |= skip.why == "blocked"
    _log_skip(ctx, pane, active, incident, skip, sighting)
    return False


def _ask_llm(ctx: Context, pane: Pane, active: ActiveRule, skip: Skip) -> None:
    if len(pane.verdicts) >= _MAX_VERDICTS:
        del pane.verdicts[next(iter(pane.verdicts))]
    pane.verdicts[skip.llm_key] = None
    count_llm_call(ctx)
    ctx.remember(pane)
    ctx.log("start", pane, active.id, "asking the LLM")
    question = active.matcher.question if active.matcher else None
    ctx.effects.append(AskLlm(pane.id, skip.llm_key, question or "", herd_status(ctx, pane), skip.llm_text))


def _log_skip(
    ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, skip: Skip, sighting: Sighting | None
) -> None:
    """Each reason once per incident, and none for the many rules that are simply about something else."""
    is_routine = skip.why in ("unfit", "early") or (
        skip.why == "no-match" and active.rule.on == "prompt" and pane.status.state != "needs-input"
    )
    if (is_routine and not sighting) or incident.notes.get(active.id) == skip.reason:
        return
    _log_start(ctx, pane, active, incident)
    incident.notes[active.id] = pane.last_skips[active.id] = skip.reason
    more = {"matched": skip.matched[:_MAX_MATCHED], "ok": False} if skip.matched is not None else {}
    ctx.log(_LOG_EVENTS.get(skip.why, "skip"), pane, active.id, skip.reason, **more)
    if skip.reason == NUDGES_SPENT and "" not in incident.fired:
        incident.fired[""] = ""  # saved, so that a restart does not say it again
        ctx.remember(pane)
        ctx.notify(pane, active.id, f"still stalled after {pane.memory.nudges} nudges")


def _log_start(ctx: Context, pane: Pane, active: ActiveRule, incident: Incident) -> None:
    if active.id not in incident.notes:
        ctx.log("start", pane, active.id, f"on {active.rule.on}")


def _start(ctx: Context, pane: Pane, active: ActiveRule, incident: Incident, plan: Plan, is_dry: bool) -> None:
    rule, memory, matched, steps = active.rule, pane.memory, plan.matched[:_MAX_MATCHED], plan.steps
    _log_start(ctx, pane, active, incident)
    ctx.log("match", pane, rule.id, "unguarded" if rule.unguarded else None, matched=matched)
    withheld = [step for step in steps if is_dry and step.kind not in (*_HARMLESS, "wait")]
    if withheld:
        cause = "actions are paused" if pane.facts.paused else "the mode only watches"
        ctx.log("skip", pane, rule.id, f"{cause}; it would {', '.join(map(str, withheld))}", ok=False)
        incident.rehearsed.append(rule.id)
        steps = tuple(step for step in steps if step.kind in _HARMLESS)
    elif _is_crowded(pane, steps):
        ctx.log("skip", pane, rule.id, f"{MAX_WAITING_JOBS} actions are already waiting in the pane", ok=False)
        return
    else:
        incident.fired[rule.id] = matched
        pane.last_skips.pop(rule.id, None)
        count_firing(ctx, pane, rule)
    if active.types or incident.serial:
        pane.attention.haste = 0
    job = Job(memory.next_serial(), rule.id, active.digest, rule.on, steps, memory.program, ctx.now.steady)
    job.incident, job.matched = incident.serial or None, matched
    memory.jobs.append(job)
    ctx.remember(pane)


def _is_crowded(pane: Pane, steps: tuple[Step, ...]) -> bool:
    """Steps that take no time never queue, so a flood of `log` matches loses none."""

    def can_wait(some: tuple[Step, ...]) -> bool:
        return any(step.kind not in _HARMLESS for step in some)

    return can_wait(steps) and sum(can_wait(job.steps) for job in pane.memory.jobs) >= MAX_WAITING_JOBS
