"""The shipped profiles and the recorded screens."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.model import Capture
from herd_hooks.screen.profile import build_profile

ROOT = Path(__file__).parents[2]
RECORDINGS = ROOT / "tests/data/recordings"
NOW = datetime(2026, 12, 25, 9, 5, tzinfo=UTC)


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


GENERIC = load(ROOT / "rules/agents/generic.json")
SHIPPED = {path.stem: load(path) for path in (ROOT / "rules/agents").glob("*.json")}
# As the daemon builds them. A user's regexes have a time limit, which a busy machine can use up.
PROFILES = {name: build_profile(name, data, GENERIC, is_builtin=True) for name, data in SHIPPED.items()}
LABELS = {label["screen"].removesuffix(".txt"): label for label in load(RECORDINGS / "labels.json")}


def screen(name, suffix=".ansi"):
    return (RECORDINGS / (name + suffix)).read_text(encoding="utf-8")


def output(cast, marker=None):
    """A recording's reads, up to a marker."""
    events = [json.loads(line)[1:] for line in (RECORDINGS / cast).read_text(encoding="utf-8").split("\n")[1:] if line]
    return [text for kind, text in events[: events.index(["m", marker]) if marker else None] if kind == "o"]


def recorded(name, text=None, **changes):
    """Read a labelled moment as the daemon would see it."""
    label = LABELS[name]
    stream = "".join(output(label["cast"], label["marker"])) if (RECORDINGS / label["cast"]).exists() else ""
    fields = {
        "width": label["cols"],
        "height": label["rows"],
        "cursor": tuple(label["cursor"]),
        "cursor_visible": label["cursor_visible"],
        "title": label["title"],
        "announced": ["", *re.findall(r"\x1b\]7501;([^\x1b\x07]*)", stream)][-1],
    }
    return read_agent(PROFILES[label["agent"]], Capture(text or screen(name), **fields | changes), NOW)


def read(agent, text, **fields):
    return read_agent(PROFILES[agent], Capture(text, **fields), NOW)
