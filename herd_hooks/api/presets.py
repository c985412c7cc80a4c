"""Presets. Installing one includes it from a mode's file, or from rules/, which holds in every mode but `off`."""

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
RECOVER = "recover"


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


def install_preset(name: str, *, mode: str | None = None) -> Change:
    """A note says so if `recover`, which as shipped approves only `allow_exact`, would then approve more."""
    with editing() as editor:
        preset = _find(editor.catalog, name)
        file = _mode_file(editor.catalog, mode) if mode is not None else file_name(INSTALLED_FILE)
        if not (preset.is_installed if mode is None else mode.lower() in preset.modes):
            if (mode or RECOVER).lower() == RECOVER:
                editor.notes += _what_recover_would_approve(editor.catalog, preset, mode)
            draft = editor.open(file)
            if isinstance(draft.document.data, dict) and "include" in draft.document.data:
                draft.document = splice.insert(draft.document, ("include",), [to_json(preset.name)])
            else:
                draft.set_keys({"include": [preset.name]})
        return editor.save()


def uninstall_preset(name: str, *, mode: str | None = None) -> Change:
    """Also takes out the name of a preset that no longer exists."""
    with editing() as editor:
        catalog = editor.catalog
        file = mode is not None and _mode_file(catalog, mode)
        own = [source for source in catalog.sources if name_of(source) == file]
        for source in own if file else catalog.everywhere:
            if indexes := [at for at, each in enumerate(source.file.include) if each.lower() == name.lower()]:
                draft = editor.open(name_of(source))
                draft.document = splice.remove(draft.document, ("include",), indexes)
        presets = _named(catalog, "presets")
        if editor.drafts and name.lower() not in presets:
            return editor.save()
        preset, assembly = _find(catalog, name), Assembly((), presets)
        for other in assembly.included_by([*catalog.everywhere, *own]):
            if preset.name in map(str.lower, other.file.include):
                editor.notes.append(f"`{preset.name}` stays in force, as the installed {name_of(other)} includes it")
        if file and any(preset.name in map(str.lower, source.file.include) for source in catalog.everywhere):
            editor.notes.append(f"`{preset.name}` stays in force, as it is installed for every mode")
        if preset.modes and not file:
            editor.notes.append(f"these modes include `{preset.name}` themselves: {', '.join(preset.modes)}")
        return editor.save()


def _mode_file(catalog: Catalog, mode: str) -> str:
    if mode.lower() not in catalog.loaded.config.modes:
        raise HerdError(f"there is no mode `{mode}`; {suggest(mode, catalog.loaded.config.modes)}")
    return file_name(f"modes/{mode.lower()}")


def _what_recover_would_approve(catalog: Catalog, preset: Preset, mode: str | None) -> list[str]:
    presets, recover = _named(catalog, "presets"), catalog.loaded.config.modes.get(RECOVER)
    sources = [presets[preset.name], *Assembly((), presets).included_by([presets[preset.name]])]
    ids = [rule.id for source in sources for rule in source.file.rules if _approves(rule)]
    if recover is None or not (new := [each for each in ids if each not in recover.by_id]):
        return []
    undo = f"herd-hooks presets uninstall {preset.name}{f' --mode {RECOVER}' if mode else ''}"
    return [
        f"the mode `{RECOVER}` now approves things without asking you, through {', '.join(new)}; "
        f"to keep that to another mode, run `{undo}` and install it with `--mode auto`"
    ]


def _approves(rule: Rule) -> bool:
    """Whether it answers what a program asks, other than to get past a limit or an error."""
    is_recovery = bool(rule.dialogs) and {"limit", "error"}.issuperset(rule.dialogs)
    answers = any(action.types and action.ask is None for action in rule.do)
    return rule.enabled and answers and not is_recovery and rule.on in ("prompt", "output")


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
