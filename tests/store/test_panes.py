"""The pane files, queues and dropped tasks of the last release, as it wrote them."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest

from herd_hooks.engine.work import Conversation, Task
from herd_hooks.store import panes, work
from herd_hooks.store.database import Store, read_store, write_store
from tests.support.simulation import AgentPane, Simulation

STORED = Path(__file__).parents[1] / "data/version-1/state"
DONE = "● It is done."


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "state")


def upgrade(folder):
    with contextlib.closing(Store(folder)) as store, store.reading() as db:
        return panes.read_states(db, "1-1"), work.open_work(db), store.warnings


def test_the_queues_go_on_and_the_files_are_gone(folder):
    simulation = Simulation()
    simulation.disk, found, warnings = upgrade(folder)
    simulation.conversations = {each.conversation.id: each.conversation for each in found}
    simulation.tasks = {task.id: task for each in found for task in each.tasks}
    waiting, typing = (simulation.panes.setdefault(pane, AgentPane(simulation, pane)) for pane in ("%0", "%1"))
    typing.draft, simulation.steady = "Being typed", 1006
    for agent in (waiting, typing):
        agent.replies.extend([DONE, DONE])
    simulation.restart()
    waiting.say(DONE, 60)
    assert (waiting.messages, typing.messages) == (["Add tests…", "Then lint"], ["Being typed", "After it"])
    assert {task.state for task in simulation.tasks.values()} == {"done"}
    assert (warnings, [path.name for path in folder.iterdir() if not path.name.startswith("store.db")]) == ([], [])


def test_renamed_fields_keep_their_values(folder):
    old = json.loads((folder / "panes-1-1/%0.json").read_bytes())["memory"]
    new = json.loads(upgrade(folder)[0]["%0"])["memory"]
    assert new["hook_calls"] == old["told"] != []
    assert not {"told", "told_until", "usage", "cooling_since", "queue"} & new.keys()


def test_a_dropped_task_shows_before_and_after_the_upgrade(folder):
    (old,) = (json.loads(path.read_bytes()) for path in folder.glob("dropped/*"))
    (before,) = work.read_dropped(folder)
    upgrade(folder)
    assert work.read_dropped(folder) == [before]
    assert old.items() <= before.items()


@pytest.mark.parametrize("content", ['{"version": 1, "memo', '{"version": 7}', '{"version": 1, "memory": []}', "[]"])
def test_an_unreadable_file_is_kept_and_costs_no_other(folder, content):
    (folder / "panes-1-1/%1.json").write_text(content)
    states, _, (warning,) = upgrade(folder)
    assert (list(states), (folder / "panes-1-1/%1.json.unreadable").read_text()) == (["%0"], content)
    assert "%1.json cannot be read" in warning


def test_a_pane_that_could_not_be_saved_stays_marked(folder):
    (folder / "panes-1-1/%0.outdated").touch()
    upgrade(folder)
    with read_store(folder) as db:
        assert panes.read_outdated(db) == {("1-1", "%0")}


def test_on_the_network_another_machines_panes_are_left_alone(folder, monkeypatch):
    monkeypatch.setattr(panes, "is_on_network", lambda _: True)
    assert upgrade(folder) == ({}, [], [])
    assert len(list(folder.glob("panes-1-1/*.json"))) == 2


def test_what_has_ended_loses_its_secrets_and_is_forgotten_unless_it_was_dropped(tmp_path):
    text = "use token=hunter2hunter2"
    with write_store(tmp_path) as db:
        for state in ("waiting", "done", "removed", "dropped"):
            work.save(db, Conversation(f"c-{state}", "claude", "/", "%0", "1/1", 1, ended_at=2), "1-1")
            work.save(db, Task(state, text, f"c-{state}", "%0", 0, 1, state, ended_at=2), "1-1")
        whole = [row["id"] for row in db.execute("SELECT id FROM tasks WHERE text = ?", [text])]
        work.forget_ended(db, before=3)
        kept = [row["id"] for table in ("tasks", "conversations") for row in db.execute(f"SELECT id FROM {table}")]
    assert sorted(whole) == ["dropped", "waiting"]
    assert sorted(kept) == ["c-dropped", "c-waiting", "dropped", "waiting"]
