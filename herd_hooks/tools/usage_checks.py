"""What `doctor` checks of usage: that each agent is counted, and that `budget` and `quota_reserve` can hold."""

from collections.abc import Iterator, Mapping
from typing import Any

from herd_hooks.engine.config import Config
from herd_hooks.text.usage import gaps_in_words, usage_lines
from herd_hooks.tools.agent_settings import agents_in_use, has_status_line


def check_usage(status: Mapping[str, Any], config: Config) -> Iterator[tuple[bool, str]]:
    """Yield each finding, after whether it is fine."""
    agents = [pane for pane in status["panes"] if pane["agent"]]
    for line in usage_lines(status):
        yield True, line
    for problem in status.get("usage_problems", ()):
        yield False, problem
    for pane in agents:
        if (gaps := pane["usage_gaps"]) and not gaps["problem"]:
            fix = "; `prices` in settings.json gives a model one" if gaps["unpriced"] else ""
            yield True, f"{pane['agent']} in {pane['pane']}: {gaps_in_words(gaps)}{fix}"
    if config.settings.quota_reserve:
        yield from ((False, each) for each in _reserve_faults({pane["agent"] for pane in agents}, config))


def _reserve_faults(running: set[str], config: Config) -> Iterator[str]:
    for agent in agents_in_use():
        if agent.table.status_line and not has_status_line(agent):
            yield f"`quota_reserve` cannot see the plan of {agent.name}; run `herd-hooks connect {agent.name}`"
    for name in sorted(running):
        profile = config.profile(name)
        if not ((profile.usage and profile.usage.quota) or (profile.hooks and profile.hooks.status_line)):
            yield f"`quota_reserve` does not hold for {name}, which does not say how full its plan is; use `budget`"
