"""Which agent a recording shows."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.model import Capture
from herd_hooks.screen.profile import Profile, identify
from herd_hooks.tools.recording.asciicast import OUTPUT, Cast
from herd_hooks.tools.recording.stage import open_stage

_MOST_SCREENS = 12


def agent_in_header(cast: Cast, profiles: Collection[Profile]) -> str | None:
    with suppress(ValueError):
        return cast.origin.agent or identify(profiles, shlex.split(cast.command))
    return None


def agent_on_screens(cast: Cast, profiles: Collection[Profile]) -> str | None:
    """The profile that can read most of them. Agents' layouts overlap, so being named on a screen counts too."""
    captures = list(_screens(cast))
    scores = {profile.name: _score(profile, captures) for profile in profiles if profile.has_interface}
    return max(filter(scores.get, scores), key=scores.__getitem__, default=None)


def _score(profile: Profile, captures: list[Capture]) -> float:
    readings = [read_agent(profile, capture, datetime.now(UTC)) for capture in captures]
    named = sum(profile.name in f"{capture.title} {capture.text}".lower() for capture in captures)
    # Any program may draw a menu, or prompt with `>`. So a menu needs a known wording, and a bare prompt the name.
    dialogs = sum(each.dialog is not None and each.dialog.kind not in ("unknown", "other") for each in readings)
    boxes = sum(each.input_box is not None for each in readings) if named or dialogs or not profile.questions else 0
    return dialogs + boxes + named / 4 if dialogs or boxes else 0


def _screens(cast: Cast) -> Iterator[Capture]:
    """Those that stood longest, and the last."""
    outputs = [(number, event.at) for number, event in enumerate(cast.events) if event.kind == OUTPUT]
    pauses = {number: then - at for (number, at), (_, then) in pairwise([*outputs, (0, float("inf"))])}
    chosen = set(sorted(pauses, key=pauses.__getitem__)[-_MOST_SCREENS:])
    with open_stage(cast.size) as stage:
        for number, event in enumerate(cast.events):
            stage.play(event)
            if number in chosen:
                yield stage.capture(styled=True).capture
