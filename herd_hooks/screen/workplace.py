"""What an agent's screen and its arguments say about the folder that it works in."""

from collections.abc import Sequence

from herd_hooks.screen.profile import Profile
from herd_hooks.screen.styles import strip_styles

_FOOT_ROWS = 6


def shown_folder(profile: Profile, screen: str) -> str:
    """The folder that the foot of the screen names, which may start with `~` or be cut. Empty if it names none."""
    if profile.folder.shows is None:
        return ""
    rows = strip_styles("\n".join(screen.rstrip().split("\n")[-2 * _FOOT_ROWS :])).rstrip().split("\n")
    found = profile.folder.shows.search("\n".join(row.rstrip() for row in rows[-_FOOT_ROWS:]))
    return found["folder"] if found else ""


def flag_values(arguments: Sequence[str], flags: Sequence[str], *, takes_many: bool = False) -> list[str]:
    """The values of some flags, given as `--cd x`, `--cd=x`, `-C x` or `-Cx`."""
    values, is_value = [], False
    for word in arguments:
        if word == "--":
            break
        if is_value and not word.startswith("-"):
            values.append(word)
            is_value = takes_many
            continue
        is_value = word in flags
        name, equals, value = word.partition("=")
        if equals and name in flags:
            values.append(value)
        elif word[:2] in flags and word[2:]:
            values.append(word[2:])
    return values


def is_resumed(profile: Profile, arguments: Sequence[str]) -> bool:
    """Whether the agent was started on an earlier conversation, which may belong to another folder."""
    return any(word.partition("=")[0] in profile.folder.resumes for word in arguments)
