"""Read what is to be imported: one rule file, or herd's config folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from herd_hooks.api.catalog import DEFAULT_FILE
from herd_hooks.api.editing import refuse
from herd_hooks.errors import HerdError
from herd_hooks.rules.files.document import parse_document
from herd_hooks.rules.files.herd_settings import HerdSettings, read_herd_settings, slug
from herd_hooks.rules.files.reader import Reading, read_rules
from herd_hooks.rules.files.writer import to_json
from herd_hooks.rules.model import FileLimits, RuleFile
from herd_hooks.system.config.files import SETTINGS, builtin_files, json_files, read_content


@dataclass
class Incoming:
    """`files` are keyed by where each goes unless the user says otherwise."""

    files: dict[str, RuleFile] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_herd: bool = False

    def take(self, reading: Reading) -> RuleFile:
        refuse(reading.problems)
        self.notes += map(str, reading.problems)
        return reading.file or RuleFile()

    def add_mode(self, name: str, file: RuleFile) -> None:
        stem = slug(name)
        while stem in ("off", *builtin_files("modes")) or f"modes/{stem}.json" in self.files:
            stem = f"my-{stem}"
        if stem != name.lower():
            self.notes.append(f"the mode `{name}` is named `{stem}` here")
        self.files[f"modes/{stem}.json"] = file


def read_file(name: str, content: bytes, *, as_settings: bool) -> Incoming:
    reading = read_rules(name, content)
    data = reading.document.data if reading.document else None
    if isinstance(data, dict) and {"herd_modes", "stall_threshold_secs"} & data.keys():
        raise HerdError(f"{name} holds herd's settings; import the folder that it is in")
    incoming = Incoming(settings=reading.settings, is_herd="herd" in reading.formats.values())
    file = incoming.take(reading)
    if as_settings and reading.settings:
        file = file.model_copy(update={"limits": FileLimits()})
    stem = Path(name).stem
    if file.dry_run or incoming.is_herd:
        incoming.add_mode(stem, file)
    else:
        # Limits cover a whole file, so rules that bring some get a file of their own.
        incoming.files[DEFAULT_FILE if file.limits == FileLimits() else f"rules/{slug(stem)}.json"] = file
    return incoming


def read_herd_folder(folder: Path) -> Incoming:
    settings, loose = folder / SETTINGS, json_files(folder / "herd_modes")
    herd = HerdSettings()
    if settings.exists():
        herd = read_herd_settings(parse_document(str(settings), read_content(settings)))
    if not loose and not herd.modes and not herd.settings:
        raise HerdError(f"{folder} is not herd's config folder; give a rule file, or a folder such as ~/.config/herd")
    incoming = Incoming(settings=herd.settings, notes=list(map(str, herd.warnings)))
    named = [(name, folder / file.strip()) for name, file in herd.modes.items()]
    used = {path for _, path in named}
    for name, path in (*named, *((path.stem, path) for path in loose if path not in used)):
        if path.suffix.lower() in (".md", ".markdown") or not path.exists():
            incoming.notes.append(f"the mode `{name}` has no JSON file at {path}, so it gets herd's default rule")
            content = to_json([herd.stock_rule]).encode()
        else:
            content = read_content(path)
        incoming.add_mode(name, incoming.take(read_rules(str(path), content)))
    rules = (rule for file in incoming.files.values() for rule in file.rules)
    if any(rule.enabled and rule.match and rule.match.llm for rule in rules) and "llm" not in herd.settings:
        incoming.notes.append("herd names no `llm_model`; its LLM rules need `llm` in settings.json")
    return incoming
