import asyncio
import contextlib
import resource
import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from herd_hooks.daemon.committer import Committer
from herd_hooks.store import connections, schema
from herd_hooks.store.database import NewerStoreError, Store, StoreError, read_store, store_path, write_store
from herd_hooks.store.part import OldFiles, Part, matching
from herd_hooks.system.machine import mounts


def add(text):
    return lambda db: db.execute("INSERT INTO notes VALUES (?)", [text])


def import_note(db, path):
    add("half")(db)
    db.execute("UPDATE notes SET text = ? WHERE text = 'half'", [path.read_bytes().decode()])


NOTES = Part({1: ("CREATE TABLE notes (text)",)}, (OldFiles(matching("old/*.txt"), import_note),))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    parts = schema._parts()
    monkeypatch.setattr(schema, "_parts", lambda: [*parts, NOTES])
    return tmp_path / "state 100%?"


def notes(folder):
    with read_store(folder) as db:
        return [row["text"] for row in db.execute("SELECT text FROM notes")]


def write_old(folder, **files):
    (folder / "old").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"old/{name}.txt").write_bytes(content)


@contextlib.contextmanager
def full_disk():
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def with_committer(folder, scenario):
    """Run the scenario, and return the warnings."""

    async def run():
        with contextlib.closing(Committer(Store(folder))) as committer:
            committer.on_warning = warnings.append
            if pending := scenario(committer):
                await pending

    warnings = []
    asyncio.run(run())
    return warnings


def test_reading_creates_nothing(folder):
    assert notes(folder) == []
    assert not folder.exists()


def test_files_are_private(folder):
    with write_store(folder) as db:
        add("a")(db)
        assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    assert (notes(folder), folder.stat().st_mode & 0o777) == (["a"], 0o700)


def test_old_files_show_before_the_import_and_go_after_it(folder):
    write_old(folder, a=b"one", b=b"\xff", c=b"two")
    assert notes(folder) == ["one", "two"]
    (warning,) = with_committer(folder, lambda committer: committer.put("k", add("new")))
    assert notes(folder) == ["one", "two", "new"]
    assert "b.txt cannot be read" in warning
    assert [path.name for path in (folder / "old").iterdir()] == ["b.txt.unreadable"]


def test_a_crash_before_old_files_are_deleted_imports_nothing_twice(folder, monkeypatch):
    write_old(folder, a=b"one")
    with monkeypatch.context() as patch:
        patch.setattr(schema, "remove_old_files", lambda *_: [])
        with_committer(folder, lambda committer: committer.put("k", add("two")))
    with_committer(folder, lambda committer: committer.put("k", add("three")))
    assert notes(folder) == ["one", "two", "three"]
    assert not (folder / "old").exists()


def test_a_later_version_migrates_and_an_earlier_one_then_refuses_it_untouched(folder, monkeypatch):
    with write_store(folder) as db:
        add("a")(db)
    with monkeypatch.context() as patch:
        patch.setattr(schema, "VERSION", 2)
        patch.setattr(schema, "_parts", lambda: [Part({2: ("UPDATE notes SET text = text || '2'",)})])
        assert notes(folder) == ["a2"]
        with write_store(folder):
            pass
        assert notes(folder) == ["a2"]
    before = store_path(folder).read_bytes()
    with pytest.raises(NewerStoreError, match="newer herd-hooks"):
        notes(folder)
    (warning,) = with_committer(folder, lambda committer: committer.put("k", add("b")))
    assert "newer herd-hooks" in warning
    assert store_path(folder).read_bytes() == before


def test_a_corrupt_store_is_set_aside_by_the_daemon_only(folder):
    folder.mkdir()
    store_path(folder).write_bytes(b"rubbish" * 1000)
    with pytest.raises(StoreError, match="is corrupt"):
        notes(folder)
    (warning,) = with_committer(folder, lambda committer: committer.put("k", add("a")))
    (kept,) = folder.glob("*.corrupt-*[0-9]")
    assert (notes(folder), kept.read_bytes()) == (["a"], b"rubbish" * 1000)
    assert str(kept) in warning


def test_damage_that_no_write_meets_is_found_too(folder):
    with write_store(folder) as db:
        for _ in range(50):
            add("x" * 1000)(db)
    with store_path(folder).open("r+b") as file:
        file.seek(-3 * 4096, 2)
        file.write(b"\xff" * 4096)

    async def scenario(committer):
        begun_anew = asyncio.Event()
        committer.on_loss.append(begun_anew.set)
        keeping_up = asyncio.create_task(committer.keep_up())
        await asyncio.wait_for(begun_anew.wait(), 10)
        keeping_up.cancel()

    assert "was corrupt" in with_committer(folder, scenario)[0]


def test_a_deleted_store_is_filled_again_from_memory(folder):
    def scenario(committer):
        committer.on_loss.append(lambda: committer.put("again", add("kept")))
        committer.put("k", add("a"))
        committer.commit()
        shutil.rmtree(folder)
        committer.put("k", add("b"))

    assert "was deleted" in with_committer(folder, scenario)[0]
    assert notes(folder) == ["b", "kept"]


@pytest.mark.parametrize("was_open", [True, False])
def test_a_full_disk_delays_writes_and_stops_no_reader(folder, was_open):
    def scenario(committer):
        committer.put("k", add("a"))
        committer.commit()
        if not was_open:
            committer.store.close()
        committed = []
        with full_disk():
            committer.put("k", add("b"), lambda: committed.append("b"))
            results = [committer.commit(), committer.commit()]
            with committer.store.reading() as db:
                count = db.execute("SELECT count(*) FROM notes").fetchone()[0]
            seen = notes(folder)
        assert (results, count, seen, committed) == ([False, False], 1, ["a"], [])
        assert committer.commit()
        assert committed == ["b"]

    (warning,) = with_committer(folder, scenario)
    assert "free some space" in warning
    assert notes(folder) == ["a", "b"]


def test_an_upgrade_on_a_full_disk_reads_the_old_files_once_and_keeps_them(folder):
    write_old(folder, a=b"one")

    def scenario(committer):
        with full_disk():
            committer.store.prepare()
            with committer.store.reading() as first, committer.store.reading() as second:
                seen = [row["text"] for row in second.execute("SELECT text FROM notes")]
            is_kept = (folder / "old/a.txt").exists()
        assert (seen, first is second, is_kept) == (["one"], True, True)
        committer.put("k", add("two"))

    with_committer(folder, scenario)
    assert (notes(folder), (folder / "old").exists()) == (["one", "two"], False)


def test_a_faulty_write_blocks_no_other(folder):
    faults = []

    def scenario(committer):
        committer.on_fault = faults.append
        committer.put(1, add("a"))
        committer.put(2, lambda db: (add("half")(db), db.execute("nonsense")))
        committer.put(3, add("b"))

    with_committer(folder, scenario)
    assert notes(folder) == ["a", "b"]
    assert [type(fault) for fault in faults] == [sqlite3.OperationalError]


def test_a_commit_leaves_the_checkpoint_to_the_upkeep(folder):
    with contextlib.closing(Store(folder)) as store:
        for _ in range(6):
            with store.transaction() as db:
                add("x" * 1_000_000)(db)
        assert store.path.stat().st_size < 1_000_000
        store.checkpoint_if_due()
        assert store.path.stat().st_size > 6_000_000
        assert store.path.with_name("store.db-wal").stat().st_size <= 2_000_000


def test_each_machine_has_its_own_file_on_the_network(tmp_path, monkeypatch):
    table = [SimpleNamespace(mountpoint=str(at), fstype=kind) for at, kind in (("/", "ext4"), (tmp_path / "n", "nfs4"))]
    monkeypatch.setattr(mounts.psutil, "disk_partitions", lambda **_: table)
    monkeypatch.setattr(connections.os, "uname", lambda: SimpleNamespace(nodename="ada"))
    assert [store_path(tmp_path / name / "state").name for name in ("n", "near")] == ["store-ada.db", "store.db"]
