"""What a failure message means: a limit to wait out, an error to retry, or a matter for the person."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from herd_hooks.screen.model import Limit, ScreenState, StopCause
from herd_hooks.screen.profile import Profile, Wordings
from herd_hooks.screen.reset_time import Reset, read_reset
from herd_hooks.screen.styles import strip_styles

_MOST_CHARACTERS = 3000
_LONGEST_TIME = 120
_LONGEST_GIST = 120
# Resuming early costs one refused request; taking a time that has passed for tomorrow's costs a day.
_GRACE = timedelta(hours=3)
_SHORT_WINDOW_GRACE = timedelta(hours=12)
_FRAME = " \xa0│┃║"
_MENU = re.compile(r"\n[ │]*+(?:[^\w\s] 1\. |1\. .*\n(?:.*\n)?\W{0,9}2\. )")
_SECONDS = re.compile(r"""[\s:="'\\]*+(\d{1,8})(?!\d)""")
_REASONS = {
    "usage": "a usage limit was reached",
    "billing": "the account needs payment",
    "stopped": "the agent has stopped continuing by itself",
    "cancelled": "its automatic continuation was cancelled",
    "automatic": "the agent will continue by itself when the limit resets",
}


Known = Literal["stop", "error"] | None  # what is known of a message apart from its words


class Failure(NamedTuple):
    state: ScreenState
    reason: str
    limit: Limit = Limit()
    is_unplaced: bool = False
    cause: StopCause = ""


def read_limit(profile: Profile, message: str, now: datetime) -> Limit:
    return _limit(profile.wordings, _unwrapped(message), now)


def read_reset_time(profile: Profile, message: str, now: datetime) -> datetime | None:
    return _reset_time(profile.wordings, _unwrapped(message), now)


def read_failure(
    profile: Profile, message: str, now: datetime, known: Known = None, *, is_final: bool = False
) -> Failure | None:
    """The state in which this message leaves an agent, if it reports a failure.

    With `is_final`, the agent shows that its turn is over, so words about a retry are some service's advice.
    """
    wordings, texts = profile.wordings, _unwrapped(message)
    is_final = is_final and not _says(wordings.countdown, texts)
    limit = _limit(wordings, texts, now, is_final=is_final)
    if limit.cause == "retrying":
        return Failure("working", "the agent is retrying by itself", limit)
    if limit.cause in _REASONS:
        return limited(limit)
    if _says(wordings.attention, texts) or _says(wordings.oversize, texts):
        reason = f"trying again cannot mend this failure: {_gist(texts)}"
        return Failure("needs-input", reason, cause=_cause(wordings, texts))
    if _says(wordings.error, texts):
        return Failure("error", "the agent gave up after an error")
    if _says(wordings.interrupted, texts) or limit.cause == "warning":
        return None
    if known == "error" or _says(wordings.unplaced, texts) or _says(wordings.retrying, texts):
        return Failure("error", f"the agent gave up after an error of no known kind: {_gist(texts)}", is_unplaced=True)
    return Failure("needs-input", f"the agent has stopped: {_gist(texts)}") if known else None


def _cause(wordings: Wordings, texts: list[str]) -> StopCause:
    return "login" if _says(wordings.login, texts) else "context" if _says(wordings.context, texts) else ""


def _gist(texts: list[str]) -> str:
    return texts[0] if len(texts[0]) <= _LONGEST_GIST else f"{texts[0][:_LONGEST_GIST]}…"


def limited(limit: Limit) -> Failure:
    return Failure("rate-limited", _REASONS[limit.cause], limit)


def _unwrapped(message: str) -> list[str]:
    """The message on one line, in each way that it may have been wrapped: at spaces, at the edge, or anywhere."""
    # A menu's offers are not what happened.
    message = _MENU.split(strip_styles(message)[-4 * _MOST_CHARACTERS :], maxsplit=1)[0]
    rows = [row.rstrip(_FRAME) for row in message.strip("\n").split("\n")]
    edge = max(map(len, rows))
    stripped = [row.lstrip(_FRAME) for row in rows]
    joints = ["" if len(row) == edge else " " for row in rows]
    # A row's leading space is either an indent or the space at which the terminal wrapped.
    at_edge = ["".join(row + joint for row, joint in zip(each, joints, strict=True)) for each in (stripped, rows)]
    texts = (" ".join(text.replace("’", "'").split()) for text in (" ".join(stripped), *at_edge, "".join(stripped)))
    return list(dict.fromkeys(text[-_MOST_CHARACTERS:] for text in texts))


def _says(wording: re.Pattern[str], texts: list[str]) -> bool:
    return any(map(wording.search, texts))


def _limit(wordings: Wordings, texts: list[str], now: datetime, *, is_final: bool = False) -> Limit:
    if _says(wordings.billing, texts):
        return Limit("human", "billing")
    if _says(wordings.stopped, texts):
        return Limit("human", "stopped")
    if _says(wordings.cancelled, texts):
        return Limit("human", "cancelled")
    if _says(wordings.oversize, texts):
        return Limit()
    if _says(wordings.lifted, texts):
        return Limit("wait", "usage", reset_at=now.astimezone(UTC))
    if _says(wordings.automatic, texts):
        return Limit("none", "automatic", resumes_at=_reset_time(wordings, texts, now))
    if _says(wordings.retrying, texts) and not is_final:
        return Limit("none", "retrying")
    if _says(wordings.warning, texts) and not (is_final and _follows_an_error(wordings, texts)):
        return Limit("none", "warning")
    if _says(wordings.usage, texts):
        return Limit("wait", "usage", reset_at=_reset_time(wordings, texts, now))
    return Limit()


def _follows_an_error(wordings: Wordings, texts: list[str]) -> bool:
    """Whether the warning is only a note on an error, such as that another model will serve the next turn."""
    before = [text[: found.start()] for text in texts if (found := wordings.warning.search(text))]
    return _says(wordings.unplaced, before) or _says(wordings.error, before)


def _reset_time(wordings: Wordings, texts: list[str], now: datetime) -> datetime | None:
    grace = _SHORT_WINDOW_GRACE if _says(wordings.short_window, texts) else _GRACE
    resets = [reset for text in texts if (reset := _last_reset(wordings, text, now, grace))]
    return max(resets, key=lambda reset: (reset.absolute, reset.length)).at if resets else None


def _last_reset(wordings: Wordings, text: str, now: datetime, grace: timedelta) -> Reset | None:
    resets = [
        Reset(now.astimezone(UTC) + timedelta(seconds=int(seconds[1])), False, len(seconds[1]))
        for cue in wordings.reset_seconds.finditer(text)
        if (seconds := _SECONDS.match(text, cue.end()))
    ]
    for cue in wordings.reset.finditer(text):
        if reset := read_reset(text[cue.end() : cue.end() + _LONGEST_TIME], now, grace=grace):
            resets.append(reset)
    return max(reversed(resets), key=lambda reset: reset.absolute, default=None)
