"""Put files together into modes.

A mode's rules come in this order: those of rules/, the mode's own, those that rules/ includes, those that the mode
includes. Of rules with one id the first counts, but a user's always beats a built-in one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from herd_hooks.rules.files.problem import Problem
from herd_hooks.rules.files.reader import Reading
from herd_hooks.rules.files.switch import is_switch
from herd_hooks.rules.files.validation import suggest
from herd_hooks.rules.mode import ActiveRule
from herd_hooks.rules.model import RuleFile


@dataclass(frozen=True, eq=False)
class Source:
    """A rule file that loaded."""

    path: str
    file: RuleFile
    reading: Reading
    is_builtin: bool = False

    @cached_property
    def rules(self) -> tuple[ActiveRule, ...]:
        return tuple(
            ActiveRule(rule, self.path, self.file.limits, is_builtin=self.is_builtin) for rule in self.file.rules
        )


class Assembly:
    """`presets` holds None for a broken one. `problems` grows as modes are put together."""

    def __init__(self, everywhere: Sequence[Source], presets: Mapping[str, Source | None]) -> None:
        self._everywhere, self._presets = everywhere, presets
        self._problems: dict[Problem, None] = {}

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems)

    def rules_of(self, mode: Source | None) -> list[ActiveRule]:
        sources = self._sources_of(mode)
        owners: dict[str, Source] = {}
        for source in sorted(sources, key=lambda source: source.is_builtin):
            is_own = source is mode or source in self._everywhere
            for rule in source.file.rules:
                first = owners.setdefault(rule.id, source)
                if first is not source and is_own and not source.is_builtin:
                    self._report_duplicate(rule.id, first, source)
        return [active for source in sources for active in source.rules if owners[active.id] is source]

    def files_of(self, mode: Source | None) -> list[RuleFile]:
        return [source.file for source in self._sources_of(mode)]

    def included_by(self, sources: Iterable[Source]) -> list[Source]:
        """Each preset once, before those that it includes itself."""
        found: dict[Source, None] = {}
        for root in sources:
            trail = {root: enumerate(root.file.include)}
            while trail:
                source = next(reversed(trail))
                index, name = next(trail[source], (0, None))
                if name is None:
                    del trail[source]
                elif name.lower() not in self._presets:
                    self._report_include(source, index, f"no preset is named `{name}`; {suggest(name, self._presets)}")
                elif (preset := self._presets[name.lower()]) in trail:
                    self._report_include(source, index, f"including `{name}` leads back to this file; remove it")
                elif preset and preset not in found:
                    found[preset] = None
                    trail[preset] = enumerate(preset.file.include)
        return list(found)

    def file_lacking(self, mode: Source | None) -> str | None:
        """The path of a broken preset that the mode includes, or of a file that includes an unknown one."""
        for source in self._sources_of(mode):
            for name in map(str.lower, source.file.include):
                if self._presets.get(name) is None:
                    return f"presets/{name}.json" if name in self._presets else source.path
        return None

    def _sources_of(self, mode: Source | None) -> list[Source]:
        own = [*self._everywhere, *([mode] if mode else [])]
        return [*own, *self.included_by(own)]

    def _report_include(self, source: Source, index: int, message: str) -> None:
        line = source.reading.document.line(("include", index)) if source.reading.document else 1
        self._problems[Problem(source.path, line, message)] = None

    def _report_duplicate(self, rule_id: str, first: Source, second: Source) -> None:
        if not any(rule.id == rule_id and is_switch(rule) for rule in first.file.rules):
            where = f"{first.path}:{first.reading.line_of(rule_id)}"
            message = f"the id `{rule_id}` is already used at {where}, so this rule is left out; rename one"
            self._problems[Problem(second.path, second.reading.line_of(rule_id), message)] = None


def idle_switches(sources: Sequence[Source]) -> Iterator[Problem]:
    """A misspelt id would leave the rule on while its user believes it off."""
    real = {rule.id for source in sources for rule in source.file.rules if not is_switch(rule)}
    for source in sources:
        for rule in source.file.rules:
            if rule.id not in real:
                message = f"no rule has the id `{rule.id}`, so nothing is turned off; see `herd-hooks rules list --all`"
                yield Problem(source.path, source.reading.line_of(rule.id), message, is_warning=True)
