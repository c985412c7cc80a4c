"""Read or check one file by itself, wherever it lies."""

import os
from pathlib import Path

from pydantic import BaseModel

from herd_hooks.rules.files.assembly import Assembly, Source
from herd_hooks.rules.files.problem import Problem, UnreadableError
from herd_hooks.rules.files.reader import Reading, read_rules, read_settings
from herd_hooks.rules.files.validation import keys_of
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.model import RuleFile
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.profile import Profile
from herd_hooks.system.config.files import FOLDERS, SETTINGS, builtin_files, named_files, read_content
from herd_hooks.system.config.loading import GENERIC, Loader, try_document
from herd_hooks.system.machine.places import config_dir

MODELS: dict[str, type[BaseModel]] = {"rules": RuleFile, "settings": Settings, "agents": Profile}


def _folder_of(path: Path) -> str:
    """Which of the config folder's sub-folders holds this file, if any does."""
    parent = os.path.realpath(path.absolute().parent)
    return next((name for name in FOLDERS if os.path.realpath(config_dir() / name) == parent), "")


def read_rule_file(path: Path) -> Reading:
    """Its `line_of(rule_id)` tells where a rule starts."""
    try:
        return read_rules(str(path), read_content(path), _folder_of(path))
    except UnreadableError as error:
        return Reading(problems=[error.problem])


def kind_of(path: Path) -> str:
    """`rules`, `settings` or `agents`: by the file's place, or else by its keys."""
    if folder := _folder_of(path):
        return "agents" if folder == "agents" else "rules"
    document = try_document(path)
    keys = set(document.data) if document and isinstance(document.data, dict) else {"rules"}
    if path.name == SETTINGS:
        return "settings"
    if path.absolute().parent.name == "agents" and "rules" not in keys:
        return "agents"
    return max(MODELS, key=lambda kind: len(keys.intersection(keys_of(MODELS[kind]))))


def check_file(path: Path) -> list[Problem]:
    """The problems of one file of any kind. Those that arise between files come from `load_config`."""
    kind, loader = kind_of(path), Loader(None, config_dir())
    if kind == "settings":
        loader.load(path, lambda content: read_settings(str(path), content))
        return loader.problems
    if kind == "agents":
        name = path.stem.lower()
        places = [named_files(config_dir() / "agents").get(GENERIC), builtin_files("agents").get(GENERIC)]
        generic = next(filter(None, (loader.load_profile(each, GENERIC, None) for each in places if each)), None)
        loader.load_profile(path, name, generic[1] if generic and name != GENERIC else None)
        return loader.files[path].problems
    reading = read_rule_file(path)
    if not reading.file or not reading.file.include:
        return reading.problems
    source, presets = Source(str(path), reading.file, reading), loader.load_sources("presets")
    if path.absolute().parent.name == "presets":
        presets[path.stem.lower()] = source
    assembly = Assembly((), presets)
    assembly.included_by([source])
    return reading.problems + assembly.problems


def load_as_mode(path: Path) -> tuple[Mode | None, list[Problem]]:
    """One file's rules and the presets that it includes, without the rules that are in force in every mode."""
    reading = read_rule_file(path)
    if not reading.file:
        return None, reading.problems
    assembly = Assembly((), Loader(None, config_dir()).load_sources("presets"))
    source = Source(str(path), reading.file, reading)
    mode = Mode.of(path.stem.lower(), assembly.rules_of(source), dry_run=reading.file.dry_run)
    return mode.with_switches(assembly.files_of(source)), reading.problems + assembly.problems
