"""Add, change, move and remove rules."""

import itertools
from collections.abc import Mapping
from typing import Any

from herd_hooks.api.catalog import DEFAULT_FILE, RuleEntry, file_name
from herd_hooks.api.editing import Change, Draft, Editor, as_json, editing, parse_text, with_changes
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.layout import comments
from herd_hooks.rules.files.problem import errors_in
from herd_hooks.rules.files.reader import read_rules
from herd_hooks.rules.files.switch import switch_for
from herd_hooks.rules.files.writer import dump_rule, to_json
from herd_hooks.rules.model import Rule

# The keys that mean the same in the other formats, so that changing them needs no conversion.
_SHARED_KEYS = {"jat": {"id", "enabled", "name", "description", "category"}, "herd": {"id", "enabled"}}


def add_rule(rule: Rule | Mapping[str, Any] | str, *, to: str = DEFAULT_FILE) -> Change:
    """`rule` is in any of the three formats. As text, it keeps its comments."""
    if not isinstance(rule, str):
        rule = to_json(dump_rule(rule) if isinstance(rule, Rule) else as_json(rule))
    snippet, parsed = _read_one(rule)
    with editing() as editor:
        name = file_name(to)
        _claim(editor, parsed.id, name)
        editor.open(name).add_rules([snippet])
        return editor.save(parsed.id)


def update_rule(rule_id: str, changes: Mapping[str, Any], *, file: str | None = None) -> Change:
    """Set native keys; `panes.window` reaches into an object, and None restores a default."""
    with editing() as editor:
        entry = editor.catalog.find(rule_id, file)
        new_id = _update(editor.open(entry.file), rule_id, as_json(changes)).id
        if new_id != rule_id:
            _claim(editor, new_id, entry.file)
        return editor.save(new_id)


def replace_rule_text(rule_id: str, text: str, *, file: str | None = None) -> Change:
    """Save an edited `RuleEntry.text`."""
    snippet, rule = _read_one(text)
    with editing() as editor:
        entry = editor.catalog.find(rule_id, file)
        if rule.id != rule_id:
            _claim(editor, rule.id, entry.file)
        if snippet == entry.text:
            return Change(rule_id=rule_id)
        draft = editor.open(entry.file)
        draft.document = splice.replace(draft.document, draft.locate(rule_id), snippet)
        return editor.save(rule.id)


def clone_rule(rule_id: str, new_id: str | None = None, *, file: str | None = None, to: str | None = None) -> Change:
    """The copy starts disabled, or both would answer. It goes beside a user's rule, else into rules/mine.json."""
    with editing() as editor:
        entry = editor.catalog.find(rule_id, file)
        name = file_name(to or (DEFAULT_FILE if entry.is_builtin else entry.file))
        taken = {each.rule.id for each in editor.catalog.everything}
        copies = (f"{rule_id}-copy{count if count > 1 else ''}" for count in itertools.count(1))
        new_id = new_id or next(copy for copy in copies if copy not in taken)
        _claim(editor, new_id, name)
        original = parse_text(entry.file, entry.text if entry.format == "native" else to_json(dump_rule(entry.rule)))
        copy = splice.rewrite(original, {(): original.data | {"id": new_id, "enabled": False}})
        draft = editor.open(name)
        draft.add_rules([copy.text], int(draft.locate(rule_id)[-1]) + 1 if name == entry.file else None)
        return editor.save(new_id)


def enable_rule(rule_id: str, *, file: str | None = None) -> Change:
    with editing() as editor:
        entry = editor.catalog.find(rule_id, file)
        for switch in editor.catalog.switches:
            if switch.rule.id == rule_id and switch.file.startswith("rules/"):
                editor.open(switch.file).remove_rule(rule_id)
        if parse_text(entry.file, entry.text).data.get("enabled", True) is not True:
            _update(editor.open(entry.file), rule_id, {"enabled": True})
        if not entry.is_builtin and not _rule_in(editor.open(entry.file), rule_id).enabled:
            raise HerdError(f"{entry.path} turns all its rules off; set `enabled` in its `config` to true")
        return editor.save(rule_id)


def disable_rule(rule_id: str, *, file: str | None = None) -> Change:
    """A built-in rule is turned off by two keys in rules/mine.json, so upgrades still reach it."""
    with editing() as editor:
        entry = editor.catalog.find(rule_id, file)
        if not entry.is_builtin:
            _update(editor.open(entry.file), rule_id, {"enabled": False})
        elif entry.rule.enabled:
            editor.open(file_name(DEFAULT_FILE)).add_rules([to_json(switch_for(rule_id))])
        return editor.save(rule_id)


def move_rule(
    rule_id: str, *, to: str | None = None, before: str | None = None, after: str | None = None, file: str | None = None
) -> Change:
    """To the end of the file `to`; or beside another rule of its file (or of `to`), whose priority it then takes."""
    beside = before or after
    if (before and after) or not (to or beside) or beside == rule_id:
        raise HerdError("say where the rule goes: before or after one other rule, or to a file")
    with editing() as editor:
        entry = _own(editor.catalog.find(rule_id, file), "moved", "clone it")
        name = file_name(to) if to else entry.file
        other = editor.catalog.find(beside, name) if beside else None
        if name != entry.file:
            _claim(editor, rule_id, name, moving=entry)
        # The target is written first, so a crash in between leaves two copies rather than none.
        target, origin = editor.open(name), editor.open(entry.file)
        was = _rule_in(origin, rule_id)
        limits = {content.limits for draft in (origin, target) if (content := draft.read().file)}
        origin.document, snippet = splice.cut(origin.document, origin.locate(rule_id))
        target.add_rules([snippet], int(target.locate(other.rule.id)[-1]) + bool(after) if other else None)
        if not was.enabled:
            _update(target, rule_id, {"enabled": False})
        if other and other.rule.priority != was.priority:
            _update(target, rule_id, {"priority": other.rule.priority})
            editor.notes.append(f"its priority is now {other.rule.priority}, like that of `{other.rule.id}`")
        if len(limits) > 1:
            editor.notes.append(f"the limits of {name} now apply to it, not those of {entry.file}")
        return editor.save(rule_id)


def remove_rule(rule_id: str, *, file: str | None = None) -> Change:
    with editing() as editor:
        entry = _own(editor.catalog.find(rule_id, file), "removed", "disable it")
        draft = editor.open(entry.file)
        draft.remove_rule(rule_id)
        draft.loss = f"`{rule_id}` is removed"
        return editor.save(rule_id)


def _own(entry: RuleEntry, verb: str, instead: str) -> RuleEntry:
    if entry.is_builtin:
        raise HerdError(f"`{entry.rule.id}` is built in and cannot be {verb}; {instead} instead")
    return entry


def _claim(editor: Editor, rule_id: str, name: str, moving: RuleEntry | None = None) -> None:
    if rivals := [rival for rival in editor.catalog.rivals(rule_id, name) if rival is not moving]:
        raise HerdError(f"the id `{rule_id}` is already used at {rivals[0].path}:{rivals[0].line}; choose another")
    if any(entry.is_builtin and entry.rule.id == rule_id for entry in editor.catalog.entries):
        editor.notes.append(f"`{rule_id}` replaces the built-in rule of that id")


def _read_one(text: str) -> tuple[str, Rule]:
    """The rule, and its text with any comments around it moved in front, where no comma can end up inside one."""
    document = parse_text("the rule", text)
    if not isinstance(document.data, dict) or not document.data:
        raise HerdError('a rule is one object; write {"id": ..., "match": ..., "do": [...]}')
    around = comments(document.text[: document.root.start]) + comments(document.text[document.root.end :])
    snippet = "\n".join([*around, splice.snippet_at(document, ())])
    reading = read_rules("the rule", f"[{snippet}]".encode())
    if not reading.file or not reading.file.rules:
        raise HerdError((errors_in(reading.problems) or reading.problems)[0].message)
    return snippet, reading.file.rules[0]


def _rule_in(draft: Draft, rule_id: str) -> Rule:
    reading = draft.read()
    if reading.file is None:
        raise HerdError(f"{draft.name} is left as it was: {errors_in(reading.problems)[0].message}")
    draft.locate(rule_id)
    return next(rule for rule in reading.file.rules if rule.id == rule_id)


def _update(draft: Draft, rule_id: str, changes: dict[str, Any]) -> Rule:
    rule, location, shape = _rule_in(draft, rule_id), draft.locate(rule_id), draft.read().formats[rule_id]
    data = draft.document.value_at(location)
    if shape != "native" and not changes.keys() <= _SHARED_KEYS[shape]:
        data = dump_rule(rule)
        draft.loss = f"`{rule_id}` is now in the native format"
    data = with_changes(data, changes)
    _, changed = _read_one(to_json(data))
    draft.document = splice.rewrite(draft.document, {location: data})
    return changed
