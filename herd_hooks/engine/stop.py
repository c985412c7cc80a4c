"""A stop: something other than a prompt that waits for the person. It is a question of the kind `stopped`."""

from dataclasses import dataclass

STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class Remedy:
    """An option of a stop. One without messages is carried out by its cause's row in `remedies.py`, if it has one."""

    label: str  # up to 24 characters make a button on a phone
    messages: tuple[str, ...] = ()  # typed ahead of the queue, each once the agent is done with the one before


@dataclass(frozen=True, slots=True)
class Stop:
    cause: str  # one word, such as `login`
    text: str  # a sentence that says what has happened
    remedies: tuple[Remedy, ...] = ()
    key: str = ""  # tells the stops of one cause apart, as a task's id does
    details: str = ""  # lines to show under the text
    # For a stop in a pane:
    takes_text: bool = False
    ends_with_work: bool = False  # it closes when the agent works again, as after a word at the pane
    # For a stop without one:
    agent: str = ""
    folder: str = ""
    last_pane: str = ""  # it closes when that agent runs there again, in that folder
