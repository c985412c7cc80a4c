import time
from datetime import datetime

import click
import pytest

from herd_hooks.cli.times import read_span

NOW = datetime(2026, 3, 30, 7, 15)  # a Monday; Berlin's clocks went forward the day before

TIMES = {
    "22:00": "03-29 22:00",
    "7:00": "03-30 07:00",
    "07:15:30": "03-29 07:15:30",
    "10pm": "03-29 22:00",
    "12 AM": "03-30 00:00",
    "yesterday": "03-29 00:00",
    " Yesterday  1:30am": "03-29 01:30",
    "today": "03-30 00:00",
    "fri 18:00": "03-27 18:00",
    "monday": "03-30 00:00",
    "monday 9am": "03-23 09:00",
    "now": "03-30 07:15",
    "2h ago": "03-30 05:15",
    "900": "03-30 07:00",
    "2026-03-01 14:30": "03-01 14:30",
}


@pytest.fixture(autouse=True)
def berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def epoch(text):
    return datetime.fromisoformat(f"2026-{text}").timestamp()


@pytest.mark.parametrize("text", TIMES)
def test_since(text):
    assert read_span(text, None, NOW) == (epoch(TIMES[text]), None)


def test_an_end_that_is_still_to_come():
    assert read_span("22:00", "8:00", NOW) == (epoch("03-29 22:00"), epoch("03-30 08:00"))


@pytest.mark.parametrize("text", ["", "25:00", "13pm", "7:5", "tomorrow", "yesterday 7", "-5m", "9" * 5000])
def test_what_is_no_time_gets_examples(text):
    with pytest.raises(click.BadParameter, match="such as 22:00"):
        read_span(text, None, NOW)
