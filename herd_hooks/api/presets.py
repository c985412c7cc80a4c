"""Presets. Installing one includes it from rules/, which puts it in force in every mode but `off`."""

from dataclasses import dataclass
from pathlib import Path

from herd_hooks.api.catalog import Catalog, file_name, name_of
from herd_hooks.api.editing import Change, editing, refuse
from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.assembly import Assembly, Source
from herd_hooks.rules.files.validation import suggest
from herd_hooks.rules.files.writer import to_json
from herd_hooks.rules.model import Rule

INSTALLED_FILE = "rules/installed-presets.json"


@dataclass(frozen=True)
class Preset:
    """`modes` are those that include it themselves, installed or not."""

    name: str
    description: str
    path: Path
    is_builtin: bool
    is_installed: bool
    modes: tuple[str, ...]
    rules: tuple[Rule, ...]


def list_presets() -> list[Preset]:
    return _presets(Catalog())


def install_preset(name: str) -> Change:
    with editing() as editor:
        preset = _find(editor.catalog, name)
        if not preset.is_installed:
            draft = editor.open(file_name(INSTALLED_FILE))
            if isinstance(draft.document.data, dict) and "include" in draft.document.data:
                draft.document = splice.insert(draft.document, ("include",), [to_json(preset.name)])
            else:
                draft.set_keys({"include": [preset.name]})
        return editor.save()


def uninstall_preset(name: str) -> Change:
    """Also takes out the name of a preset that no longer exists."""
    with editing() as editor:
        catalog = editor.catalog
        for source in catalog.everywhere:
            if indexes := [at for at, each in enumerate(source.file.include) if each.lower() == name.lower()]:
                draft = editor.open(name_of(source))
                draft.document = splice.remove(draft.document, ("include",), indexes)
        presets = _named(catalog, "presets")
        if editor.drafts and name.lower() not in presets:
            return editor.save()
        preset, assembly = _find(catalog, name), Assembly((), presets)
        for other in assembly.included_by(catalog.everywhere):
            if preset.name in map(str.lower, other.file.include):
                editor.notes.append(f"`{preset.name}` stays in force, as the installed {name_of(other)} includes it")
        if preset.modes:
            editor.notes.append(f"these modes include `{preset.name}` themselves: {', '.join(preset.modes)}")
        return editor.save()


def _named(catalog: Catalog, folder: str) -> dict[str, Source]:
    sources = (source for source in catalog.sources if name_of(source).startswith(f"{folder}/"))
    return {Path(source.path).stem.lower(): source for source in sources}


def _presets(catalog: Catalog) -> list[Preset]:
    presets = _named(catalog, "presets")
    assembly = Assembly((), presets)
    installed = assembly.included_by(catalog.everywhere)
    included = {mode: assembly.included_by([source]) for mode, source in _named(catalog, "modes").items()}
    return [
        Preset(
            name,
            source.file.description,
            Path(source.path),
            source.is_builtin,
            source in installed,
            tuple(mode for mode, sources in included.items() if source in sources),
            source.file.rules,
        )
        for name, source in sorted(presets.items())
    ]


def _find(catalog: Catalog, name: str) -> Preset:
    presets = {preset.name: preset for preset in _presets(catalog)}
    if name.lower() not in presets:
        refuse([each for each in catalog.loaded.problems if each.file.lower().endswith(f"/{name.lower()}.json")])
        raise HerdError(f"there is no preset `{name}`; {suggest(name, presets)}")
    return presets[name.lower()]
