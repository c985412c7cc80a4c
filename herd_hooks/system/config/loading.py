"""Load the config folder. A bad file never raises: it is reported, and its last good content stays in force.

Where that is unknown, the file may have turned off or overruled any rule, so the modes that it bears on only watch.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import ValidationError

from herd_hooks.engine.config import FALLBACK_MODE, OFF, Config
from herd_hooks.guard.allow_list import AllowList
from herd_hooks.rules.files.assembly import Assembly, Source, idle_switches
from herd_hooks.rules.files.document import Document, parse_document
from herd_hooks.rules.files.problem import Problem, UnreadableError, errors_in
from herd_hooks.rules.files.reader import read_rules, read_settings
from herd_hooks.rules.files.validation import VERSION, check_version, explain, suggest
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.model import RuleFile
from herd_hooks.rules.projects import Project
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.profile import Profile, build_profile, with_later_wordings, with_protections
from herd_hooks.system.config.files import SETTINGS, builtin_files, is_absent, json_files, named_files, read_content
from herd_hooks.system.machine.files import make_private
from herd_hooks.system.machine.places import config_dir

GENERIC = "generic"
_FOR_A_SHELL = re.compile(r"\{[^{}]*\}|\$\w|\\ ")
Value = TypeVar("Value")


@dataclass(frozen=True)
class LoadedFile:
    """`inputs` are what was last read and `problems` are theirs, while `good` may be from an earlier load.

    A file that `is_new` has appeared since the first load, so the config is known to have been whole without it.
    """

    inputs: object
    problems: list[Problem]
    good: Any
    is_new: bool = False


@dataclass(frozen=True)
class Loaded:
    config: Config
    problems: list[Problem] = field(default_factory=list)
    files: Mapping[Path, LoadedFile] = field(default_factory=dict)


def load_config(previous: Loaded | None = None, folder: Path | None = None) -> Loaded:
    loader = Loader(previous, folder or config_dir())
    settings, profiles = loader.load_settings(), loader.load_profiles()
    modes = loader.load_modes()
    broken = tuple(dict.fromkeys(loader.name_of(problem.file) for problem in errors_in(loader.problems)))
    config = Config(settings, modes, profiles, load_allow_list(), real_folder("~"), broken, projects_of(settings))
    loader.check_named_modes(config)
    loader.check_project_keys(config)
    return Loaded(config, loader.problems, loader.files)


def projects_of(settings: Settings) -> tuple[Project, ...]:
    return tuple(Project.of(key, each, real_folder) for key, each in settings.projects.items())


def real_folder(path: str) -> str:
    """As tmux names a pane's folder: absolute, and through no link."""
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)


class Loader:
    def __init__(self, previous: Loaded | None, folder: Path) -> None:
        self.previous, self.folder = previous, folder
        self.problems: list[Problem] = []
        self.files: dict[Path, LoadedFile] = {}
        self.unknown: list[str] = []  # files and folders that bear on every mode, and whose content is unknown

    @cached_property
    def knows_the_past(self) -> bool:
        """Whether a file that the last load did not see is new, rather than renamed or back within reach."""
        if self.previous is None or self.previous.config.modes[FALLBACK_MODE].lacks:
            return False
        return all(map(os.path.lexists, self.previous.files))

    def name_of(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/")

    def list_folder(self, kind: str, lister: Callable[[Path, list[Problem]], Value]) -> Value:
        problems: list[Problem] = []
        listing = lister(self.folder / kind, problems)
        self.problems += problems
        self.unknown += (problem.file for problem in errors_in(problems))
        return listing

    def note_if_unknown(self, path: Path) -> None:
        if self.files[path].good is None and not self.files[path].is_new:
            self.unknown.append(str(path))

    def load(
        self, path: Path, parse: Callable[[bytes], tuple[Value | None, list[Problem]]], basis: object = None
    ) -> Value | None:
        """`parse` may raise UnreadableError. `basis` is whatever else the result depends on."""
        before = self.previous.files.get(path) if self.previous else None
        last_good, is_new = (before.good, before.is_new) if before else (None, self.knows_the_past)
        inputs = None
        try:
            inputs = (read_content(path), basis)
            if before and before.inputs == inputs:
                now = before
            else:
                value, problems = parse(inputs[0])
                now = LoadedFile(inputs, problems, last_good if value is None else value, is_new)
        except UnreadableError as error:
            now = LoadedFile(inputs, [error.problem], last_good, is_new)
        self.files[path] = now
        self.problems += now.problems
        good: Value | None = now.good
        return good

    def load_source(self, path: Path, kind: str) -> Source | None:
        def parse(content: bytes) -> tuple[Source | None, list[Problem]]:
            reading = read_rules(str(path), content, kind)
            is_builtin = path.parent.parent != self.folder
            return Source(str(path), reading.file, reading, is_builtin) if reading.file else None, reading.problems

        return self.load(path, parse)

    def load_sources(self, kind: str) -> dict[str, Source | None]:
        """A broken override does not bring back the built-in file, which may do what its user took out."""
        paths = builtin_files(kind) | self.list_folder(kind, named_files)
        return {name: self.load_source(path, kind) for name, path in paths.items()}

    def load_modes(self) -> dict[str, Mode]:
        """Call it last, once it is known what else is broken."""
        paths = self.list_folder("rules", json_files)
        everywhere = [source for path in paths if (source := self.load_source(path, "rules"))]
        for path in paths:
            self.note_if_unknown(path)
        presets, sources = self.load_sources("presets"), self.load_sources("modes")
        assembly = Assembly(everywhere, presets)
        off = sources.pop(OFF, None)
        if off and (off.file.rules or off.file.include):
            self.problems.append(Problem(off.path, 1, "the `off` mode runs no rules; rename the file", is_warning=True))
        modes = {OFF: Mode(OFF, description=off.file.description if off else "Does nothing; the pane is not piped.")}
        for name, source in ({FALLBACK_MODE: None} | sources).items():
            if source or name == FALLBACK_MODE:
                file = source.file if source else RuleFile()
                dry_run = file.dry_run or name == FALLBACK_MODE
                lacks = self.name_of(next(iter(self.unknown), None) or assembly.file_lacking(source) or "")
                rules = assembly.rules_of(source)
                mode = Mode.of(name, rules, dry_run=dry_run, description=file.description, lacks=lacks)
                mode = mode.with_switches(assembly.files_of(source))
                # An unchanged mode keeps its compiled prefilter.
                before = self.previous.config.modes.get(name) if self.previous else None
                modes[name] = before if before and before == mode else mode
        assembly.included_by(filter(None, presets.values()))
        self.problems += assembly.problems
        self.problems += idle_switches([*everywhere, *filter(None, [*presets.values(), *sources.values()])])
        return modes

    def load_settings(self) -> Settings:
        path = self.folder / SETTINGS
        if is_absent(path):
            return Settings()
        settings = self.load(path, lambda content: read_settings(str(path), content))
        if settings is None:
            self.unknown.append(str(path))
        elif settings.notify.holds_secret:
            self._keep_private(path)
        return settings or Settings(default_mode=FALLBACK_MODE)

    def _keep_private(self, path: Path) -> None:
        """Done at each load, since an editor or a checkout may put a readable file in its place."""
        try:
            make_private(path)
        except OSError as error:
            text = (
                f"other users can read the secrets in `notify`, and chmod failed ({error.strerror}); make it mode 600"
            )
            self.problems.append(Problem(str(path), 1, text, is_warning=True))

    def check_named_modes(self, config: Config) -> None:
        path = self.folder / SETTINGS
        named: dict[tuple[str, ...], str | None] = {("default_mode",): config.settings.default_mode}
        named |= {("projects", key, "mode"): each.mode for key, each in config.settings.projects.items()}
        for location, wanted in named.items():
            if wanted is not None and not config.has_mode(wanted) and path in self.files:
                fix = suggest(wanted, config.modes)
                message = f"the mode `{wanted}` is missing or broken, so {FALLBACK_MODE} is used; {fix}"
                line = document.line(location) if (document := try_document(path)) else 1
                self.problems.append(Problem(str(path), line, message, is_warning=True))

    def check_project_keys(self, config: Config) -> None:
        """Warn of what a shell would expand, since here it is taken as a folder's name and holds nothing."""
        path = self.folder / SETTINGS
        odd = [each for each in config.projects if _FOR_A_SHELL.search(each.key) and not os.path.lexists(each.folder)]
        document = try_document(path) if odd else None
        for project in odd:
            message = f"the project {project.key!r:.80} holds no folder; write each path out, or use `*`"
            line = document.line(("projects", project.key)) if document else 1
            self.problems.append(Problem(str(path), line, message, is_warning=True))

    def load_profiles(self) -> dict[str, Profile]:
        builtin, own = builtin_files("agents"), self.list_folder("agents", named_files)
        profiles: dict[str, Profile] = {}
        generic: Any = None
        for name in dict.fromkeys([GENERIC, *builtin, *own]):
            for path in filter(None, [own.get(name), builtin.get(name)]):
                if built := self.load_profile(path, name, generic, is_builtin=not {name, GENERIC} & own.keys()):
                    profiles[name] = built[0]
                    generic = built[1] if name == GENERIC else generic
                    break
                self.note_if_unknown(path)
            if name == GENERIC and name in own and (shipped := self.load_profile(builtin[name], name, None)):
                generic = with_later_wordings(generic, shipped[1])
            elif name in own and name in builtin and (shipped := self.load_profile(builtin[name], name, generic)):
                profiles[name] = with_protections(profiles[name], shipped[0])
        return profiles

    def load_profile(
        self, path: Path, name: str, generic: Any, *, is_builtin: bool = False
    ) -> tuple[Profile, Any] | None:
        """`is_builtin` says that no regex in it, or in what it inherits, is the user's."""
        read = partial(_read_profile, name=name, generic=generic, is_builtin=is_builtin)
        return self.load(path, lambda raw: read(parse_document(str(path), raw)), generic)


def _read_profile(
    document: Document, name: str, generic: Any, *, is_builtin: bool
) -> tuple[tuple[Profile, Any] | None, list[Problem]]:
    """The profile, and the generic profile's data too. `generic` is None for that profile itself."""
    data = document.data
    if not isinstance(data, dict):
        return None, [document.problem((), "an agent's profile is an object; write it in { }")]
    if problems := check_version(document):
        return None, problems
    data = {key: value for key, value in data.items() if key != "$schema"} | {"version": VERSION}
    try:
        profile = build_profile(name, data, data if generic is None else generic, is_builtin=is_builtin)
        return (profile, data if generic is None else None), []
    except ValidationError as error:
        return None, [document.problem(fault.location, fault.message) for fault in explain(error, Profile, data)]


def try_document(path: Path) -> Document | None:
    try:
        return parse_document(str(path), read_content(path))
    except UnreadableError:
        return None


@cache
def load_allow_list() -> AllowList:
    """Read once in a process, so that an upgrade on disk never meets the code of the release before it."""
    return AllowList(orjson.loads(path.read_bytes()) for path in builtin_files("guard").values())
