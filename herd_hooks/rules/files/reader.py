"""Read a rule file of any format into the native model.

Each rule's format is told by its own keys, so a file may mix them. An error in a native rule refuses the whole file.
A JAT or herd rule that cannot be honoured is left out with a warning, as those programs would run the others.
"""

import contextlib
from dataclasses import dataclass, field
from typing import Any, Literal

from herd_hooks.rules.files.document import Document, parse_document
from herd_hooks.rules.files.foreign import Json, UnusableError, read_foreign
from herd_hooks.rules.files.herd import convert_herd_rule, is_herd_rule
from herd_hooks.rules.files.jat import FILE_KEYS, JatConfig, convert_jat_rule, is_jat_rule
from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.lint import lint
from herd_hooks.rules.files.problem import Problem, UnreadableError, errors_in
from herd_hooks.rules.files.switch import fill_switch
from herd_hooks.rules.files.validation import MAX_FAULTS, Fault, check_version, try_model, validate
from herd_hooks.rules.model import Rule, RuleFile
from herd_hooks.rules.patterns import MAX_UNROLLED_PER_FILE, pattern_source, unrolled_size
from herd_hooks.rules.settings import Settings
from herd_hooks.rules.values import MAX_PATTERN_LENGTH, MAX_RULES_PER_FILE

Format = Literal["native", "jat", "herd"]
_CONVERTERS = {"jat": convert_jat_rule, "herd": convert_herd_rule}


@dataclass
class Reading:
    """`file` is None if there is any error. `settings` are those that JAT's `config` stands for."""

    document: Document | None = None
    file: RuleFile | None = None
    problems: list[Problem] = field(default_factory=list)
    locations: dict[str, Location] = field(default_factory=dict)
    formats: dict[str, Format] = field(default_factory=dict)
    settings: Json = field(default_factory=dict)

    def line_of(self, rule_id: str) -> int:
        return self.document.line(self.locations.get(rule_id, ())) if self.document else 1


def read_settings(name: str, content: bytes) -> tuple[Settings | None, list[Problem]]:
    try:
        document = parse_document(name, content)
    except UnreadableError as error:
        return None, [error.problem]
    return validate(Settings, document, document.data)


def read_rules(name: str, content: bytes, folder: str = "") -> Reading:
    """`folder` is `rules`, `modes` or `presets` for a file that is in one, since some keys suit only a mode."""
    try:
        document = parse_document(name, content)
    except UnreadableError as error:
        return Reading(problems=[error.problem])
    return _Reader(document, folder).read()


def rules_location(document: Document) -> Location:
    return () if isinstance(document.data, list) else ("rules",)


def format_of(data: Json) -> Format:
    return "jat" if is_jat_rule(data) else "herd" if is_herd_rule(data) else "native"


class _Reader:
    def __init__(self, document: Document, folder: str) -> None:
        self.document, self.folder = document, folder
        self.reading = Reading(document, problems=check_version(document))
        self.errors = 0
        self.is_turned_off = False
        self.unrolled = 0

    def read(self) -> Reading:
        data, reading = self.document.data, self.reading
        if reading.problems:
            return reading
        if not isinstance(data, dict | list):
            self.report((), 'this is not a rule file; write {"version": 1, "rules": [...]}')
            return reading
        head = {"rules": data} if isinstance(data, list) else dict(data)
        if "rules" not in head and {"id", "do", "patterns"} & head.keys():
            self.report((), "this is a single rule, not a rule file; put it in [ ]")
            return reading
        entries = head.pop("rules") if isinstance(head.get("rules"), list) else []
        if len(entries) > MAX_RULES_PER_FILE:
            self.report(("rules",), f"a file may hold {MAX_RULES_PER_FILE} rules; split it")
            return reading
        file = self.read_head(head)
        rules = []
        for index, entry in enumerate(entries):
            if self.errors < MAX_FAULTS and (rule := self.read_rule(entry, (*rules_location(self.document), index))):
                rules.append(rule)
        if file and not errors_in(reading.problems):
            reading.file = file.model_copy(update={"rules": tuple(rules)})
        return reading

    def report(self, location: Location, message: str, *, is_warning: bool = False) -> None:
        self.errors += not is_warning
        self.reading.problems.append(self.document.problem(location, message, is_warning=is_warning))

    def read_head(self, head: Json) -> RuleFile | None:
        if head.get("config") is not None:
            self.read_jat_config(head["config"])
        native = {"limits": self.reading.settings} | {key: head[key] for key in head if key not in FILE_KEYS}
        file, problems = validate(RuleFile, self.document, native)
        self.reading.problems += problems
        if file and file.dry_run and self.folder in ("rules", "presets"):
            self.report(("dry_run",), "`dry_run` works only in a mode; move the file to modes/, or use the watch mode")
        return file

    def read_jat_config(self, data: Any) -> None:
        notes: list[Fault] = []
        try:
            config = read_foreign(JatConfig, data, notes)
        except UnusableError as error:
            self.report(("config", *error.location), str(error).replace("the file", "`config`"))
            return
        self.reading.settings, self.is_turned_off = config.limits, not config.enabled
        if self.is_turned_off:
            notes.append(Fault(("enabled",), "automation was off in JAT, so these rules are; set `enabled` to true"))
        for note in notes:
            self.report(("config", *note.location), note.message, is_warning=True)

    def read_rule(self, entry: Any, location: Location) -> Rule | None:
        if not isinstance(entry, dict):
            self.report(location, 'a rule is an object; write {"id": ..., "match": ..., "do": [...]}')
            return None
        shape = format_of(entry)
        name = entry.get("id") or entry.get("name")
        label = f"rule `{name!s:.60}`" if name else f"rule {int(location[-1]) + 1}"
        if shape == "herd" and self.folder == "rules":
            if "herd" not in self.reading.formats.values():
                self.report(location, "herd's rules would nudge every pane from here; move the file to modes/")
            self.reading.formats[str(name)] = shape
            return None
        notes: list[Fault] = []
        try:
            native = entry if shape == "native" else _CONVERTERS[shape](entry, notes)
            if not self.has_room_for(native, location, label):
                return None
            rule = self.read_native(entry, location, label) if shape == "native" else _read_converted(native, shape)
        except UnusableError as error:
            rule = None
            self.report((*location, *error.location), f"{label} is left out: {error}", is_warning=True)
        for note in (*notes, *(lint(rule) if rule else ())):
            self.report((*location, *note.location), f"{label}: {note.message}", is_warning=True)
        if rule is None:
            return None
        if rule.id in self.reading.locations:
            first = self.reading.line_of(rule.id)
            self.report((*location, "id"), f"the id `{rule.id}` is already used on line {first}; rename one")
        self.reading.locations.setdefault(rule.id, location)
        self.reading.formats[rule.id] = shape
        return rule.model_copy(update={"enabled": False}) if self.is_turned_off else rule

    def has_room_for(self, native: Json, location: Location, label: str) -> bool:
        """Add up what the rule's patterns would take, before they are compiled. The file's last error is this one."""
        self.unrolled += _unrolled_in(native.get("match"))
        if self.unrolled > MAX_UNROLLED_PER_FILE:
            self.report(location, f"{label}: the file's regexes repeat too much in all; use `*` or smaller counts")
            self.errors = MAX_FAULTS
        return self.unrolled <= MAX_UNROLLED_PER_FILE

    def read_native(self, entry: Json, location: Location, label: str) -> Rule | None:
        rule, faults = try_model(Rule, fill_switch(entry))
        for fault in faults:
            self.report((*location, *fault.location), f"{label}: {fault.message}")
        return rule


def _unrolled_in(matcher: object) -> int:
    if isinstance(matcher, list):
        return sum(map(_unrolled_in, matcher))
    if not isinstance(matcher, dict):
        return 0
    size = sum(map(_unrolled_in, matcher.values()))
    with contextlib.suppress(ValueError):  # validation reports it
        if isinstance(source := matcher.get("regex"), str) and len(source) <= MAX_PATTERN_LENGTH:
            size += max(0, unrolled_size(pattern_source("regex", source)) - len(source))
    return size


def _read_converted(native: Json, shape: Format) -> Rule:
    rule, faults = try_model(Rule, native)
    if rule:
        return rule
    origins = {"match": "patterns", "do": "actions"} if shape == "jat" else {"match": "pattern"}
    raise UnusableError(tuple(origins.get(str(key), key) for key in faults[0].location[:1]), faults[0].message)
