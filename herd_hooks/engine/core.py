"""The engine: `handle(event, now)` returns effects. Live panes, `test`, `replay` and the tests all use it.

A byte's way: `looking` scans it and asks for a look; `reading` takes that in; `states` and `prompts` open
incidents; `firing` turns the rules that fit into jobs; `jobs` runs their steps; `typist` clears and sends keys.
"""

from dataclasses import replace
from datetime import tzinfo
from random import Random
from typing import assert_never

from herd_hooks.engine import events, saved
from herd_hooks.engine.act import jobs, sending
from herd_hooks.engine.config import Config
from herd_hooks.engine.decide import firing
from herd_hooks.engine.effects import Changed, Effect
from herd_hooks.engine.facts import Now
from herd_hooks.engine.observe import capture_schedule, prompts, reading, states
from herd_hooks.engine.scan.stream_matches import StreamScanner
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.timers import Timer


class Engine:
    def __init__(self, config: Config, zone: tzinfo, *, seed: int | None = None) -> None:
        self.ctx = Context(config, zone, Random(seed))
        self.panes: dict[str, Pane] = {}
        self._saved: dict[str, saved.SavedPane] = {}

    def load(self, pane_id: str, content: bytes) -> None:
        """Take a pane's saved state before the pane is noticed. Raises ValueError if it cannot be read."""
        self._saved[pane_id] = found = saved.decode(content)
        if found.saved_at >= max(other.saved_at for other in self._saved.values()):
            self.ctx.shared = found.shared

    def dump(self, pane_id: str) -> bytes | None:
        """None for a pane that is gone, or whose saved state has not been taken up yet."""
        pane = self.panes.get(pane_id)
        return saved.encode(self.ctx, pane) if pane and pane_id not in self._saved else None

    def next_due(self) -> float | None:
        """When to send a `Tick`, on the steady clock."""
        return self.ctx.timers.next_due()

    def handle(self, event: events.Event, now: Now) -> list[Effect]:
        ctx = self.ctx
        ctx.now = now
        if isinstance(event, events.Tick):
            for pane_id, timer in ctx.timers.pop_due(now.steady):
                if pane := self.panes.get(pane_id):
                    self._on_timer(pane, timer)
        elif isinstance(event, events.Noticed):
            self._on_noticed(event)
        elif isinstance(event, events.Reloaded):
            self._on_reloaded(event.config)
        elif pane := self.panes.get(event.pane):
            self._on_pane_event(pane, event)
        effects, ctx.effects = ctx.effects, []
        return effects

    def _on_pane_event(self, pane: Pane, event: events.PaneEvent) -> None:
        ctx = self.ctx
        match event:
            case events.Output():
                capture_schedule.take_output(ctx, pane, event.data)
            case events.Looked():
                self._on_looked(pane, event)
            case events.Sent():
                sending.take_sent(ctx, pane, event)
                self._work(pane, has_looked=False)
                if pane.is_closed:
                    self._on_gone(pane)
            case events.LookFailed():
                pane.attention.looking = False
                capture_schedule.look_at(ctx, pane, ctx.now.steady + 1)
            case events.Skipped():
                ctx.log("gap", pane, None, f"{event.size:,} bytes came too fast to be matched")
                capture_schedule.take_output(ctx, pane, b"\n")
                pane.stream.skip()
            case events.Finished():
                jobs.take_result(ctx, pane, event)
                self._work(pane, has_looked=False)
            case events.LlmAnswered():
                pane.verdicts[event.key] = event.verdict
                ctx.remember(pane)
                capture_schedule.look(ctx, pane)
            case events.Declared():
                states.declare(ctx, pane, event.state, event.data)
            case events.Cancel():
                for job in list(pane.memory.jobs):
                    jobs.cancel(ctx, pane, job, "cancelled by the person")
            case events.Gone():
                self._on_gone(pane)
            case _:
                assert_never(event)

    def _on_noticed(self, event: events.Noticed) -> None:
        ctx, pane = self.ctx, self.panes.get(event.pane)
        if pane is None:
            pane = self.panes[event.pane] = Pane(event.pane, StreamScanner(ctx.quarantine), ctx.quarantine)
            pane.active_at, pane.screen_is_news = ctx.now.steady, event.unseen
            if event.pane in self._saved:
                pane.memory = self._saved[event.pane].memory
        pane.streamed = event.streamed
        if not pane.streamed:
            capture_schedule.plan_routine(ctx, pane)
        capture_schedule.look(ctx, pane)

    def _on_reloaded(self, config: Config) -> None:
        old_rules = (active for mode in self.ctx.config.modes.values() for active in mode.rules)
        quarantined = {active.digest for active in old_rules if active.is_quarantined}
        for mode in config.modes.values() if quarantined else ():
            for active in mode.rules:
                active.is_quarantined = active.digest in quarantined
        is_new_llm = config.settings.llm != self.ctx.config.settings.llm
        self.ctx.config = config
        for pane in self.panes.values():
            pane.unmatched.clear()
            if is_new_llm:
                pane.verdicts.clear()
            capture_schedule.look(self.ctx, pane)

    def _on_timer(self, pane: Pane, timer: Timer) -> None:
        match timer:
            case "routine":
                capture_schedule.do_routine(self.ctx, pane)
            case "look":
                capture_schedule.look(self.ctx, pane, out_of_turn=True)
            case "burst":
                capture_schedule.end_burst(self.ctx, pane)
            case "job":
                self._work(pane, has_looked=False)
            case "announce":
                states.announce_state(self.ctx, pane)

    def _on_looked(self, pane: Pane, looked: events.Looked) -> None:
        ctx, attention = self.ctx, pane.attention
        attention.looking = False
        shown = (pane.mode, pane.agent, pane.location, pane.facts.paused, pane.question)
        mode = reading.take_facts(ctx, pane, looked)
        if attention.styled != (pane.interface is not None):
            capture_schedule.look(ctx, pane)  # that was the wrong kind of capture for this program
            return
        reading.read_screen(ctx, pane, looked)
        if restored := self._saved.pop(pane.id, None):
            saved.restore(ctx, pane, restored)
        states.take_program(ctx, pane)
        prompt = None
        if pane.is_steady:
            states.update_state(ctx, pane)
            prompt = prompts.update_prompt(ctx, pane)
        sending.take_look(ctx, pane)
        if pane.is_steady:
            sightings = reading.collect_sightings(ctx, pane, mode)
            firing.fire_rules(ctx, pane, mode, prompt, sightings)
        self._work(pane, has_looked=pane.is_steady)
        if shown[:4] != (mode, pane.agent, pane.location, pane.facts.paused) or (
            pane.status.state == "needs-input" and shown[4] != pane.question
        ):
            ctx.effects.append(Changed(pane.id))
        if attention.again:
            capture_schedule.look(ctx, pane, out_of_turn=True)
        if (
            not (pane.is_quiet and pane.streamed)
            and not attention.has_routine
            and not capture_schedule.is_unwatched(pane)
        ):
            capture_schedule.plan_routine(ctx, pane)

    def _work(self, pane: Pane, *, has_looked: bool) -> None:
        while pane.memory.jobs and (job := jobs.advance_jobs(self.ctx, pane, has_looked=has_looked)):
            if active := pane.mode and pane.mode.by_id.get(job.rule):
                sending.begin_typing(self.ctx, pane, job, active)
            if job in pane.memory.jobs:
                return

    def _on_gone(self, pane: Pane) -> None:
        """Its last words can still be worth a notification."""
        ctx = self.ctx
        pane.is_closed = True
        if pane.delivery and pane.delivery.look_after is None:
            return  # the answer to a send is on its way, and belongs in the log
        sending.abandon(ctx, pane, "the pane has closed since")
        for job in [job for job in pane.memory.jobs if job.types or job.incident is not None]:
            jobs.cancel(ctx, pane, job, "the pane has closed")
        if pane.mode is None:
            # It closed before its mode could be read, so nothing may act on its behalf.
            pane.mode = replace(ctx.config.mode(""), dry_run=True)
            capture_schedule.scan_stream(ctx, pane, pane.stream.ring.since(0))
        if pane.screen is None:
            pane.stream.settle(for_good=True)
            if sightings := [seen for seen in pane.stream.sightings if not seen.rule.types]:
                pane.memory.incidents.clear()
                firing.fire_rules(ctx, pane, pane.mode, None, sightings)
                jobs.advance_jobs(ctx, pane, has_looked=True)
        del self.panes[pane.id]
        self._saved.pop(pane.id, None)
        ctx.timers.drop(pane.id)
        ctx.remember(pane)
