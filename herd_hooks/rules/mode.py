"""The rules in force for a pane, compiled and in order."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from herd_hooks.rules.literals import Words, required_words
from herd_hooks.rules.matching import CompiledMatcher
from herd_hooks.rules.model import FileLimits, Rule, RuleFile, Trigger
from herd_hooks.rules.patterns import spans_lines
from herd_hooks.rules.prefilter import Prefilter


class ActiveRule:
    def __init__(
        self, rule: Rule, source: str = "", file_limits: FileLimits | None = None, *, is_builtin: bool = False
    ) -> None:
        self.rule = rule
        self.id = rule.id
        self.source = source
        self.is_builtin = is_builtin
        self.file_limits = file_limits or FileLimits()
        self.types = rule.types
        self.stops = self.types if rule.stop is None else rule.stop
        self.matcher = CompiledMatcher(rule.match, as_one_text=rule.scope == "subject") if rule.match else None
        anchors = self.matcher.anchors if self.matcher else ()
        self.can_grow = rule.match is not None and rule.match.contains is None and rule.match.starts_with is None
        self.spans_lines = any(spans_lines(anchor.pattern) for anchor in anchors)
        each = [required_words(anchor.pattern) for anchor in anchors]
        # The screen may wrap a subject within a word, so it is not prefiltered.
        self.words: Words = frozenset().union(*each) if all(each) and rule.scope != "subject" else frozenset()

    @cached_property
    def digest(self) -> str:
        """Changes when what the rule does changes, which cancels its pending actions."""
        wording = {"name", "description", "category", "examples", "priority"}
        meaning = self.rule.model_dump_json(exclude=wording, exclude_defaults=True)
        return hashlib.sha256(meaning.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Mode:
    """`lacks` names a file without which it is unknown what the mode may do. Such a mode is always `dry_run`."""

    name: str
    rules: tuple[ActiveRule, ...] = ()
    dry_run: bool = False
    description: str = ""
    lacks: str = ""
    safe_writes: bool = False
    skip_offers: bool = False

    @classmethod
    def of(
        cls, name: str, rules: Iterable[ActiveRule], *, dry_run: bool = False, description: str = "", lacks: str = ""
    ) -> "Mode":
        """`rules` come in file order, with unique ids."""
        enabled = (active for active in rules if active.rule.enabled)
        ordered = tuple(sorted(enabled, key=lambda active: active.rule.priority))
        return cls(name, ordered, dry_run or bool(lacks), description, lacks)

    def with_switches(self, files: Sequence[RuleFile]) -> "Mode":
        """Turn on what any of the mode's files turns on."""
        writes, offers = any(each.safe_writes for each in files), any(each.skip_offers for each in files)
        return replace(self, safe_writes=writes, skip_offers=offers)

    @property
    def why_dry(self) -> str:
        return f"the mode only watches until {self.lacks} is mended" if self.lacks else "the mode only watches"

    @cached_property
    def by_id(self) -> dict[str, ActiveRule]:
        return {active.id: active for active in self.rules}

    @cached_property
    def rank(self) -> dict[ActiveRule, int]:
        return {active: position for position, active in enumerate(self.rules)}

    @cached_property
    def by_trigger(self) -> dict[Trigger, list[ActiveRule]]:
        triggers: tuple[Trigger, ...] = ("output", "prompt", "state", "stall", "exit")
        return {on: [active for active in self.rules if active.rule.on == on] for on in triggers}

    @cached_property
    def prefilter(self) -> Prefilter[ActiveRule]:
        """Over the `output` and `prompt` rules that have a matcher."""
        return self._build_prefilter()

    def compile(self) -> None:
        """Build the prefilter now. On Python 3.11, reading it would lock every other mode's meanwhile."""
        if "prefilter" not in vars(self):
            vars(self)["prefilter"] = self._build_prefilter()

    def _build_prefilter(self) -> Prefilter[ActiveRule]:
        by_file: dict[str, list[tuple[ActiveRule, Words]]] = {}
        for active in (*self.by_trigger["output"], *self.by_trigger["prompt"]):
            if active.matcher:
                by_file.setdefault(active.source, []).append((active, active.words))
        return Prefilter(*by_file.values())
