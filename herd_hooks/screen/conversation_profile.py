"""The `conversation` section of a profile: where an agent's own id is found, and how it is resumed."""

import re
from typing import Annotated

from herd_hooks.screen.regexes import Shape, with_groups
from herd_hooks.screen.section import Section

_SESSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{7,127}")


class ProcessFile(Section):
    """A JSON file in which the agent names its process and its conversation."""

    path: str  # the path of the file
    id_key: str  # the key of the conversation's id
    pid_key: str = "pid"  # the key of the process's id
    start_key: str = ""  # the key whose value ends in the process's start time, in Linux's clock ticks


class Flags(Section):
    """How many words follow each flag. That tells a flag's value from the first prompt."""

    bare: tuple[str, ...] = ()  # flags without a value
    one: tuple[str, ...] = ()  # flags with one value, besides those in `process.value_flags`
    optional: tuple[str, ...] = ()  # flags that may have a value
    many: tuple[str, ...] = ()  # flags with any number of values
    dropped: tuple[str, ...] = ()  # flags that give a first prompt or choose a conversation, which a resume leaves out
    secret: tuple[str, ...] = ()  # flags whose values are secret, although their names do not say so


class ConversationProfile(Section):
    """Paths are globs. They may hold `~`, `${VARIABLE:-default}`, `{id}`, `{short_id}` and `{pid}`."""

    process_file: ProcessFile | None = None  # a file that ties the process to its conversation
    # finds the id in the paths that its processes hold open
    open_file: Annotated[Shape, with_groups("id")] | None = None
    helper: Shape | None = None  # searched in the command line of a child that holds that file for it
    # finds the start of the id in the pane's title; `id_file` completes it
    title: Annotated[Shape, with_groups("id")] | None = None
    id_file: str = ""  # a file whose name holds the whole id
    by_hook: bool = False  # its hooks name the conversation
    transcript: str = ""  # the file that records the conversation
    child: Shape | None = None  # found in the first line of a transcript that belongs to a sub-agent
    variables: tuple[str, ...] = ()  # the variables that choose its config, besides those in any path of the profile
    program: str = ""  # the command on PATH that starts it, where its process's own would not
    resume: tuple[str, ...] = ()  # the arguments that resume the conversation `{id}`
    resume_words: tuple[str, ...] = ()  # flags and subcommands that an id follows
    flags: Flags = Flags()  # its flags, so that a resume can keep them
    advice: str = ""  # what `doctor` says of an agent whose conversation is unknown


def is_session(word: object) -> bool:
    """Whether a word can be an id. It becomes an argument and part of a path, so it is neither a flag nor a glob."""
    return isinstance(word, str) and _SESSION.fullmatch(word) is not None
