"""A conversation as a row. Paths and arguments are stored as JSON, which can spell bytes that are not UTF-8."""

import json
from dataclasses import asdict, fields, replace
from sqlite3 import Row
from typing import Any

from herd_hooks.engine.launch import Launch, Process, Seat
from herd_hooks.engine.work import Conversation

TABLES = (
    """CREATE TABLE conversations (
        id TEXT PRIMARY KEY, agent TEXT NOT NULL, session TEXT, folder TEXT NOT NULL,
        server TEXT NOT NULL, pane TEXT NOT NULL, program TEXT NOT NULL,
        began_at REAL NOT NULL, ended_at REAL, ended_because TEXT NOT NULL,
        transcript TEXT NOT NULL, launch TEXT NOT NULL, seat TEXT NOT NULL,
        is_in_turn INTEGER NOT NULL, is_lost INTEGER NOT NULL, is_resuming INTEGER NOT NULL,
        deaths INTEGER NOT NULL, starter TEXT NOT NULL, trouble TEXT NOT NULL)""",
    "CREATE INDEX open_conversations ON conversations (server) WHERE ended_at IS NULL OR is_lost",
)
_AS_JSON = ("transcript", "launch", "seat", "starter")


def columns_of(conversation: Conversation, server: str) -> dict[str, Any]:
    """One that will never be resumed no longer keeps its flags, which may hold a secret."""
    if conversation.ended_at is not None and not conversation.is_lost:
        conversation = replace(conversation, launch=replace(conversation.launch, flags=()))
    values = asdict(conversation)
    return values | {name: json.dumps(values[name]) for name in _AS_JSON} | {"server": server}


def read_conversation(row: Row) -> Conversation:
    values = {each.name: row[each.name] for each in fields(Conversation)}
    transcript, launch, seat, starter = (json.loads(values[name]) for name in _AS_JSON)
    launch = {name: _as_tuples(value) for name, value in launch.items()}
    values |= {name: bool(values[name]) for name in ("is_in_turn", "is_lost", "is_resuming")}
    values |= {"transcript": transcript, "launch": Launch(**launch), "seat": Seat(**seat)}
    values["starter"] = Process(*starter) if starter else None
    return Conversation(**values)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
