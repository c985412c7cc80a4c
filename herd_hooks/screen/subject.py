"""The command, file or folder in a dialog, in every way that its line breaks can be read."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product
from pathlib import PurePosixPath
from typing import NamedTuple

from herd_hooks.screen.page import columns, may_wrap

_MOST_READINGS = 256
_BREAKS_AFTER = ("-", "/", ".")  # some agents wrap inside a word after these
_NO_PROGRAM = re.compile(r"-|\|\|?$|&&$|\d?>&\d$|[\w.-]+,[\w.,-]+$|\d+$")
_SCRIPT = re.compile(r"\.(?:ba|z)?sh$")


class Subject(NamedTuple):
    text: str = ""  # the likeliest reading
    readings: tuple[str, ...] = ()
    whole: bool = False
    proves_top: bool = False
    folder: str = ""


class Witness(NamedTuple):
    """What the agent shows elsewhere about a command."""

    one_line: Sequence[str] = ()  # copies of its start, each known to hold no newline
    one_command: str = ""  # the start of the only command in it that needs approval


_NO_WITNESS = Witness()


def read_subject(lines: Sequence[str], room: int, *, whole: bool, witness: Witness = _NO_WITNESS) -> Subject:
    """`room` is at most the width at which the agent wraps: too low a value only adds readings."""
    filled = [n for n, line in enumerate(lines) if line]
    if not filled:
        return Subject()
    lines = lines[filled[0] : filled[-1] + 1]
    whole = whole and not any(line.endswith("…") for line in lines)
    joints = [_joints(line, following, room) for line, following in pairwise(lines)]
    for n in _proven_wraps(lines, witness):
        joints[n] = tuple(joint for joint in joints[n] if joint != "\n") or joints[n]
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


def _proven_wraps(lines: Sequence[str], witness: Witness) -> Iterator[int]:
    """The breaks that cannot be newlines."""
    squeezed = [_squeezed(line) for line in lines]
    whole, program = "".join(squeezed), "".join(lines[0].split()[:1]).rpartition("/")[2]
    reach = max((len(copy) for copy in map(_squeezed, witness.one_line) if whole.startswith(copy)), default=0)
    is_one_command = bool(witness.one_command) and whole.startswith(_squeezed(witness.one_command))
    for n, offset in enumerate(accumulate(map(len, squeezed[:-1]))):
        # An agent names a program once, however often the command runs it.
        is_named_alone = is_one_command and not _names(program, lines[n + 1 :])
        # Claude leaves the other programs out if one command is long, so the row must not look like a command either.
        if offset < reach or (is_named_alone and _goes_on_with_arguments(lines[: n + 1], lines[n + 1])):
            yield n


def _goes_on_with_arguments(before: Sequence[str], row: str) -> bool:
    """Whether a row begins with what names no program, or with a path like an earlier argument."""
    word, arguments = "".join(row.split()[:1]), " ".join(before).split()[1:]
    if _NO_PROGRAM.match(word):
        return True
    return not _SCRIPT.search(word) and _kind_of_path(word) in set(map(_kind_of_path, arguments)) - {""}


def _kind_of_path(word: str) -> str:
    """Its ending, or for a folder its first part."""
    path = PurePosixPath(word.partition("::")[0])
    return "".join(path.suffixes[-1:]) or (path.parts[0] if len(path.parts) > 1 and not path.is_absolute() else "")


def _names(program: str, lines: Sequence[str]) -> bool:
    """Whether these rows hold the program as a word, whether or not they were wrapped inside one."""
    word = re.compile(rf"(?<![\w.-]){re.escape(program)}(?![\w-])")
    return any(word.search(joint.join(lines)) for joint in (" ", ""))


def agrees(lines: Sequence[str], copy: str) -> bool:
    """Whether a copy holds just the same characters, and then at most a remark in brackets."""
    return re.fullmatch(rf"{re.escape(_squeezed(''.join(lines)))}(?:[(\[].*[)\]])?", _squeezed(copy)) is not None


def _squeezed(text: str) -> str:
    return text.replace(" ", "").replace("\n", "")


def _joints(line: str, following: str, room: int) -> tuple[str, ...]:
    """What may stand at a line break, the likeliest first."""
    if not may_wrap(line, following, room):
        return ("\n",)
    at_edge = columns(line) >= room
    if following.startswith(" ") or (at_edge and " " not in line.strip()):
        return ("", " ", "\n")
    return (" ", "", "\n") if at_edge or line.endswith(_BREAKS_AFTER) else (" ", "\n")
