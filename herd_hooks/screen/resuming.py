"""Sort an agent's arguments into those that a resume keeps and those that it must not repeat."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from herd_hooks.screen.conversation_profile import is_session
from herd_hooks.screen.profile import Profile


class Arguments(NamedTuple):
    flags: tuple[str, ...]  # with their values
    left_out: tuple[str, ...]  # unknown flags, whose next word may have been the first prompt
    resumed: str | None  # the conversation that they name
    has_prompt: bool  # or may have


def sort_arguments(profile: Profile, arguments: Sequence[str]) -> Arguments:
    shape, words = profile.conversation, deque(arguments)
    kept: list[str] = []
    left_out, operands, resumed, forks, has_prompt = [], [], None, False, False
    while words and (word := words.popleft()) != "--":
        if not word.startswith("-"):
            operands.append(word)
            continue
        name, values = _take_values(profile, word, words)
        forks |= name.startswith("--fork")
        if values is None:
            left_out.append(name)
        elif name in shape.resume_words:
            resumed = values[0] if values else word.removeprefix(name).removeprefix("=")
        elif name not in shape.flags.dropped:
            kept += [word, *values]
        elif values:
            has_prompt = True
    if len(operands) > 1 and operands[0] in shape.resume_words:
        resumed, operands = operands[1], operands[2:]
    has_prompt |= bool(operands or left_out or words)
    return Arguments(tuple(kept), tuple(left_out), resumed if is_session(resumed) and not forks else None, has_prompt)


def _take_values(profile: Profile, word: str, words: deque[str]) -> tuple[str, list[str] | None]:
    """A flag's name, and the words that belong to it. None if it is not known whether the next one does."""
    flags, name = profile.conversation.flags, word.partition("=")[0]
    one = (*flags.one, *profile.process.value_flags)
    if not word.startswith("--") and word[2:] and word[:2] in (*one, *flags.optional, *flags.many):
        return word[:2], []
    if name != word or name in flags.bare:
        return name, []
    values: list[str] = []
    if name in flags.many or name in flags.optional:
        while words and not words[0].startswith("-") and (name in flags.many or not values):
            values.append(words.popleft())
    elif name in one:
        values += [words.popleft()] if words else []
    elif words and not words[0].startswith("-"):
        words.popleft()
        return name, None
    return name, values


def resume_command(profile: Profile, program: Sequence[str], flags: Sequence[str], session: str) -> tuple[str, ...]:
    """The id comes first, so that no flag can take it for its value."""
    return (*program, *(word.replace("{id}", session) for word in profile.conversation.resume), *flags)
