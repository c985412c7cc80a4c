"""The cheap ways that each capture takes give what the plain ways give."""

from dataclasses import FrozenInstanceError, replace
from datetime import datetime
from random import Random

import pytest
from dateutil.tz import tzstr

from herd_hooks.engine.facts import Checkout, Now, PaneFacts
from herd_hooks.engine.state.context import Context


def test_amended_facts_are_a_frozen_copy():
    facts, changes = PaneFacts(pid=7, path="/a", paused=True), {"path": "/b", "checkout": Checkout("/b")}
    amended = facts.amended(**changes)
    assert amended == replace(facts, **changes)
    assert facts == PaneFacts(pid=7, path="/a", paused=True)
    with pytest.raises(FrozenInstanceError):
        amended.paused = False


def test_amending_an_unknown_fact_fails():
    with pytest.raises(TypeError, match="no field folder"):
        PaneFacts().amended(path="/b", folder="/b")


@pytest.mark.parametrize("change", [1_772_953_200, 1_793_512_800], ids=["summer time begins", "summer time ends"])
def test_local_time_is_exact_while_the_clocks_change(change):
    zone = tzstr("EST5EDT,M3.2.0,M11.1.0")
    ctx, offsets = Context(None, zone, Random(1)), set()
    for after in (-1, -0.5, -1e-6, -3e-7, 0, 0.25, 0.75, 1, 3600, -0.5):
        ctx.now = Now(0, change + after)
        plain = datetime.fromtimestamp(change + after, zone)
        assert (ctx.local_time.isoformat(), ctx.local_time.fold) == (plain.isoformat(), plain.fold)
        offsets.add(plain.utcoffset())
    assert len(offsets) == 2
