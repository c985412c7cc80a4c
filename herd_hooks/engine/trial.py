"""Try rules on one screen, with the engine's own reading and judging, and send nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import Random
from typing import Any, Literal

from herd_hooks.engine.act.clearance import NEEDS_MENU
from herd_hooks.engine.config import Config
from herd_hooks.engine.decide.conditions import Plan, Skip, examine, why_unfit
from herd_hooks.engine.events import Captured
from herd_hooks.engine.facts import Now, PaneFacts, Program
from herd_hooks.engine.observe import prompts, reading, states
from herd_hooks.engine.scan.screen_matches import ScreenScanner
from herd_hooks.engine.scan.stream_matches import RuleMatch, StreamScanner
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Attention, CommandTrail, Pane
from herd_hooks.engine.state.records import Turn
from herd_hooks.engine.status import describe_reading
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.model import Rule, Selector
from herd_hooks.rules.settings import LlmSettings, Settings
from herd_hooks.screen.agent import read_saved
from herd_hooks.screen.model import Capture
from herd_hooks.screen.styles import strip_styles

EXAMPLE_FOLDER = "/srv/shop"  # where examples take place; it counts as trusted for them
EXAMPLE_COMMAND = "npm test"  # and this as allowed for good, for a rule that needs that

Outcome = Literal["fires", "asks-llm", "blocked", "error", "skipped", "no-match"]


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: str
    verdict: Outcome
    reason: str | None = None
    matched: str | None = None
    actions: tuple[str, ...] = ()


class Trial:
    """A pane that has just been captured. Its whole screen counts as new, and no limit has been used up."""

    def __init__(self, config: Config, captured: Captured, now: datetime, *, is_live: bool = False) -> None:
        self._ctx = ctx = Context(config, now.tzinfo or UTC, Random(0), now=Now(0, now.timestamp()))
        self._pane = pane = Pane(captured.pane, StreamScanner(ctx.timed(captured.pane)), attention=Attention(began=0))
        self._is_live = is_live
        self.mode = reading.take_facts(ctx, pane, captured)
        reading.read_screen(ctx, pane, captured)
        shown = pane.reading
        if pane.view.agent and not is_live:
            saved = read_saved(config.profile(pane.view.agent), captured.capture.text, now)
            is_failure = saved.state in ("rate-limited", "error")
            shown = saved if pane.view.interface or is_failure else pane.reading._replace(limit=saved.limit)
        pane.view = replace(pane.view, reading=shown, is_steady=True)
        states.take_program(ctx, pane)
        pane.memory = replace(pane.memory, turn=Turn(has_worked=not is_live))  # a text stands for a turn's end
        pane.command = CommandTrail(output="\n".join(pane.reading.lines).rstrip())
        states.update_state(ctx, pane)
        self._prompt = prompts.update_prompt(ctx, pane)

    @classmethod
    def of_text(cls, config: Config, text: str, now: datetime, agent: str | None = None) -> "Trial":
        has_interface = agent is not None and config.profile(agent).has_interface
        text = text.replace("\r\n", "\n") if has_interface else strip_styles(text.replace("\r\n", "\n"))
        program = Program("0/0", agent or "program")
        facts = PaneFacts(session="main", window="main", path=EXAMPLE_FOLDER, agent_option=agent or "", program=program)
        return cls(config, Captured("%0", facts, Capture(text), strip_styles(text)), now)

    def report(self) -> dict[str, Any]:
        status = self._pane.status
        about = {"agent": self._pane.view.agent, "state": status.state, "confidence": status.confidence}
        return about | {"reason": status.reason} | describe_reading(self._ctx, self._pane)

    def judge(self, rule: Rule, *, pattern_only: bool = False) -> Verdict:
        """A text has no session, window, command or path, so those selectors hold only for a live pane."""
        changes: dict[str, object] = {"after": 0, "unless_watched": False}
        if not self._is_live:
            changes["panes"] = Selector(agent=() if pattern_only else rule.panes.agent)
        if pattern_only:
            changes |= {"states": (), "dialogs": (), "limit": (), "endings": ()}
        active = ActiveRule(rule.model_copy(update=changes))
        result = self._examine(active, pattern_only)
        if isinstance(result, Plan):
            return Verdict(rule.id, "fires", None, result.matched, tuple(map(str, result.steps)))
        outcomes: dict[str, Outcome] = {"needs-llm": "asks-llm", "slow": "error", "unfit": "skipped"}
        outcomes |= {"no-match": "no-match", "blocked": "blocked", "error": "error"}
        return Verdict(rule.id, outcomes.get(result.why, "skipped"), result.reason, result.matched)

    def _examine(self, active: ActiveRule, pattern_only: bool) -> Plan | Skip:
        ctx, pane, on = self._ctx, self._pane, active.rule.on
        rule_match: RuleMatch | None = None
        if reason := why_unfit(ctx, pane, active):
            return Skip("unfit", reason)
        if on == "output":
            found = ScreenScanner(ctx.timed(pane.id)).scan(Mode("", (active,)), pane.reading.transcript, 0, quiet=True)
            if not found and ctx.was_too_slow(pane.id, active):
                return Skip("slow", "its pattern is too slow")
            if not found:
                return Skip("no-match", "its pattern does not match")
            rule_match = found[0]
        if active.rule.scope == "subject" and pattern_only and pane.reading.dialog is None:
            subject = pane.view.capture.text.strip()  # a text without a dialog stands for the command itself
            try:
                is_hit = active.matcher is None or active.matcher.find(subject)
            except TimeoutError:
                return Skip("slow", "its pattern is too slow")
            return Plan(subject, ()) if is_hit else Skip("no-match", "its pattern does not match")
        if on == "prompt" and self._prompt is None:
            return Skip("no-match", "there is no prompt")
        could_stall = ("idle", "finished") if pane.view.interface else ("working", "needs-input")
        if on == "stall" and not pattern_only and pane.status.state not in could_stall:
            return Skip("unfit", f"a pane that is {pane.status.state} does not stall")
        return examine(ctx, pane, active, None, rule_match)


def failed_examples(config: Config, rule: Rule, now: datetime) -> Iterator[str]:
    """What is wrong, for each example that does not do what it says. No LLM is asked."""
    stand_in = LlmSettings(provider="command", command=("true",))
    settings: Settings = config.settings.model_copy(
        update={"trusted_folders": (EXAMPLE_FOLDER,), "llm": stand_in, "min_confidence": 0, "max_nudges": 1}
    )
    if rule.needs_allow == "exact":
        guard = settings.guard.model_copy(update={"allow_exact": (EXAMPLE_COMMAND,)})
        settings = settings.model_copy(update={"guard": guard})
    config, agent = replace(config, settings=settings), rule.examples.agent
    for should_fire, texts in ((True, rule.examples.match), (False, rule.examples.ignore)):
        for text in texts:
            result = Trial.of_text(config, text, now, agent).judge(rule, pattern_only=agent is None)
            shown = repr(text if len(text) <= 60 else text[:59] + "…")
            # Without an agent there is no menu, so only the pattern of a rule that chooses can be tried.
            lacks_menu = agent is None and result.reason == NEEDS_MENU
            may_fire = result.verdict in ("fires", "asks-llm") or lacks_menu
            if result.verdict == "error" or (should_fire and not may_fire):
                yield f"rule {rule.id} does not fire on its example {shown}: {result.reason}; mend one of them"
            elif not should_fire and (result.verdict == "fires" or lacks_menu):
                yield f"rule {rule.id} fires on {shown}, which it should ignore; narrow its pattern"
