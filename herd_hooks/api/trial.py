"""Try patterns and rules on a text or a live pane. Nothing is sent."""

import asyncio
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from herd_hooks.engine.config import Config
from herd_hooks.engine.effects import TakeCapture
from herd_hooks.engine.events import Captured
from herd_hooks.engine.trial import Trial, Verdict
from herd_hooks.errors import HerdError
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.model import PATTERN_MODES, Rule
from herd_hooks.rules.patterns import TIME_LIMIT, compile_pattern, spans_lines
from herd_hooks.system.agents.workplaces import Workplaces
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.clock import local_zone
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.captures import capture_panes
from herd_hooks.system.tmux.client import Tmux


@dataclass(frozen=True)
class PatternMatch:
    """Spans count characters in the whole text. Groups are keyed as templates name them: `$1`, `name`."""

    text: str
    span: tuple[int, int]
    groups: dict[str, str | None]
    group_spans: dict[str, tuple[int, int]]


def match_pattern(pattern: str, text: str, *, mode: str = "regex", case_sensitive: bool = False) -> list[PatternMatch]:
    """Every match, line by line as an `output` rule would find them."""
    if mode not in PATTERN_MODES:
        raise HerdError(f"no pattern mode {mode!r}; use one of {', '.join(PATTERN_MODES)}")
    found, offset = [], 0
    try:
        compiled = compile_pattern(mode, pattern, case_sensitive)
        keys = {**{f"${number}": number for number in range(1, compiled.groups + 1)}, **compiled.groupindex}
        for piece in [text] if spans_lines(compiled.pattern) else text.split("\n"):
            for match in filter(lambda match: match[0], compiled.finditer(piece, timeout=TIME_LIMIT)):
                spans = {key: (offset + match.start(n), offset + match.end(n)) for key, n in keys.items() if match[n]}
                span = (offset + match.start(), offset + match.end())
                found.append(PatternMatch(match[0], span, {key: match[n] for key, n in keys.items()}, spans))
            offset += len(piece) + 1
    except ValueError as error:
        raise HerdError(str(error)) from None
    except TimeoutError:
        raise HerdError("the pattern is too slow, and the daemon would skip this text; simplify it") from None
    return found


def try_text(
    text: str,
    *,
    agent: str | None = None,
    mode: str | None = None,
    rules: Iterable[Rule] | None = None,
    now: datetime | None = None,
) -> dict[str, Any]:
    """What `herd-hooks test --json` prints: the text's state, dialog and limit, and each rule's verdict."""
    config = load_config().config
    return _report(config, Trial.of_text(config, text, _local(now), agent), mode, rules)


def try_pane(
    socket: str,
    pane: str,
    *,
    agent: str | None = None,
    mode: str | None = None,
    rules: Iterable[Rule] | None = None,
    now: datetime | None = None,
) -> dict[str, Any]:
    """The same for what a pane shows now. It needs no daemon."""
    config, tmux = load_config().config, Tmux(socket)
    captured = asyncio.run(_capture(config, tmux, tmux.find_pane(pane), agent))
    return _report(config, Trial(config, captured, _local(now), is_live=True), mode, rules)


def find_matching_rules(text: str, *, agent: str | None = None, mode: str | None = None) -> list[Verdict]:
    """The rules that would fire on a text, in their order, each judged by itself."""
    verdicts = try_text(text, agent=agent, mode=mode)["rules"]
    return [Verdict(**verdict) for verdict in verdicts if verdict["verdict"] == "fires"]


def _local(now: datetime | None) -> datetime:
    zone = local_zone()
    return datetime.now(zone) if now is None else now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)


def _report(config: Config, trial: Trial, mode_name: str | None, rules: Iterable[Rule] | None) -> dict[str, Any]:
    config.check_mode(mode_name)
    mode = config.mode(mode_name) if mode_name else trial.mode
    in_order = mode.rules if rules is None else Mode.of("", map(ActiveRule, rules)).rules
    return trial.report() | {"mode": mode.name, "rules": [asdict(trial.judge(active.rule)) for active in in_order]}


async def _capture(config: Config, tmux: Tmux, pane: str, agent: str | None) -> Captured:
    batches, programs = Batches(tmux, tmux.server()), Programs(config.profiles.values())
    plain, styled = await capture_panes(batches, programs, [TakeCapture(pane, with_buffer=True)]), None
    if isinstance(plain[0], Captured):
        name = agent or plain[0].facts.agent_option or plain[0].facts.program.agent
        if name and config.profile(name).has_interface:
            styled = await capture_panes(batches, programs, [TakeCapture(pane, styled=True, with_buffer=True)])
    if not isinstance(captured := (styled or plain)[0], Captured):
        raise HerdError(f"{pane} has closed; name another pane")
    captured = replace(captured, facts=replace(captured.facts, agent_option=agent or captured.facts.agent_option))
    await (workplaces := Workplaces(programs)).update([captured])
    if (placed := workplaces.placed(captured)) is None:
        raise HerdError(f"{captured.facts.path} does not answer; check its mount")
    return replace(placed, facts=replace(placed.facts, checkout=find_checkout(placed.facts.path)))
