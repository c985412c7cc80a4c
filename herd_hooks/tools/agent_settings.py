"""Add our entries to an agent's own settings, and take them out again. The rest of its file stays as it was written."""

import contextlib
import hashlib
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.rules.files import splice
from herd_hooks.rules.files.document import Document, parse_document
from herd_hooks.rules.files.writer import to_json
from herd_hooks.screen.hook_table import HookTable
from herd_hooks.system.config.loading import Loader
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.system.machine.places import config_dir, data_dir
from herd_hooks.tools import status_line
from herd_hooks.tools.installation import own_command, write_users_file

_CALLS_US = re.compile(r"(?:^|[\s/;&|(])herd[-_]hooks'? (?:-[SL] \S+ )?hook \w+")
_WORD = r"""(?:[\w@%+=:,./~-]|'[^']*'|"'")++"""
# What `connect` writes, or the bare call. A command that does anything else is the person's own.
_ONLY_CALLS_US = re.compile(
    rf"(?:test -x {_WORD} \|\| exit 0; )?(?:exec )?{_WORD}(?: -P)?(?: -m herd_hooks)?(?: -[SL] {_WORD})?"
    r" hook [\w-]+(?: 2>/dev/null)?"
)
_EMPTY = b"{}\n"
Place = tuple[str, str, int, str, int]


@dataclass(frozen=True, slots=True)
class HookedAgent:
    """An agent whose profile has a table of hooks."""

    name: str
    table: HookTable

    @property
    def file(self) -> Path:
        return (
            Path(os.environ.get(self.table.home_variable) or self.table.home, self.table.file).expanduser().absolute()
        )

    @property
    def is_connected(self) -> bool:
        return os.access(self.file, os.R_OK) and _mentions_us(_read(self.file))


@dataclass(frozen=True, slots=True)
class Edit:
    """A change to one agent's file. None stands for no file."""

    agent: HookedAgent
    file: Path
    before: bytes | None
    after: bytes | None

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def still_calls_us(self) -> bool:
        return _mentions_us(self.after)


def hooked_agents(names: Sequence[str] = ()) -> list[HookedAgent]:
    """The agents of these names, or else all that can be connected."""
    profiles = Loader(None, config_dir()).load_profiles()
    known = {name: HookedAgent(name, profile.hooks) for name, profile in profiles.items() if profile.hooks}
    if unknown := [name for name in names if name.lower() not in known]:
        raise HerdError(f"no profile has hooks for {unknown[0]!r}; name one of {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(map(str.lower, names or known))]


def agents_in_use() -> list[HookedAgent]:
    return [agent for agent in hooked_agents() if agent.file.parent.is_dir()]


def connected_agents() -> list[str]:
    return [agent.name for agent in hooked_agents() if agent.is_connected]


def hook_command(agent: str) -> str:
    """Gemini blocks a prompt if the program is missing, and cannot time it out unless the shell makes way for it."""
    own = own_command()
    return f"test -x {shlex.quote(own[0])} || exit 0; exec {shlex.join(own)} hook {shlex.quote(agent)} 2>/dev/null"


def entries(agent: HookedAgent) -> dict[str, dict[str, Any]]:
    """What each of the agent's events gets."""
    table = agent.table
    name = {"name": "herd-hooks"} if table.shows_name else {}
    group = {"hooks": [name | {"type": "command", "command": hook_command(agent.name), "timeout": table.timeout}]}
    matcher = {"matcher": f"^({'|'.join(table.tools)})$"} if table.reports_every_tool else {}
    return {event: (matcher if role == "call" else {}) | group for event, role in table.events.items()}


def plan_connect(agent: HookedAgent) -> Edit:
    """Codex trusts a hook by its place, so ours go last, and one that is there already keeps its place."""
    file = agent.file
    before = _read(file)
    document = _parse(agent, before)
    for event, group in entries(agent).items():
        hooks = document.data.get("hooks", {})
        if found := next((place for place in _our_places(document) if place[1] == event), None):
            document = splice.rewrite(document, {found: document.value_at(found) | group["hooks"][0]})
        elif event in _events_that_call_us(document):
            continue  # through a hook of the person's own, and a second call would report everything twice
        elif event in hooks:
            document = splice.insert(document, ("hooks", event), [to_json(group)])
        else:
            document = splice.rewrite(document, {(): document.data | {"hooks": hooks | {event: [group]}}})
    if line := agent.table.status_line:
        document = status_line.with_ours(document, line, f"{shlex.join(own_command())} hook {shlex.quote(agent.name)}")
    return Edit(agent, file, before, document.encode(document.text))


def plan_disconnect(agent: HookedAgent) -> Edit:
    file = agent.file
    before = _read(file)
    if before is None or not _mentions_us(before):
        return Edit(agent, file, before, before)
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        receipt = orjson.loads(_receipt(file).read_bytes())
        original = receipt["original"]
        if receipt["version"] == 1 and receipt["written"] == _digest(before):
            return Edit(agent, file, before, None if original is None else bytes.fromhex(original))
    return Edit(agent, file, before, _without_ours(agent, before))


def connect(edit: Edit) -> None:
    """Where taking our entries out would not give the same bytes, as with a new file, a receipt keeps the original."""
    if not edit.changes or edit.after is None:
        return
    original = plan_disconnect(edit.agent).after
    _write(edit)
    _receipt(edit.file).unlink(missing_ok=True)
    if original != _without_ours(edit.agent, edit.after):
        data_dir().mkdir(parents=True, exist_ok=True)
        receipt = {"version": 1, "written": _digest(edit.after), "original": original}
        write_atomically(_receipt(edit.file), orjson.dumps(receipt, default=bytes.hex))


def disconnect(edit: Edit) -> None:
    if edit.changes:
        _write(edit)
    _receipt(edit.file).unlink(missing_ok=True)


def has_status_line(agent: HookedAgent) -> bool:
    """Whether the agent's status line passes its plan's windows on to us."""
    line = agent.table.status_line
    return bool(line and agent.is_connected and status_line.has_ours(_parse(agent, _read(agent.file)), line))


def find_fault(agent: HookedAgent) -> str | None:
    """Why a connected agent's hooks would not reach this installation, and the fix."""
    file, fix = agent.file, f"run `herd-hooks connect {agent.name}`"
    document = _parse(agent, _read(file))
    commands = {place[1]: document.value_at(place)["command"] for place in _our_places(document)}
    if missing := [event for event in agent.table.events if event not in _events_that_call_us(document)]:
        return f"{file} lacks our entry for {' and '.join(missing)}; {fix}"
    if set(commands.values()) != {hook_command(agent.name)} and _runs_another(set(commands.values())):
        return f"{file} runs another installation, or one that has gone; {fix}"
    switch = document.data.get("hooksConfig")
    if document.data.get("disableAllHooks") is True or (isinstance(switch, dict) and switch.get("enabled") is False):
        return f"{file} turns all hooks off; turn them on there, or run `herd-hooks disconnect {agent.name}`"
    return None


def _runs_another(commands: set[str]) -> bool:
    """One installation has several names: its link on PATH, its script, and its Python."""
    try:
        programs = [Path(shlex.split(each)[2]) for each in commands if each.startswith("test -x ")]
    except (ValueError, IndexError):
        return True
    own = Path(own_command()[0])
    return not all(each.exists() and (each.parent == own.parent or each.samefile(own)) for each in programs)


def _our_places(document: Document) -> Iterator[Place]:
    return (place for place, command in _calls_of_us(document) if _ONLY_CALLS_US.fullmatch(command.strip()))


def _events_that_call_us(document: Document) -> set[str]:
    return {place[1] for place, _ in _calls_of_us(document)}


def _calls_of_us(document: Document) -> Iterator[tuple[Place, str]]:
    for event, groups in document.data.get("hooks", {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for at, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and _CALLS_US.search(command := str(handler.get("command"))):
                    yield ("hooks", event, number, "hooks", at), command


def _without_ours(agent: HookedAgent, content: bytes) -> bytes:
    """Each entry goes with the group, event and `hooks` that held nothing else."""
    document = _parse(agent, content)
    if agent.table.status_line:
        document = status_line.without_ours(document, agent.table.status_line)
    while found := next(_our_places(document), None):
        depth = next((depth for depth in (4, 2, 1) if len(document.value_at(found[:depth])) > 1), 0)
        holder, key = document.value_at(found[:depth]), found[depth]
        if isinstance(key, int):
            document = splice.remove(document, found[:depth], [key])
        else:
            document = splice.rewrite(document, {found[:depth]: {name: holder[name] for name in holder if name != key}})
    return document.encode(document.text)


def _parse(agent: HookedAgent, content: bytes | None) -> Document:
    file, events = agent.file, agent.table.events.keys()
    document = parse_document(str(file), content if content and content.strip() else _EMPTY)
    hooks = document.data.get("hooks", {}) if isinstance(document.data, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks[event], list) for event in events & hooks.keys()):
        raise HerdError(f'{file} is not of the form {{"hooks": {{EVENT: [...]}}}}; mend it, and try again')
    if "{" not in document.text:
        raise HerdError(f"{file} holds only comments; add {{}} to it, and try again")
    return document


def _mentions_us(content: bytes | None) -> bool:
    return _CALLS_US.search((content or b"").replace(b"\0", b"").decode(errors="replace").replace('"', " ")) is not None


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _write(edit: Edit) -> None:
    if _read(edit.file) != edit.before:
        raise HerdError(f"{edit.file} has changed meanwhile; try again")
    if edit.after is None:
        edit.file.resolve().unlink()
    else:
        edit.file.parent.mkdir(parents=True, exist_ok=True)
        write_users_file(edit.file, edit.after, fix="make the change where that file comes from")


def _receipt(file: Path) -> Path:
    return data_dir() / f"connected-{_digest(bytes(file))[:8]}.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
