"""What the system tells the engine about the time and about a pane."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from herd_hooks.engine.launch import AgentIdentity
from herd_hooks.guard.verdict import SecretFile
from herd_hooks.rules.agent_rules.model import AgentRules

_NO_RULES = AgentRules()


class Now(NamedTuple):
    steady: float  # never set back, and runs on through a laptop's sleep
    wall: float  # for times that a person or an agent names


@dataclass(frozen=True, slots=True)
class Program:
    """The process that would read a keystroke.

    A `shell` is interactive and idle; a `relay` (ssh, docker, a REPL) may hide anything; a `viewer` is herd-hooks.
    """

    identity: str = ""  # the foreground command, a slash, and the process within it
    name: str = ""
    kind: Literal["program", "shell", "relay", "viewer"] = "program"
    agent: str | None = None
    has_shell_behind: bool = False  # what it leaves unread would be run as a command


def process_of(identity: str) -> str:
    """The part of a program's identity that outlasts an `exec`."""
    return identity.rpartition("/")[2]


class Occupant(NamedTuple):
    """An agent in a pane, with what can tie a hook's report to it."""

    pane: str
    program: str  # its identity
    title: str

    @property
    def process(self) -> int:
        return int(process_of(self.program) or 0)


@dataclass(frozen=True, slots=True)
class Checkout:
    """The git working tree that holds a folder. Its names are empty outside one."""

    root: str = ""
    main: str = ""  # the root of the checkout that this is a worktree of; else its own
    branch: str = ""  # or the start of a detached commit
    secret_files: tuple[SecretFile, ...] = ()  # in the tree, or else in the folder; see `with_secret_files`
    may_have_git_hooks: bool = True  # false only once the disk has shown that it has none


@dataclass(frozen=True)  # without slots, for `amended`
class PaneFacts:
    pid: int = 0
    tty: str = ""
    session: str = ""
    window: str = ""
    index: str = ""  # window.pane
    command: str = ""
    path: str = ""  # the folder that its program works in; a byte that is not UTF-8 is spelt as \xe9
    raw_path: bytes | None = None  # given only then
    is_path_certain: bool = True  # not for an agent that may work elsewhere, and has not shown where
    checkout: Checkout = Checkout()
    agent_rules: AgentRules = _NO_RULES
    identity: AgentIdentity | None = None
    mode_option: str = ""
    session_modes: tuple[tuple[str, str], ...] = ()  # if its window is in several sessions: their ids and options
    agent_option: str = ""
    last_send: str = ""  # the token of the last send that tmux carried out
    paused: bool = False
    dead: bool = False
    in_mode: bool = False
    synchronized: bool = False
    input_off: bool = False
    alternate: bool = False
    history: int = 0
    program: Program = Program()
    hides_input: bool = False  # the terminal reads lines with echo off
    echoes: bool = True
    has_unread_input: bool = False
    person_idle: float | None = None  # seconds since a client that shows this pane was used
    has_clients: bool = False
    can_use_menus: bool = True  # not if every client is read-only or in control mode

    def amended(self, **changes: object) -> "PaneFacts":
        """Copy with some fields changed. Each capture does so five times, for which `replace` is too slow."""
        copy = object.__new__(PaneFacts)
        vars(copy).update(vars(self), **changes)
        if len(vars(copy)) != len(vars(self)):
            raise TypeError(f"PaneFacts has no field {min(changes.keys() - vars(self).keys())}")
        return copy
