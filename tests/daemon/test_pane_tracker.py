"""A tmux that has slept since the last listing is left asleep."""

import asyncio
from itertools import count
from unittest.mock import AsyncMock, Mock

import pytest

from herd_hooks.daemon import pane_tracker

CASES = {
    "asleep": (lambda: iter([1, 2, 2]), 4, 1),
    "stirred": (count, 4, 2),
    "asleep for long": (lambda: iter([1, 2, 2, 3]), pane_tracker.LIST_ASLEEP_EVERY, 2),
    "a system that counts no turns": (lambda: iter([0] * 4), 4, 2),
    "a server that has ended": (lambda: iter([1, 2, None, None]), 4, 2),
}


@pytest.mark.parametrize(("turns", "later", "listings"), CASES.values(), ids=CASES)
def test_when_the_panes_are_listed(tmp_path, monkeypatch, turns, later, listings):
    monkeypatch.setattr(pane_tracker, "times_run", Mock(side_effect=turns()))
    monkeypatch.setattr(pane_tracker.clock, "steady", clock := Mock(return_value=0))
    engine, batches, capturer = Mock(pane_ids=list), Mock(**{"tmux.socket": tmp_path}), Mock(**{"timed.is_due": False})

    async def twice():
        tracker = pane_tracker.PaneTracker(engine, Mock(), batches, capturer, *(Mock() for _ in range(5)))
        tracker.reconcile, tracker._last_output = AsyncMock(), "listed"
        await tracker.reconcile_unless_asleep()
        clock.return_value = later
        await tracker.reconcile_unless_asleep()
        return tracker.reconcile.call_count

    assert asyncio.run(twice()) == listings
