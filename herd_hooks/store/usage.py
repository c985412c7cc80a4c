"""The agents' requests to their models, as numbers; how far each record has been read; and the plans' windows.

A *stay* is an agent's session within one of our conversations and in one pane. A request belongs to the
stay in which it was first read.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from herd_hooks.engine.usage import Bill, Grant, Window
from herd_hooks.rules.settings import Price
from herd_hooks.store.part import Part
from herd_hooks.system.usage.records import Progress, Request

_TABLES = (
    """CREATE TABLE usage_stays (
        id INTEGER PRIMARY KEY, agent TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT NOT NULL,
        server TEXT NOT NULL, pane TEXT NOT NULL, folder TEXT NOT NULL, tree TEXT NOT NULL, main TEXT NOT NULL,
        project TEXT NOT NULL, read_at REAL NOT NULL, problem TEXT NOT NULL,
        UNIQUE (agent, session, conversation, server, pane))""",
    """CREATE TABLE usage_requests (
        stay INTEGER NOT NULL, time REAL NOT NULL, key INTEGER NOT NULL UNIQUE, model TEXT NOT NULL,
        input INTEGER NOT NULL, output INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL,
        list_cost REAL, PRIMARY KEY (stay, key)) WITHOUT ROWID""",
    """CREATE TABLE usage_files (
        agent TEXT NOT NULL, session TEXT NOT NULL, path BLOB NOT NULL, progress BLOB NOT NULL,
        PRIMARY KEY (agent, session, path)) WITHOUT ROWID""",
    """CREATE TABLE usage_windows (
        plan TEXT NOT NULL, name TEXT NOT NULL, used REAL NOT NULL, resets_at REAL NOT NULL, seen_at REAL NOT NULL,
        PRIMARY KEY (plan, name)) WITHOUT ROWID""",
    "CREATE TABLE usage_grants (budget TEXT NOT NULL, dollars REAL NOT NULL, time REAL NOT NULL UNIQUE)",
)
_STAY_KEY = "agent, session, conversation, server, pane"
_KEEP_LARGEST = """
    INSERT INTO usage_requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
    SET input = excluded.input, output = excluded.output, cache_read = excluded.cache_read,
        cache_write = excluded.cache_write, list_cost = excluded.list_cost
    WHERE excluded.input + excluded.output + excluded.cache_read + excluded.cache_write
        > input + output + cache_read + cache_write"""
_BY_MODEL = """
    SELECT model, sum(input), sum(output), sum(cache_read), sum(cache_write), total(list_cost), max(list_cost IS NULL)
    FROM usage_requests WHERE stay = ? AND time >= ? AND time < ? GROUP BY model"""


class Stay(NamedTuple):
    agent: str
    session: str
    conversation: str
    server: str
    pane: str
    folder: str
    tree: str  # the roots of its checkout
    main: str
    project: str
    read_at: float  # when something new was last read
    problem: str = ""  # why its latest requests may be missing


def save_stay(db: Connection, stay: Stay) -> int:
    """Returns its id."""
    db.execute(
        f"""INSERT INTO usage_stays ({", ".join(Stay._fields)}) VALUES ({", ".join("?" * len(stay))})
        ON CONFLICT ({_STAY_KEY}) DO UPDATE
        SET folder = excluded.folder, tree = excluded.tree, main = excluded.main, project = excluded.project,
            read_at = excluded.read_at, problem = excluded.problem""",
        stay,
    )
    found = db.execute(f"SELECT id FROM usage_stays WHERE ({_STAY_KEY}) = (?, ?, ?, ?, ?)", stay[:5])
    return int(found.fetchone()[0])


def save_requests(db: Connection, stay: int, priced: Iterable[tuple[Request, float | None]]) -> None:
    rows = (
        (stay, each.time, each.key, each.model, each.input, each.output, each.cache_read, each.cache_write, cost)
        for each, cost in priced
    )
    db.executemany(_KEEP_LARGEST, rows)


def save_progress(db: Connection, stay: Stay, path: bytes, progress: Progress) -> None:
    values = [stay.agent, stay.session, path, orjson.dumps(asdict(progress))]
    db.execute("INSERT OR REPLACE INTO usage_files VALUES (?, ?, ?, ?)", values)


def read_progress(db: Connection, agent: str, session: str) -> dict[bytes, Progress]:
    rows = db.execute("SELECT path, progress FROM usage_files WHERE agent = ? AND session = ?", [agent, session])
    return {path: Progress(**orjson.loads(progress)) for path, progress in rows}


def save_windows(db: Connection, plan: str, windows: Iterable[tuple[str, float, float, float]]) -> None:
    db.executemany(
        """INSERT INTO usage_windows VALUES (?, ?, ?, ?, ?) ON CONFLICT (plan, name) DO UPDATE
        SET used = excluded.used, resets_at = excluded.resets_at, seen_at = excluded.seen_at
        WHERE excluded.seen_at >= seen_at""",
        [(plan, *each) for each in windows],
    )


def read_windows(db: Connection) -> dict[str, tuple[Window, ...]]:
    found: dict[str, tuple[Window, ...]] = defaultdict(tuple)
    for plan, *window in db.execute("SELECT * FROM usage_windows"):
        found[plan] += (Window(*window),)
    return dict(found)


def save_grant(db: Connection, grant: Grant) -> None:
    db.execute("INSERT OR IGNORE INTO usage_grants VALUES (?, ?, ?)", grant)


def read_grants(db: Connection, since: float) -> tuple[Grant, ...]:
    return tuple(Grant(*row) for row in db.execute("SELECT * FROM usage_grants WHERE time > ?", [since]))


def read_stays(db: Connection, since: float = -math.inf) -> dict[int, Stay]:
    """Those that may have a request after that time, by id."""
    rows = db.execute(f"SELECT id, {', '.join(Stay._fields)} FROM usage_stays WHERE read_at >= ?", [since])
    return {row[0]: Stay(*row[1:]) for row in rows}


def stays_of_session(db: Connection, agent: str, session: str) -> list[int]:
    rows = db.execute("SELECT id FROM usage_stays WHERE agent = ? AND session = ?", [agent, session])
    return [row[0] for row in rows]


def has_request_after(db: Connection, stay: int, time: float) -> bool:
    return bool(db.execute("SELECT 1 FROM usage_requests WHERE stay = ? AND time >= ?", [stay, time]).fetchone())


def bill_of(
    db: Connection, stays: Sequence[int], prices: Mapping[str, Price], since: float = -math.inf, until: float = math.inf
) -> Bill:
    """Sum the requests of that time. The person's own `prices` replace the list's, for earlier requests too."""
    tokens, priced, unpriced = [0, 0, 0, 0], 0.0, set()
    for stay in stays:
        for model, *counts, list_cost, is_unlisted in db.execute(_BY_MODEL, [stay, since, until]):
            tokens = [total + count for total, count in zip(tokens, counts, strict=True)]
            if own := prices.get(model):
                priced += own.cost_of(*counts)
                continue
            priced += list_cost
            if is_unlisted:
                unpriced.add(model)
    return Bill(tokens[0], tokens[1], tokens[2], tokens[3], priced, tuple(sorted(unpriced)))


def forget_usage(db: Connection, before: float) -> None:
    """Delete the sessions of which nothing new has been read since then. One that is resumed is counted afresh."""
    old = "SELECT agent, session FROM usage_stays GROUP BY agent, session HAVING max(read_at) < ?"
    stays = f"SELECT id FROM usage_stays WHERE (agent, session) IN ({old})"
    db.execute(f"DELETE FROM usage_requests WHERE stay IN ({stays})", [before])
    db.execute(f"DELETE FROM usage_files WHERE (agent, session) IN ({old})", [before])
    db.execute(f"DELETE FROM usage_stays WHERE id IN ({stays})", [before])
    db.execute("DELETE FROM usage_grants WHERE time < ?", [before])


PART = Part({1: _TABLES})
