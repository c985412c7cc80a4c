"""Look up rules, with the file that each comes from, and the schema of each kind of file."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.rules.files.assembly import Source
from herd_hooks.rules.files.problem import Problem, errors_in
from herd_hooks.rules.files.reader import Format
from herd_hooks.rules.files.schema import schema_of
from herd_hooks.rules.files.splice import snippet_at
from herd_hooks.rules.files.switch import is_switch
from herd_hooks.rules.files.validation import nearest, suggest
from herd_hooks.rules.model import Rule
from herd_hooks.system.config.files import is_config_name, named_files
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.config.single_files import MODELS
from herd_hooks.system.machine.places import config_dir

DEFAULT_FILE = "rules/mine.json"


@dataclass(frozen=True)
class RuleEntry:
    """`file` is a name such as `rules/mine.json`. `modes` are those in which the rule is in force."""

    rule: Rule
    file: str
    modes: tuple[str, ...]
    _source: Source = field(repr=False, compare=False)

    @property
    def path(self) -> Path:
        return Path(self._source.path)

    @property
    def is_builtin(self) -> bool:
        return self._source.is_builtin

    @property
    def line(self) -> int:
        return self._source.reading.line_of(self.rule.id)

    @property
    def format(self) -> Format:
        return self._source.reading.formats[self.rule.id]

    @property
    def text(self) -> str:
        """As its file has it, with the comments inside it."""
        reading = self._source.reading
        return snippet_at(reading.document, reading.locations[self.rule.id]) if reading.document else ""


def file_name(file: str) -> str:
    """`work`, `rules/work`, `modes/night.json` and the like, as a path within the config folder."""
    found = re.fullmatch(r"(?:(rules|modes|presets)/)?([^/\x00-\x1f]{1,200}?)(?:\.json)?", file)
    if not found or not is_config_name(f"{found[2]}.json"):
        raise HerdError(f"{file!r} cannot name a rule file; use a name such as rules/work or modes/night")
    folder, stem = found[1] or "rules", found[2]
    if (folder, stem.lower()) == ("modes", "off"):
        raise HerdError("the `off` mode runs no rules; choose another name")
    if (config_dir() / folder / f"{stem}.json") in (existing := named_files(config_dir() / folder)).values():
        return f"{folder}/{stem}.json"
    return f"{folder}/{existing[stem.lower()].name}" if stem.lower() in existing else f"{folder}/{stem}.json"


def name_of(source: Source) -> str:
    return "/".join(Path(source.path).parts[-2:])


class Catalog:
    """The config folder as it is now."""

    def __init__(self) -> None:
        self.loaded = load_config()
        self.sources = [file.good for file in self.loaded.files.values() if isinstance(file.good, Source)]
        self.everywhere = [source for source in self.sources if name_of(source).startswith("rules/")]
        modes_of: dict[tuple[str, str], list[str]] = {}
        for mode in self.loaded.config.modes.values():
            for active in mode.rules:
                modes_of.setdefault((active.source, active.id), []).append(mode.name)
        entries = [
            RuleEntry(rule, name_of(source), tuple(modes_of.get((source.path, rule.id), ())), source)
            for source in sorted(self.sources, key=lambda source: source.is_builtin)
            for rule in source.file.rules
        ]
        self.switches = [entry for entry in entries if is_switch(entry.rule)]
        off = {entry.rule.id for entry in self.switches if entry.file.startswith("rules/")}
        self.entries = [
            replace(entry, rule=entry.rule.model_copy(update={"enabled": False}))
            if entry.rule.id in off and not entry.modes
            else entry
            for entry in entries
            if not is_switch(entry.rule)
        ]
        self.everything = [*self.entries, *self.switches]

    def find(self, rule_id: str, file: str | None = None) -> RuleEntry:
        found = [entry for entry in self.entries if entry.rule.id == rule_id]
        if file:
            found = [entry for entry in found if entry.file.lower() == file_name(file).lower()]
        found = [entry for entry in found if not entry.is_builtin] or found
        if len(found) > 1:
            files = ", ".join(entry.file for entry in found)
            raise HerdError(f"the rule `{rule_id}` is in {files}; name one with --in")
        if found:
            return found[0]
        if errors := errors_in(self.loaded.problems):
            raise HerdError(f"found no rule `{rule_id}`, but a file did not load: {errors[0]}")
        meant = nearest(rule_id, {entry.rule.id for entry in self.entries} - {rule_id})
        fix = f"did you mean `{meant}`?" if meant else "see `herd-hooks rules list --all`"
        raise HerdError(f"there is no rule `{rule_id}`{f' in {file}' if file else ''}; {fix}")

    def rivals(self, rule_id: str, file: str) -> list[RuleEntry]:
        """The user's rules whose id a rule in `file` may not share."""
        same = (entry for entry in self.everything if entry.rule.id == rule_id and not entry.is_builtin)
        return [entry for entry in same if entry.file == file or _meet(entry.file, file)]

    def check_mode(self, name: str) -> None:
        if not self.loaded.config.has_mode(name):
            raise HerdError(f"there is no mode `{name}`; {suggest(name, self.loaded.config.modes)}")


def _meet(*files: str) -> bool:
    """Two modes never apply together, and a preset's rule may be replaced."""
    folders = {file.partition("/")[0] for file in files}
    return "rules" in folders and "presets" not in folders


def list_rules(*, builtin: bool = False, mode: str | None = None, category: str | None = None) -> list[RuleEntry]:
    """The user's rules in file order, then the built-in ones if asked. With `mode`, all that it runs, in its order."""
    catalog = Catalog()
    if mode is None:
        entries = [entry for entry in catalog.entries if builtin or not entry.is_builtin]
    else:
        catalog.check_mode(mode)
        by_place = {(str(entry.path), entry.rule.id): entry for entry in catalog.entries}
        entries = [by_place[active.source, active.id] for active in catalog.loaded.config.mode(mode).rules]
    return [entry for entry in entries if category in (None, entry.rule.category)]


def get_rule(rule_id: str, *, file: str | None = None) -> RuleEntry:
    """`file` is needed only where several modes use the id."""
    return Catalog().find(rule_id, file)


def list_problems() -> list[Problem]:
    """The errors and warnings of every file. The rules of a file with an error are not listed."""
    return load_config().problems


def get_schema(kind: str = "rules") -> dict[str, Any]:
    """`kind` is `rules` (also for modes and presets), `settings` or `agents`."""
    if kind not in MODELS:
        raise HerdError(f"there is no schema `{kind}`; {suggest(kind, MODELS)}")
    return schema_of(MODELS[kind])
