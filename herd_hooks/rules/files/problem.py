"""What is wrong with a file, as one line that an editor can jump to."""

from dataclasses import dataclass

from herd_hooks.errors import HerdError
from herd_hooks.rules.templates import without_controls


@dataclass(frozen=True)
class Problem:
    file: str
    line: int
    message: str
    is_warning: bool = False

    def __str__(self) -> str:
        return without_controls(f"{self.file}:{self.line}: {'warning: ' if self.is_warning else ''}{self.message}")


class UnreadableError(HerdError):
    """The file is not JSON, so nothing more can be said about it."""

    def __init__(self, file: str, line: int, message: str) -> None:
        self.problem = Problem(file, line, message)
        super().__init__(str(self.problem))

    def __reduce__(self) -> tuple[object, ...]:
        return HerdError, self.args  # so that it can leave a process pool, like any error of the API


def errors_in(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if not problem.is_warning]
