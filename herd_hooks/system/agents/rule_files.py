"""Find and read the files and flags that hold the person's own rules for an agent, as its profile lists them."""

# This runs beside the capture of each dialog, where pathlib's overhead would show.
# ruff: noqa: PTH112, PTH118, PTH207

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from herd_hooks.rules.agent_rules.formats import Anchors, Source, read_rules
from herd_hooks.rules.agent_rules.model import AgentRule, AgentRules, fixed_start
from herd_hooks.rules.values import MAX_FILE_BYTES
from herd_hooks.screen.profile import Permissions
from herd_hooks.screen.workplace import flag_values
from herd_hooks.system.machine.reads import read_start
from herd_hooks.text.printable import without_surrogates
from herd_hooks.text.variables import VARIABLE, with_home

_PROJECT, _ABOVE = "{project}", "{above}"

_read_rules = lru_cache(maxsize=128)(read_rules)


def variables_of(permissions: Permissions) -> set[str]:
    """The names of the environment variables that move the files."""
    return {"HOME", *(name for path in permissions.files for name, _ in VARIABLE.findall(path))}


def load_rules(
    permissions: Permissions, arguments: Sequence[str], variables: Mapping[str, str], anchors: Anchors
) -> AgentRules:
    """It reads files, so it belongs in a thread."""
    if permissions.format is None:
        return AgentRules()
    sources, unreadable = [], ""
    for name in dict.fromkeys(_file_names(permissions, arguments, variables, anchors)):
        try:
            if name.lstrip().startswith("{"):  # settings that are given in place of their file's name
                sources.append(Source("its settings", os.fsencode(name)))
            elif (content := _read(name)) is not None:
                sources.append(Source(without_surrogates(name), content))
        except OSError as error:
            unreadable = f"{without_surrogates(name)} cannot be read ({error.strerror})"
    for value in flag_values(arguments, permissions.deny_flags, takes_many=True):
        sources.append(Source(permissions.deny_flags[0], os.fsencode(value), is_flag=True))
    found = _read_rules(permissions.format, tuple(sources), anchors)
    return replace(found, rules=tuple(map(_on_disk, found.rules)), unreadable=unreadable or found.unreadable)


def _file_names(
    permissions: Permissions, arguments: Sequence[str], variables: Mapping[str, str], anchors: Anchors
) -> Iterator[str]:
    def expand(variable: re.Match[str]) -> str:
        return glob.escape(variables[variable[1]]) if variables.get(variable[1]) else variable[2] or ""

    for listed in permissions.files:
        if (whole := VARIABLE.fullmatch(listed)) and variables.get(whole[1], "").lstrip().startswith("{"):
            yield variables[whole[1]]
            continue
        pattern = with_home(VARIABLE.sub(expand, listed), glob.escape(anchors.home))
        for folder in reversed(_folders_of(listed, anchors)):
            if path := pattern.replace(_ABOVE, _PROJECT).replace(_PROJECT, glob.escape(folder.rstrip("/"))):
                path = os.path.join(glob.escape(folder), path)
                yield from sorted(glob.glob(path, recursive=True)) if glob.has_magic(path) else [path]
    for value in flag_values(arguments, permissions.file_flags):
        if value.lstrip().startswith("{"):
            yield value
            continue
        for path in (os.path.join(anchors.folders[0], each) for each in dict.fromkeys([value, *value.split(",")])):
            yield from sorted(glob.glob(f"{glob.escape(path)}/*.toml")) if os.path.isdir(path) else [path]


def _folders_of(listed: str, anchors: Anchors) -> Sequence[str]:
    """The folders that a listed file is looked for from, the nearest first."""
    if _ABOVE not in listed:
        return anchors.folders if _PROJECT in listed else anchors.folders[:1]
    return [each for each in map(str, PurePosixPath(anchors.folders[0]).parents) if each not in anchors.folders]


def _read(path: str) -> bytes | None:
    """None if there is no such file."""
    try:
        content = read_start(path, MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if len(content) > MAX_FILE_BYTES:
        raise OSError(0, f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    return content


def _on_disk(rule: AgentRule) -> AgentRule:
    """Add where links lead, and mark a rule about reading what is not there, so that it holds up no search."""
    if rule.about == "command" or not rule.globs:
        return rule
    present = [(each, start) for each in rule.globs if os.path.lexists(start := fixed_start(each) or "/")]
    real = (glob.escape(os.path.realpath(start)) + each.removeprefix(start.rstrip("/")) for each, start in present)
    return replace(rule, globs=tuple(dict.fromkeys([*rule.globs, *real])), is_absent=not (present or rule.is_negated))
