"""Over every recording, `replay` in `auto` mode reports the keys that a live daemon types. It takes minutes.

pytest -s tests/live/test_replay_matches_live.py
"""

import json

from tests.support.herd import Herd
from tests.support.playback import RECORDINGS, play_live, replayed_keys

CASTS = sorted(RECORDINGS.glob("*/*.cast"))
AT_ONCE = 30


def test_every_recording():
    live, reports = {}, {}
    for start in range(0, len(CASTS), AT_ONCE):
        with Herd() as herd:
            live |= play_live(herd, CASTS[start : start + AT_ONCE])()
    with Herd() as herd:
        for cast in CASTS:
            reports[cast] = json.loads(herd.cli("replay", cast, "--mode", "auto", "--json").stdout)
    replayed = {cast: replayed_keys(report) for cast, report in reports.items()}
    misread = {str(cast): report["agent"] for cast, report in reports.items() if report["agent"] != cast.parent.name}
    different = {str(cast): (live[cast], replayed[cast]) for cast in CASTS if live[cast] != replayed[cast]}
    print(f"\n{len(CASTS)} recordings; the agent was guessed in {len(CASTS) - len(misread)}; not in {misread}")
    print(f"moments with keys: {sum(map(len, live.values()))} live, {sum(map(len, replayed.values()))} replayed")
    assert different == {}
