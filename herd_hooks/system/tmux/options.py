"""The tmux options through which a person steers, `@herd-mode` and `@herd-paused`: for good, or for a while.

A change for a while is recorded in `@herd-timed`, so it lasts exactly as long as the options themselves. Whoever
comes by after its end takes it back, unless the option has been given another value since.
"""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from herd_hooks.system.tmux.client import Tmux, TmuxError, command, in_format, quote
from herd_hooks.system.tmux.scope import Scope

if TYPE_CHECKING:
    from herd_hooks.engine.status_types import TimedChange

MODE, PAUSED, TIMED = "@herd-mode", "@herd-paused", "@herd-timed"
READ_TIMED = ("show-options", "-gqv", TIMED)
_FLAGS: dict[Scope, str] = {"pane": "-pq", "window": "-wq", "session": "-q", "server": "-gq"}


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    scope: Scope
    target: str | None  # the id of the pane, window or session

    def read(self, tmux: Tmux) -> str | None:
        """Its own value; None if it inherits one, or its target has closed."""
        shown = tmux.run("show-options", "-v", *self._address, self.name)
        return shown.removesuffix("\n") if shown else None

    def command_to_set(self, value: str | None) -> str:
        return command("set-option", *self._address, *(("-u", self.name) if value is None else (self.name, value)))

    @property
    def _address(self) -> tuple[str, ...]:
        return (_FLAGS[self.scope], "-t", self.target) if self.target else (_FLAGS[self.scope],)


@dataclass(frozen=True, slots=True)
class Timed:
    option: Option
    value: str | None
    before: str | None
    until: float

    def as_json(self) -> "TimedChange":
        until = datetime.fromtimestamp(self.until).astimezone().isoformat(timespec="seconds")
        return {
            "option": self.option.name,
            "scope": self.option.scope,
            "target": self.option.target,
            "value": self.value,
            "before": self.before,
            "until": until,
        }


def is_on(paused: str | None) -> bool:
    return paused not in (None, "", "0")


def set_mode(tmux: Tmux, scope: Scope, pane: str | None, mode: str | None, until: float | None = None) -> Timed | None:
    """`pane` also stands for its window and session. With no `mode`, the wider one is inherited again."""
    option = next(each for each in _inherited_from(tmux, MODE, pane) if each.scope == scope)
    # The strictest of a session group's modes holds, so they change together.
    group = _grouped_with(tmux, option) if scope == "session" else []
    return _change(tmux, dict.fromkeys([option, *group], mode), until).get(option)


def _grouped_with(tmux: Tmux, option: Option) -> list[Option]:
    lines = tmux.run("list-sessions", "-F", "#{session_id} #{session_group}").splitlines()
    groups = {session: group for session, _, group in (line.partition(" ") for line in lines)}
    own = groups.get(option.target or "")
    return [Option(option.name, "session", session) for session, group in groups.items() if own and group == own]


def set_paused(tmux: Tmux, pane: str | None, paused: bool, until: float | None = None) -> Timed | None:
    """Resuming the server resumes every pane; resuming one pane exempts it from the server's pause."""
    server = Option(PAUSED, "server", None)
    values: dict[Option, str | None]
    if pane is not None:
        option = Option(PAUSED, "pane", pane)
        values = {option: "1" if paused else "0" if is_on(server.read(tmux)) else None}
    else:
        # For a while, only exemptions are lifted: a pane's own pause must outlast the server's.
        shown = "#{pane_id}" if until is None else "#{?#{==:#{@herd-paused},0},#{pane_id},}"
        panes = (Option(PAUSED, "pane", each) for each in tmux.run("list-panes", "-aF", shown).split())
        option, values = server, dict.fromkeys(panes) | {server: "1" if paused else None}
    return _change(tmux, values, until).get(option)


def timed_mode(tmux: Tmux, pane: str | None, timed: list[Timed]) -> Timed | None:
    """The one of `timed` that gives the pane, or without one the server, its mode."""
    for option in _inherited_from(tmux, MODE, pane) if timed else ():
        if found := next((each for each in timed if each.option == option), None):
            return found
        if option.read(tmux) is not None:
            break
    return None


def end_timed(tmux: Tmux) -> tuple[list[Timed], list[Timed]]:
    """Take back the changes whose time is over. Returns those, and the ones that go on."""
    ended: list[Timed] = []

    def plan(timed: dict[Option, Timed]) -> dict[Option, str | None]:
        now = time.time()
        ended[:] = [timed.pop(option) for option, each in list(timed.items()) if each.until <= now]
        return {each.option: each.before for each in ended}

    return ended, list(_update(tmux, plan).values())


def _change(tmux: Tmux, values: dict[Option, str | None], until: float | None) -> dict[Option, Timed]:
    def plan(timed: dict[Option, Timed]) -> dict[Option, str | None]:
        for option, value in values.items():
            replaced = timed.pop(option, None)
            if until is not None:  # what was set for a while must not come back for good
                timed[option] = Timed(option, value, replaced.before if replaced else option.read(tmux), until)
        return values

    return _update(tmux, plan)


def _update(tmux: Tmux, plan: Callable[[dict[Option, Timed]], dict[Option, str | None]]) -> dict[Option, Timed]:
    """`plan` edits the record and returns the options to set. Both change at once, and only if nobody was faster."""
    while True:
        stored = tmux.run(*READ_TIMED).strip()
        recorded = _decode(stored)
        timed = {each.option: each for each in recorded if each.option.read(tmux) == each.value}
        commands = [option.command_to_set(value) for option, value in plan(timed).items()]
        if not commands and len(timed) == len(recorded):
            return timed
        record = json.dumps({"version": 1, "changes": list(map(asdict, timed.values()))}) if timed else None
        commands += [Option(TIMED, "server", None).command_to_set(record), "display-message -p done"]
        escaped = in_format(stored)
        if tmux.script(f"if -F {quote(f'#{{==:#{{{TIMED}}},{escaped}}}')} {{", *commands, "}"):
            return timed
        if tmux.run(*READ_TIMED).strip() == stored:
            raise TmuxError(f"{TIMED} cannot be updated; remove it with `tmux set -gu {TIMED}`")


def _decode(stored: str) -> list[Timed]:
    try:
        changes = json.loads(stored)["changes"]
        return [Timed(Option(**each["option"]), each["value"], each["before"], each["until"]) for each in changes]
    except (ValueError, KeyError, TypeError):
        return []


def _inherited_from(tmux: Tmux, name: str, pane: str | None) -> list[Option]:
    """The narrowest first."""
    ids = tmux.run("display-message", "-pt", pane, "#{pane_id} #{window_id} #{session_id}").split() if pane else []
    return [
        *(Option(name, scope, each) for scope, each in zip(_FLAGS, ids, strict=False)),
        Option(name, "server", None),
    ]
