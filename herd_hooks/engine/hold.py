"""Why a task waits, and what the person can do about it."""

from dataclasses import dataclass
from typing import Literal

HoldCommand = Literal["rearm", "resume", "restore", "why"]


@dataclass(frozen=True, slots=True)
class Hold:
    """As a string it is a sentence for a terminal. A view with buttons goes by its fields."""

    reason: str
    advice: str = ""  # the end of that sentence, with `{}` for the command or the question
    command: HoldCommand | None = None
    argument: str = ""
    question: str | None = None  # the id of the one whose answer ends it

    def __str__(self) -> str:
        command = f"`herd-hooks {self.command} {self.argument}".rstrip() + "`"
        return self.reason + self.advice.format(f"{self.question} in `herd-hooks inbox`" if self.question else command)
