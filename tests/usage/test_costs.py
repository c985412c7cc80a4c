"""What the report and `status` say of costs."""

import pytest

from herd_hooks.cli.report_text import render_costs
from herd_hooks.engine.work import Task
from herd_hooks.log.entries import iso
from herd_hooks.report.costs import Costs, totals_of
from herd_hooks.store import usage as stored
from herd_hooks.store.database import read_store, write_store
from herd_hooks.text.usage import brief, total_of
from tests.support.usage import append, claude_row, count

NOON = 1_790_000_000


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "projects/shop/s1.jsonl"
    append(path, *(claude_row(n, 10**n, at=NOON + 100 * n) for n in range(4)))
    count(tmp_path / "state", "claude", tmp_path, "s1")
    return path


def task(began, ended):
    return Task("m1", "Mend it", "c1", "%1", 0, NOON, began_at=NOON + began, ended_at=ended and NOON + ended)


def pane(began, **more):
    about = {"pane": "%1", "server": "1-1", "agent": "claude", "folder": "/srv/shop", "turns": [{}], "seconds": {}}
    return about | {"timeline": [{"start": iso(NOON + began)}], **more}


def test_a_task_has_the_requests_of_its_own_time(transcript, tmp_path):
    with read_store(tmp_path / "state") as db:
        costs = Costs(db, {})
        assert [costs.of_task(task(*span))["output"] for span in ((50, 250), (250, None))] == [110, 1000]
        assert costs.of_task(task(310, 320)) is None


def test_two_agents_in_one_pane_share_its_time(transcript, tmp_path):
    panes = [pane(50), pane(150), pane(0, server="2-2")]
    with read_store(tmp_path / "state") as db:
        Costs(db, {}, until=NOON + 250).add_to_panes(panes)
    assert [each["usage"] and each["usage"]["output"] for each in panes] == [10, 100, None]


def test_a_task_during_which_the_format_changed_has_no_cost(transcript, tmp_path):
    append(transcript, *(claude_row(n).replace('"usage"', '"spent"') for n in range(10, 20)))
    count(tmp_path / "state", "claude", tmp_path, "s1")
    with read_store(tmp_path / "state") as db:
        earlier, later = (Costs(db, {}).of_task(task(*span))["cost"] for span in ((50, 150), (250, 900)))
    assert (earlier, later) == (0.00315, None)


def test_a_session_that_was_forgotten_is_counted_afresh(transcript, tmp_path):
    with write_store(tmp_path / "state") as db:
        stored.forget_usage(db, NOON)
        assert len(stored.read_stays(db)) == 1
        stored.forget_usage(db, 1e12)
        assert db.execute("SELECT count(*) FROM usage_requests").fetchone()[0] == 0
    assert count(tmp_path / "state", "claude", tmp_path, "s1").bill.output == 1111


def test_a_total_says_what_it_leaves_out():
    used = {"input": 1000, "output": 500, "cache_read": 0, "cache_write": 0, "cost": 1.5}
    panes = [pane(0, usage=used), pane(0, usage=used | {"cost": None}), pane(0, host="build"), pane(0, turns=[])]
    assert [line.plain for line in render_costs({"panes": panes, **totals_of(panes)}, 100)][1:] == [
        "Used in all: $1.50, 3k tokens, without 2 agents of unknown cost",
        "  shop: $1.50, 3k tokens, without 1 agent of unknown cost",
        "  build/shop: cost unknown",
        "Costs are at list prices, which a subscriber does not pay.",
    ]


def test_nothing_unknown_or_small_looks_free():
    used = {"input": 999_600, "output": 0, "cache_read": 0, "cache_write": 0, "cost": None}
    assert total_of([used, None])["cost"] is None
    assert (brief(used), brief(used | {"cost": 0.001})) == ("1M tokens", "<$0.01")
