"""Tell a limit's banner from prose about a limit, in an agent whose messages have no known frame."""

import re
from collections.abc import Sequence
from datetime import datetime

from herd_hooks.screen.limits import Failure, read_failure
from herd_hooks.screen.profile import Profile

_MOST_WORDS_BEFORE = 4  # as in "Sorry, your team has hit its limit"
_SIGNS = re.compile(r"[^\w\"'`“>›❯→$#(+-]*")  # not those of a prompt, a quotation, a list or a diff
_ERROR_LABEL = re.compile(
    r"(?:[\w.]+ ){0,3}[\w.]*(?:error|exception|failed|failure|fatal|warning|错误)(?:\]| ?[:：]| [(\[{-]| \d{3}\b)"
    r"|(?:HTTP )?4\d\d\b(?! (?:errors|responses|replies|(?:error|response) is|is|are)\b)"
    r"|\w*[\"']?(?:error|type|code)[\"']: ",
    re.IGNORECASE,
)
_NARRATION = re.compile(
    r"\bI(?:['’](?:ll|m|ve|d))?\s|\b[Ll]et me\b|\b(?:tests?|checks?) (?:now |all )?pass|\b(?:is|are) now\b"
    r"|\bnow (?:handle|retr|return|wait|back|catch|raise|throw|show|log)|\bno longer\b"
    r"|^\W*(?:Done|Finished)\b|我已|已(?:修复|添加)",
    re.MULTILINE,
)
_NOT_A_SUBJECT = re.compile(
    r"[\"`“]|(?:^| )['‘]|\b(?:if|when|whenever|once|after|on|for|with|about|to|of|in|handles?|handling)\b"
    r"|^(?:add|fix|handl|updat|implement|retr|catch|caught|test|mock|log)\w*\b",
    re.IGNORECASE,
)
_NAMES_IT = re.compile(
    r"\w*[\"'`”]? (?:errors?|responses?|messages?|exceptions?|cases?|handl\w+|means|is|are|now|banners?|pages?) [a-z]"
)
_LEADS_IN = re.compile(r"\b(?:prints?|shows?|says?|returns?|logs?|reads?|see|like(?: this)?|example):$")


def read_banner(profile: Profile, lines: Sequence[str], now: datetime) -> Failure | None:
    """Read a limit from the last lines, if one of them begins as its banner and no reply follows.

    Other errors are left out: with no input box to go by, they could be any tool's output.
    """
    for first, line in enumerate(lines):
        if _is_quoted(lines, first):
            continue
        signs = _SIGNS.match(line)
        opening, text = line[signs.end() if signs else 0 :], "\n".join(lines[first:])
        if (_ERROR_LABEL.match(opening) or _opens_with_limit(profile, opening)) and not _NARRATION.search(text):
            failure = read_failure(profile, text, now)
            return failure if failure and failure.state == "rate-limited" else None
    return None


def _is_quoted(lines: Sequence[str], at: int) -> bool:
    """Whether a sentence leads up to the line, and the line is set further in."""
    above = next((each for each in reversed(lines[:at]) if each.strip()), "")
    is_deeper = len(lines[at]) - len(lines[at].lstrip()) > len(above) - len(above.lstrip())
    return is_deeper and _LEADS_IN.search(above.rstrip()) is not None


def _opens_with_limit(profile: Profile, line: str) -> bool:
    """Whether the line states a limit, and does not only name one."""
    wordings, line = profile.wordings, line.replace("’", "'")
    for wording in (wordings.usage, wordings.billing, wordings.automatic, wordings.stopped, wordings.lifted):
        if line[:1].isalnum() and (found := wording.search(line)):
            before = re.split(r"[.·:] ", line[: found.start()])[-1]
            is_subject = len(before.split()) <= _MOST_WORDS_BEFORE and not _NOT_A_SUBJECT.search(before)
            if is_subject and not _NAMES_IT.match(line, found.end()) and not _NARRATION.search(line):
                return True
    return False
