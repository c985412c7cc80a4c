"""Which agent a recording shows."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.model import Capture, Reading
from herd_hooks.screen.profile import Profile, identify
from herd_hooks.system.recording.asciicast import OUTPUT, Cast
from herd_hooks.system.recording.stage import open_stage

_MOST_SCREENS = 12


def agent_in_header(cast: Cast, profiles: Collection[Profile]) -> str | None:
    with suppress(ValueError):
        return cast.origin.agent or identify(profiles, shlex.split(cast.command))
    return None


def agent_on_screens(cast: Cast, profiles: Collection[Profile]) -> str | None:
    """The profile that can read most of them. Agents' layouts overlap, so being named on a screen counts too."""
    readable: Counter[str] = Counter()
    named: Counter[str] = Counter()
    now = datetime.now(UTC)
    for capture in _screens(cast):
        for profile in (profile for profile in profiles if profile.has_interface):
            readable[profile.name] += _evidence(read_agent(profile, capture, now))
            named[profile.name] += profile.name in f"{capture.title} {capture.text}".lower()
    return max(+readable, key=lambda name: (readable[name] + named[name] / 2, name), default=None)


def _evidence(reading: Reading) -> int:
    """Any program may draw a menu, so only one of a known wording counts."""
    if reading.dialog:
        return 2 * (reading.dialog.kind not in ("unknown", "other"))
    return 2 * (reading.input_box is not None)


def _screens(cast: Cast) -> Iterator[Capture]:
    """Those that stood longest, and the last."""
    outputs = [(number, event.at) for number, event in enumerate(cast.events) if event.kind == OUTPUT]
    pauses = {number: then - at for (number, at), (_, then) in pairwise([*outputs, (0, float("inf"))])}
    chosen = set(sorted(pauses, key=pauses.__getitem__)[-_MOST_SCREENS:])
    with open_stage(cast.size) as stage:
        for number, event in enumerate(cast.events):
            stage.play(event)
            if number in chosen:
                yield stage.look(styled=True).capture
