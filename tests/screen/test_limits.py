"""Limit banners and their reset times."""

import textwrap
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from herd_hooks.screen.agent import read_saved
from herd_hooks.screen.limits import read_limit
from tests.screen.samples import PROFILES, ROOT, load

BANNERS = load(ROOT / "tests/data/banners.json")
BERLIN = ZoneInfo("Europe/Berlin")
FRIDAY_TEN = datetime(2026, 7, 10, 10, tzinfo=BERLIN)  # 08:00 UTC
each_banner = pytest.mark.parametrize("case", BANNERS, ids=[f"{n}-{case['agent']}" for n, case in enumerate(BANNERS)])


def check(case, profile, text):
    now = datetime.fromisoformat(case["now"]).astimezone(ZoneInfo(case["tz"]))
    limit = read_saved(profile, text, now).limit
    assert limit.kind == case["kind"], text
    if case["reset_at"]:
        assert abs(limit.reset_at - datetime.fromisoformat(case["reset_at"])) <= timedelta(seconds=1), text
    else:
        assert limit.reset_at is None, text


@each_banner
def test_banner(case):
    check(case, PROFILES.get(case["agent"], PROFILES["generic"]), case["text"])
    check(case, PROFILES["generic"], case["text"])


@each_banner
def test_banner_cut_at_the_edge_of_any_pane(case):
    line = " ".join(case["text"].replace("│", "").split())
    for width in range(30, 90):
        check(case, PROFILES["generic"], "\n".join(line[n : n + width] for n in range(0, len(line), width)))


TIMES = {
    "etc-zones-have-the-opposite-sign": ("resets 3pm (Etc/GMT+5)", "2026-07-10T20:00"),
    "gmt-offset": ("resets at 3:00 PM GMT-3.", "2026-07-10T18:00"),
    "half-hour-offset": ("resets at 3:00 PM GMT+5:30.", "2026-07-10T09:30"),
    "abbreviation": ("resets at 3:00 AM PDT.", "2026-07-10T10:00"),
    "own-abbreviation": ("resets at 11:00 CEST", "2026-07-10T09:00"),
    "legacy-zone": ("resets 9am (US/Pacific)", "2026-07-10T16:00"),
    "three-part-zone": ("resets 9am (America/Argentina/Buenos_Aires)", "2026-07-10T12:00"),
    "unknown-zone": ("resets 9am (Mars/Olympus)", None),
    "folder-for-a-zone": ("resets 9am (America/Indiana)", None),
    "remark-in-brackets": ("resets 11am (soon)", "2026-07-10T09:00"),
    "just-passed": ("resets 9:58am", "2026-07-10T07:58"),
    "long-passed": ("resets 2am", "2026-07-11T00:00"),
    "five-hour-window-long-passed": ("5-hour limit resets 2am", "2026-07-10T00:00"),
    "may-is-not-minutes": ("resets 20 May 2027 at 3pm", "2027-05-20T13:00"),
    "dec-is-not-days": ("resets 5 Dec, 3pm", "2026-12-05T14:00"),
    "noon": ("resets 12pm", "2026-07-10T10:00"),
    "midnight": ("resets at midnight", "2026-07-10T22:00"),
    "tomorrow": ("resets tomorrow at 11am", "2026-07-11T09:00"),
    "weekday": ("resets Wednesday 9am", "2026-07-15T07:00"),
    "same-weekday-next-week": ("resets Fri 1am", "2026-07-16T23:00"),
    "date-in-the-next-year": ("resets Jan 2, 9am", "2027-01-02T08:00"),
    "date-that-has-passed": ("resets Jul 9, 9am", "2026-07-09T07:00"),
    "date-alone": ("resets Jul 12", "2026-07-11T22:00"),
    "day-before-month": ("resets 03:16 on 2 Aug", "2026-08-02T01:16"),
    "iso": ("resets at 2026-07-11T04:05:06Z", "2026-07-11T04:05:06"),
    "iso-with-offset": ("resets at 2026-07-11T04:05:06-07:00", "2026-07-11T11:05:06"),
    "epoch-in-milliseconds": ('"resets_at": 1783700000000', "2026-07-10T16:13:20"),
    "bare-seconds": ('"resets_in_seconds":90', "2026-07-10T08:01:30"),
    "milliseconds": ("try again in 20ms", "2026-07-10T08:00:00.020"),
    "compact": ("try again in 1m30.5s", "2026-07-10T08:01:30.500"),
    "words": ("try again in 1 day, 2 hours and 3 minutes", "2026-07-11T10:03"),
    "an-hour": ("try again in about an hour", "2026-07-10T09:00"),
    "under-a-minute": ("try again in less than a minute", "2026-07-10T08:01"),
    "over-a-clock-change": ("try again in 120 days", "2026-11-07T08:00"),
    "period": ("resets every 5h", None),
    "months-are-not-minutes": ("resets in 2 months", None),
    "no-such-day": ("resets Feb 30, 9am", None),
    "no-such-hour": ("resets 25:61", None),
    "no-such-offset": ("resets 3pm GMT+99", None),
    "first-year": ("resets 0001-01-01 00:00", None),
    "past-the-last-year": ("try again in 999999999 weeks", None),
}


@pytest.mark.parametrize("name", TIMES)
def test_reset_time(name):
    words, expected = TIMES[name]
    limit = read_limit(PROFILES["generic"], f"Usage limit reached · {words}", FRIDAY_TEN)
    assert (limit.kind, limit.reset_at) == ("wait", expected and datetime.fromisoformat(expected).replace(tzinfo=UTC))


def test_a_time_just_before_midnight_is_yesterdays():
    limit = read_limit(PROFILES["claude"], "Limit reached · resets 11:55pm", FRIDAY_TEN.replace(hour=0, minute=3))
    assert limit.reset_at == datetime(2026, 7, 9, 23, 55, tzinfo=BERLIN)


CAUSES = {
    "context": ("Context limit reached · /compact or /clear to continue", ""),
    "number-in-prose": ("Fixed line 429 and ticket 402", ""),
    "free-tier": ("You exceeded your current quota, check your plan and billing details. Please retry in 9s", "usage"),
    "no-quota": ("Quota exceeded. Check your plan and billing details.", "billing"),
    "fallback": ("Claude Opus 4 limit reached, now using Sonnet 4", "warning"),
    "offer-in-a-menu": ("Limit reached\n❯ 1. Stop and wait\n  2. Wait here, then continue automatically", "usage"),
    "advice": ("Rate limit exceeded. Wait a moment before retrying.", "usage"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_cause(name):
    assert read_limit(PROFILES["generic"], CAUSES[name][0], FRIDAY_TEN).cause == CAUSES[name][1]


WORDS = "resets at in Feb 29 Mon pm am : ( ) / UTC GMT + - Z T Europe/ .. h ms days noon ٣ ſ İ ſep ſat mın \0"
PIECES = st.sampled_from([*WORDS.split(), " ", "\n"]) | st.integers(0, 99).map(str) | st.integers(0, 10**13).map(str)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(PIECES | st.text(max_size=2), max_size=12))
def test_no_text_raises(pieces):
    limit = read_limit(PROFILES["generic"], "limit reached, resets " + "".join(pieces), FRIDAY_TEN)
    assert limit.kind == "wait"
    assert limit.reset_at is None or limit.reset_at.tzinfo is UTC


ZONES = ("UTC", "Europe/Dublin", "America/Los_Angeles", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Kiritimati")
CLOCKS = ("{hour12}:{0:%M}{half}", "{hour12}:{0:%M} {0:%p}", "{0:%H:%M}", "{0:%H:%M:%S}")
DAYS = {"": 20, "{0:%a} ": 140, "{0:%b} {0.day}, ": 4000, "{0.day} {0:%B %Y} at ": 9000, "{0:%Y-%m-%d} ": 9000}


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.datetimes(datetime(2024, 1, 1), datetime(2030, 1, 1), timezones=st.sampled_from(ZONES).map(ZoneInfo)),
    st.sampled_from(ZONES),
    st.sampled_from(CLOCKS),
    st.sampled_from(list(DAYS)),
    st.floats(0.001, 1),
    st.integers(30, 100),
)
def test_a_written_time_is_read_back_across_zones_and_wraps(now, zone, clock, day, share, width):
    reset = (now.astimezone(UTC) + timedelta(hours=DAYS[day] * share)).replace(second=0, microsecond=0)
    local = reset.astimezone(ZoneInfo(zone))
    assume(local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset())  # else the words name two moments
    written = (day + clock).format(local, hour12=local.hour % 12 or 12, half="pm" if local.hour >= 12 else "am")
    line = f"You've hit your usage limit · resets {written} ({zone})"
    for rows in (textwrap.wrap(line, width), [line[at : at + width] for at in range(0, len(line), width)]):
        assert read_limit(PROFILES["generic"], "\n".join(rows), now).reset_at == reset
