"""Find the folder that a pane's agent works in, and the rules that the person has given it there."""

# This runs beside the capture of each dialog, where pathlib's overhead would show.
# ruff: noqa: PTH111, PTH112, PTH118, PTH120

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import psutil

from herd_hooks.engine.events import Captured
from herd_hooks.engine.facts import PaneFacts, process_of
from herd_hooks.rules.agent_rules.formats import Anchors
from herd_hooks.rules.agent_rules.model import AgentRules
from herd_hooks.screen.argv import program_of
from herd_hooks.screen.profile import Profile
from herd_hooks.screen.workplace import flag_values, is_resumed, shown_folder
from herd_hooks.system.agents.rule_files import load_rules, variables_of
from herd_hooks.system.machine.cached_reads import CachedReads
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.programs import Programs
from herd_hooks.text.variables import with_home

_ROUTINE_AGE = 30  # no key depends on a capture that is not a dialog's


class Clues(NamedTuple):
    """What a capture tells about where an agent works."""

    agent: str
    program: str  # its identity
    path: str  # the pane's own folder, as the file system names it
    is_local: bool  # and so its arguments and the paths on its screen are this machine's
    shown: str = ""  # the folder that its screen last named


class Workplace(NamedTuple):
    folder: str
    is_certain: bool
    rules: AgentRules


class Workplaces:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs  # which has the profiles that are in force
        self._clues: dict[str, Clues] = {}  # by pane
        self._reads = CachedReads(self._read)
        self.elsewhere: dict[str, str] = {}  # the folder of each pane's agent, where it is not the pane's own
        self.on_move: Callable[[], None] = lambda: None

    def refresh(self, panes: Iterable[str]) -> None:
        """Begin to read anew for panes that may be about to get a yes, so that it overlaps with their capture."""
        self._reads.begin((self._clues[pane] for pane in panes if pane in self._clues), max_age=0)

    async def update(self, seen: Iterable[Captured]) -> None:
        await self._reads.update(filter(None, [self._note(each) for each in seen]), max_age=_ROUTINE_AGE)

    def placed(self, seen: Captured) -> Captured | None:
        """The capture with its agent's folder and rules. None if those have never answered."""
        facts = seen.facts
        if clues := self._clues.get(seen.pane):
            if (workplace := self._reads.get(clues)) is None:
                return None
            facts = _with_workplace(facts, workplace)
        before = self.elsewhere.pop(seen.pane, None)
        if facts.path != seen.facts.path:
            self.elsewhere[seen.pane] = facts.path
        if before != self.elsewhere.get(seen.pane):
            self.on_move()
        return seen if facts is seen.facts else seen.with_facts(facts)

    def forget(self, pane: str) -> None:
        self._clues.pop(pane, None)
        self.elsewhere.pop(pane, None)

    def _note(self, seen: Captured) -> Clues | None:
        facts, program, before = seen.facts, seen.facts.program, self._clues.pop(seen.pane, None)
        agent = (facts.agent_option or program.agent or "").lower()
        if agent not in self._programs.profiles or program.kind == "shell" or facts.dead:
            return None
        is_local = program.agent == agent
        shown = shown_folder(self._programs.profiles[agent], seen.capture.text) if is_local else ""
        if before and before.program == program.identity:  # a dialog hides the folder
            shown = shown or before.shown
        self._clues[seen.pane] = Clues(
            agent, program.identity, os.fsdecode(facts.raw_path or facts.path), is_local, shown
        )
        return self._clues[seen.pane]

    def _read(self, clues: Clues) -> Workplace:
        profile = self._programs.profiles.get(clues.agent) or self._programs.profiles["generic"]
        arguments, variables, start = _launch_of(clues, variables_of(profile.permissions))
        home = os.path.realpath(variables.get("HOME") or os.path.expanduser("~"))
        folder, is_certain = _find_folder(profile, arguments, start, with_home(clues.shown, home))
        anchors = Anchors(home, _project_folders(folder))
        return Workplace(folder, is_certain, load_rules(profile.permissions, arguments, variables, anchors))


def _with_workplace(facts: PaneFacts, workplace: Workplace) -> PaneFacts:
    raw = os.fsencode(workplace.folder)
    path = raw.decode(errors="backslashreplace")
    raw_path = None if path.encode() == raw else raw
    return facts.amended(
        path=path, raw_path=raw_path, is_path_certain=workplace.is_certain, agent_rules=workplace.rules
    )


def _launch_of(clues: Clues, names: set[str]) -> tuple[Sequence[str], dict[str, str], str]:
    """The agent's arguments, those of its variables that are named, and its process's folder."""
    try:
        about = psutil.Process(int(process_of(clues.program))).as_dict(["cmdline", "environ", "cwd"])
    except (psutil.Error, OSError, ValueError):
        about = {}
    environment = about.get("environ") or {}
    environment = environment if "HOME" in environment else os.environ  # a process that renames itself may lose it
    variables = {name: environment[name] for name in names if name in environment}
    if not clues.is_local:
        return (), variables, clues.path
    return program_of(about.get("cmdline") or ())[1], variables, about.get("cwd") or clues.path


def _find_folder(profile: Profile, arguments: Sequence[str], start: str, shown: str) -> tuple[str, bool]:
    """The agent's folder, and whether that is certain. Its screen knows best, as it may have moved since its start."""
    given = flag_values(arguments, profile.folder.flags)
    folder = os.path.realpath(os.path.join(start, given[-1])) if given else start
    if "…" in shown:
        head, tail = shown.partition("…")[0], shown.rpartition("…")[2]
        if not (folder.startswith(head) and folder.endswith(tail)):
            return folder, False
    elif shown and os.path.isdir(shown):
        return os.path.realpath(shown), True
    return folder, bool(given) or not is_resumed(profile, arguments)


def _project_folders(folder: str) -> tuple[str, ...]:
    """The folder, those above it in its checkout, and the main checkout of a worktree."""
    checkout, folders = find_checkout(folder) if folder else None, [folder or "/"]
    while checkout and checkout.root and folders[-1].startswith(f"{checkout.root}/"):
        folders.append(os.path.dirname(folders[-1]))
    return tuple(dict.fromkeys([*folders, *([checkout.main] if checkout and checkout.main else [])]))
