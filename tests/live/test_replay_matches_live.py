"""Over every recording, `replay` in `auto` mode reports the keys that a live daemon types. It takes minutes.

    pytest -s tests/live/test_replay_matches_live.py

RECORDINGS may name another folder of AGENT/NAME.cast files. Run it on an idle machine: a busy daemon misses screens.
"""

import os
import time
from dataclasses import asdict, replace
from pathlib import Path

from herd_hooks.system.config.loading import load_config
from herd_hooks.tools.recording.asciicast import read_cast
from herd_hooks.tools.recording.guessing import agent_on_screens
from herd_hooks.tools.recording.replay import replay
from tests.support.casts import RECORDINGS
from tests.support.herd import Herd
from tests.support.playback import play_live, replayed_keys

CASTS = sorted(Path(os.environ.get("RECORDINGS", RECORDINGS)).resolve().glob("*/*.cast"))
AT_ONCE = 30


def test_every_recording():
    live, replayed, config, now = {}, {}, load_config().config, time.time()
    for start in range(0, len(CASTS), AT_ONCE):
        with Herd() as herd:
            live |= play_live(herd, CASTS[start : start + AT_ONCE])()
    for path in CASTS:
        cast = replace(read_cast(path), started=now)  # or the two would differ on whether a limit has reset
        agent = agent_on_screens(cast, config.profiles.values())
        replayed[path] = replayed_keys(asdict(replay(cast, config, mode="auto", agent=agent)))
        if (agent, replayed[path]) != (path.parent.name, live[path]):
            print(f"\n{path.parent.name}/{path.stem}: read as {agent}; live {live[path]}, replayed {replayed[path]}")
    same = sum(live[path] == replayed[path] for path in CASTS)
    print(f"\n{same} of {len(CASTS)} recordings get the same keys")
    print(f"moments with keys: {sum(map(len, live.values()))} live, {sum(map(len, replayed.values()))} replayed")
    assert same == len(CASTS)
