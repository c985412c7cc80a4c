"""Bring rules in from a native, JAT or herd file, or from herd's config folder. They are saved in the native format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from herd_hooks.api.catalog import file_name
from herd_hooks.api.editing import Change, Draft, Editor, editing
from herd_hooks.api.import_sources import read_file, read_herd_folder
from herd_hooks.api.settings import change_settings
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.layout import Location
from herd_hooks.rules.files.writer import dump_model, dump_rule, to_json
from herd_hooks.rules.model import FileLimits, Rule, RuleFile
from herd_hooks.system.config.files import builtin_files, json_files, named_files, read_content
from herd_hooks.system.machine.places import config_dir


@dataclass
class Import:
    """Each list holds pairs of a file's name and a rule's id. `settings` are those that the source offers."""

    added: list[tuple[str, str]] = field(default_factory=list)
    updated: list[tuple[str, str]] = field(default_factory=list)
    unchanged: list[tuple[str, str]] = field(default_factory=list)
    removed: list[tuple[str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    settings_taken: bool = False
    change: Change = field(default_factory=Change)

    @property
    def by_outcome(self) -> dict[str, list[tuple[str, str]]]:
        return {"added": self.added, "updated": self.updated, "removed": self.removed, "unchanged": self.unchanged}

    @property
    def counts(self) -> str:
        return ", ".join(f"{len(pairs)} {what}" for what, pairs in self.by_outcome.items())


def import_rules(
    source: Path | str | bytes,
    *,
    to: str | None = None,
    replace: bool = False,
    settings: bool | None = None,
    preview: bool = False,
) -> Import:
    """`source` is a path, or a file's bytes.

    Merging overwrites the rules whose ids come in. `replace` first empties the file `to`, or without one all of rules/.
    Unless `settings` says otherwise, herd's are taken, and JAT's `config` limits only the rules that it came with.
    """
    with editing(preview=preview) as editor:
        is_folder = not isinstance(source, bytes) and Path(source).is_dir()
        if isinstance(source, bytes):
            incoming = read_file("imported", source, as_settings=bool(settings))
        elif not is_folder:
            incoming = read_file(str(source), read_content(Path(source)), as_settings=bool(settings))
        elif to:
            raise HerdError("each of herd's modes gets its own file; leave out --to, or import one rule file")
        else:
            incoming = read_herd_folder(Path(source))
        editor.notes += incoming.notes
        result = Import(settings=incoming.settings)
        for default_name, file in incoming.files.items():
            name = file_name(to or default_name)
            if incoming.is_herd and name.startswith("rules/"):
                raise HerdError("herd's rules would nudge every pane from rules/; use --to modes/NAME")
            _check_includes(file)
            if replace:
                _replace(editor, name, file, result, whole_folder=not to and name.startswith("rules/"))
            else:
                _merge(editor, name, file, result)
        result.settings_taken = bool(incoming.settings) and (is_folder if settings is None else settings)
        if result.settings_taken:
            draft = change_settings(editor, incoming.settings)
            draft.loss = "settings are changed" if draft.content != draft.start else ""
        result.change = editor.save()
        return result


def _check_includes(file: RuleFile) -> None:
    presets = builtin_files("presets") | named_files(config_dir() / "presets")
    for name in file.include:
        if name.lower() not in presets:
            raise HerdError(f"the rules include the preset `{name}`; first import that with --to presets/{name}")


def _replace(editor: Editor, name: str, file: RuleFile, result: Import, whole_folder: bool) -> None:
    others = [f"rules/{path.name}" for path in json_files(config_dir() / "rules")] if whole_folder else []
    names = list(dict.fromkeys([name, *others]))
    old = {entry.rule.id: entry for entry in editor.catalog.everything if entry.file in names}
    for each in names:
        editor.open(each, afresh=True).loss = "its rules are replaced"
    for rule in file.rules:
        if rivals := [rival for rival in editor.catalog.rivals(rule.id, name) if rival.file not in names]:
            raise HerdError(f"the id `{rule.id}` is already used in {rivals[0].file}; remove that rule, or rename it")
        was = old.pop(rule.id, None)
        (result.added if not was else result.unchanged if was.rule == rule else result.updated).append((name, rule.id))
    result.removed += [(entry.file, rule_id) for rule_id, entry in old.items()]
    _extend(editor.open(name), file, list(file.rules), [])


def _merge(editor: Editor, name: str, file: RuleFile, result: Import) -> None:
    """A rule that rules/ has already is overwritten where it stands."""
    target = editor.open(name)
    present = target.read().locations
    new: list[Rule] = []
    overwriting: dict[str, list[Rule]] = {}
    for rule in file.rules:
        rival = next(iter(editor.catalog.rivals(rule.id, name)), None)
        if rule.id in present:
            overwriting.setdefault(name, []).append(rule)
        elif rival is None:
            new.append(rule)
        elif rival.file.startswith("rules/") and name.startswith("rules/"):
            overwriting.setdefault(rival.file, []).append(rule)
        else:
            raise HerdError(f"the id `{rule.id}` is already used in {rival.file}; remove that rule, or rename it")
    for each, rules in overwriting.items():
        _overwrite(editor.open(each), rules, result)
        if each != name and file.limits != FileLimits():
            editor.notes.append(f"the rules that stay in {each} keep that file's limits, not the imported ones")
    result.added += [(name, rule.id) for rule in new]
    installed = [preset for source in editor.catalog.everywhere for preset in source.file.include]
    if new or name in overwriting or not overwriting:
        _extend(target, file, new, installed if name.startswith("rules/") else [])
    elif wanted := tuple(preset for preset in file.include if preset not in installed):
        _extend(target, RuleFile(include=wanted), [], installed)


def _overwrite(draft: Draft, rules: list[Rule], result: Import) -> None:
    reading = draft.read()
    old = {rule.id: rule for rule in reading.file.rules} if reading.file else {}
    wanted: dict[Location, Any] = {}
    for rule in rules:
        if old[rule.id] == rule:
            result.unchanged.append((draft.name, rule.id))
        else:
            result.updated.append((draft.name, rule.id))
            wanted[reading.locations[rule.id]] = dump_rule(rule)
            draft.loss = "rules are overwritten"
    draft.document = splice.rewrite(draft.document, wanted)


def _extend(draft: Draft, file: RuleFile, rules: list[Rule], installed: list[str]) -> None:
    """Add the rules, and the keys that stand beside them in their file."""
    now = draft.read().file or RuleFile()
    head = dump_model(file.model_copy(update={"rules": (), "include": (), "schema_url": None}))
    if now.description:
        head.pop("description", None)
    if "limits" in head and now.rules and now.limits != file.limits:
        draft.loss = f"the imported limits now cover all of {draft.name}"
    if include := [name for name in file.include if name not in (*now.include, *installed)]:
        head["include"] = [*now.include, *include]
    if head:
        draft.set_keys(head)
    if rules:
        draft.add_rules([to_json(dump_rule(rule)) for rule in rules])
