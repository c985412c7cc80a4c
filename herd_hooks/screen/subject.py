"""The command, file or folder in a dialog, in every way that its line breaks can be read."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from herd_hooks.screen.page import columns, may_wrap

_MOST_READINGS = 256
_BREAKS_AFTER = ("-", "/")  # some agents wrap inside a word after these


class Subject(NamedTuple):
    text: str = ""  # the likeliest reading
    readings: tuple[str, ...] = ()
    whole: bool = False


def read_subject(lines: Sequence[str], room: int, *, whole: bool) -> Subject:
    """`room` is at most the width at which the agent wraps: too low a value only adds readings."""
    filled = [n for n, line in enumerate(lines) if line]
    if not filled:
        return Subject()
    lines = lines[filled[0] : filled[-1] + 1]
    whole = whole and not any(line.endswith("…") for line in lines)
    joints = [_joints(line, following, room) for line, following in pairwise(lines)]
    count = 1
    for choices in joints:
        count = min(count * len(choices), _MOST_READINGS + 1)
    if count > _MOST_READINGS:  # too many to judge, so the subject does not count as seen
        ways = [[choices[0] for choices in joints], ["\n"] * len(joints)]
        whole = False
    else:
        ways = [list(way) for way in product(*joints)]
    readings = ("".join(line + joint for line, joint in zip(lines, [*way, ""], strict=True)).strip(" ") for way in ways)
    unique = tuple(dict.fromkeys(readings))
    return Subject(unique[0], unique, whole)


def _joints(line: str, following: str, room: int) -> tuple[str, ...]:
    """What may stand at a line break, the likeliest first."""
    if not may_wrap(line, following, room):
        return ("\n",)
    at_edge = columns(line) >= room
    if following.startswith(" ") or (at_edge and " " not in line.strip()):
        return ("", " ", "\n")
    return (" ", "", "\n") if at_edge or line.endswith(_BREAKS_AFTER) else (" ", "\n")
