"""Counting the agents' records. The samples are real, and their totals are what the scripted model reported."""

import contextlib
import json
import math
import os
import shutil
import sqlite3
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from herd_hooks.rules.settings import Price
from herd_hooks.store import usage as stored
from herd_hooks.store.connections import CHECKPOINT_AT
from herd_hooks.store.database import Store
from herd_hooks.system.usage import long_reads, reading
from herd_hooks.system.usage.finding import home_of
from tests.support.simulation import config_of
from tests.support.usage import append, claude_row, count, tokens

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(__file__).parents[1] / "data/usage"
CODEX, CODEX_PARENT = "01a2c3b1-e550-71f2-8c46-af1bdbb16269", "01a2c3bf-e329-74f1-bf77-fbe56c85ab89"
OPENCODE = "ses_d3c49306effeI2VBM7bOPdntfv"
TOTALS = {
    ("claude", "06824cdd-f808-4587-8651-b89767fd2c02"): (8659, 429, 22590, 2400),
    ("codex", CODEX_PARENT): (5789, 314, 17890, 0),
    ("codex", CODEX): (9767, 560, 25670, 0),
    ("gemini", "6b514efb-0e34-452a-b258-7d25d0a82910"): (5496, 311, 14960, 0),
    ("qwen", "2a797356-9ce2-46c9-be33-7e1d2d03466d"): (3366, 177, 9660, 0),
    ("pi", "01a2c3b8-3247-7238-a00b-8fcc8422cf34"): (3348, 189, 9480, 0),
    ("copilot", "5d6bd8d8-7a8c-4a04-81ed-0eb5c2fed7b2"): (3369, 180, 9690, 0),
    ("opencode", OPENCODE): (8876, 492, 24760, 0),
    ("opencode", "ses_d399542c1ffe2mmSy0ExwAFFKL"): (1598, 133, 633, 0),  # version 2
    ("grok", "01a2c669-4193-7263-bb5b-b331b7285b60"): (1430, 105, 605, 0),
    ("kimi", "session_80e56cb5"): (1502, 117, 617, 0),
    ("vibe", "844d65ba"): (1532, 122, 622, 0),
    ("cline", "1798625189260_huxck"): (1562, 107, 627, 0),  # it records no reasoning, of which there were 20 tokens
}


@pytest.fixture
def home(tmp_path):
    return tmp_path / "the [agent]"


@pytest.fixture
def counted(tmp_path, home):
    return lambda agent="claude", session="s1", **options: count(tmp_path / "state", agent, home, session, **options)


@pytest.fixture
def transcript(home):
    return home / "projects/shop/s1.jsonl"


def unpack(agent, home):
    shutil.copytree(SAMPLES / agent, home)
    for dump in home.glob("*.sql"):
        with contextlib.closing(sqlite3.connect(home / "opencode.db")) as db:
            db.executescript(dump.read_text())


def rollout(home, session):
    return next(home.glob(f"sessions/*/*/*/*{session}.jsonl"))


@pytest.mark.parametrize(("agent", "session"), TOTALS)
def test_real_records(counted, home, agent, session):
    unpack(agent, home)
    for _ in range(2):
        followed = counted(agent, session, has_replied=True)
        assert (tokens(followed), followed.bad_rows, followed.problem) == (TOTALS[agent, session], 0, "")
    cost = followed.bill.as_usage()["cost"]
    assert cost == (pytest.approx(0.048189) if agent == "claude" else None)
    assert followed.bill.unpriced == (() if agent == "claude" else ("demo-model",))


def test_every_profile_with_a_record_has_a_sample():
    assert {name for name, each in config_of().profiles.items() if each.usage} == {agent for agent, _ in TOTALS}


def test_no_text_is_stored(counted, transcript, tmp_path):
    append(transcript, claude_row(1, text="a private thought"), claude_row(2, model="private\x1b[2J"))
    counted()
    assert not any(b"private" in path.read_bytes() for path in (tmp_path / "state").iterdir())


def test_a_record_that_grows_by_odd_pieces_gives_the_same_total(counted, home):
    unpack("codex", home)
    whole = (file := rollout(home, CODEX)).read_bytes()
    for end in range(0, len(whole) + 4001, 4001):
        file.write_bytes(whole[:end])
        followed = counted("codex", CODEX)
        assert followed.bad_rows == 0
    assert tokens(followed) == TOTALS["codex", CODEX]


def test_only_what_is_new_is_read(counted, transcript):
    append(transcript, *map(claude_row, range(10)))
    counted()
    with transcript.open("r+") as file:
        file.write("#" * 100)
    append(transcript, claude_row(10))
    assert (counted().bill.output, counted().bad_rows) == (110, 0)


def test_the_largest_row_of_a_request_counts_in_whichever_reading(counted, transcript):
    for output, total in ((1, 1), (40, 40), (7, 40)):
        append(transcript, claude_row(1, output))
        assert tokens(counted())[:2] == (1000, total)


def test_a_long_stretch_is_read_by_a_child(counted, home, monkeypatch):
    monkeypatch.setattr(long_reads, "LONG", 10)
    monkeypatch.setattr(long_reads, "read_file", None)
    unpack("codex", home)
    assert tokens(counted("codex", CODEX)) == TOTALS["codex", CODEX]
    rollout(home, CODEX).rename(f"{rollout(home, CODEX)}.zst")
    assert "cannot be unpacked" in counted("codex", CODEX).problem


def test_a_last_row_without_its_newline_counts_once(counted, transcript):
    append(transcript, claude_row(1).strip())
    assert counted().bill.output == 10
    append(transcript, "\n", claude_row(2))
    assert counted().bill.output == 20


def test_a_replaced_file_loses_and_repeats_nothing(counted, transcript):
    rows = list(map(claude_row, range(8)))
    append(transcript, *rows[:4])
    counted()
    transcript.write_text("".join(rows[3:5]))
    assert counted().bill.output == 50
    transcript.write_text("".join(rows[:4:-1] + rows[:2]))
    assert counted().bill.output == 80


def test_a_rollout_that_is_archived_and_compressed(counted, home):
    unpack("codex", home)
    whole = (file := rollout(home, CODEX)).read_bytes()
    file.write_bytes(whole[:20_000])
    counted("codex", CODEX)
    file.unlink()
    (packed := home / f"archived_sessions/{file.name}.zst").parent.mkdir()
    packed.write_bytes(zstd.compress(whole))
    assert tokens(counted("codex", CODEX)) == TOTALS["codex", CODEX]
    packed.write_bytes(b"not zstd")
    assert "cannot be unpacked" in counted("codex", CODEX).problem


def test_claude_s_compaction_names_its_model_in_the_row_before(counted, transcript):
    append(transcript, claude_row(1))
    call = {"type": "model_call", "source": "compact"}
    came = {"requestId": None, "usage": {"input_tokens": 500, "output_tokens": 20}}
    parts = [{"sent": {"model": "claude-haiku-4-5"}}, {"came": came}] * 2
    rows = (json.dumps({"attachment": call | each, "uuid": f"u{n}"}) + "\n" for n, each in enumerate(parts))
    append(transcript.with_suffix("") / "subagents/model-calls/calls.jsonl.record", *rows)
    assert counted().bill.as_usage() == {
        "input": 2000,
        "output": 50,
        "cache_read": 0,
        "cache_write": 0,
        "cost": 0.00435,
    }


def test_a_fork_is_not_billed_for_its_parent(counted, transcript):
    append(transcript, first := claude_row(1))
    append(transcript.with_name("s2.jsonl"), first, claude_row(2, 5))
    assert (counted().bill.output, counted(session="s2", conversation="c2").bill.output) == (10, 5)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_codex_fork_of_a_conversation_that_was_never_seen(counted, home, is_old):
    unpack("codex", home)
    rows = list(map(json.loads, (file := rollout(home, CODEX)).read_text().splitlines()))
    rows = [row for row in rows if not (is_old and row["type"] == "token_usage_record")]
    first = rows[0] | {"payload": {"id": "fork", "session_id": "fork", "forked_from_id": CODEX}}
    replayed = [row | {"timestamp": first["timestamp"]} for row in rows]
    used = {"input_tokens": 9, "output_tokens": 2, "total_tokens": 11}
    own = {"type": "token_count", "info": {"total_token_usage": used, "last_token_usage": used}}
    own = {"type": "event_msg", "timestamp": rows[-1]["timestamp"], "payload": own}
    append(file.with_name("rollout-1-fork.jsonl"), *(json.dumps(row) + "\n" for row in (first, *replayed, own)))
    assert tokens(counted("codex", "fork")) == (9, 2, 0, 0)


def test_a_subagent_that_repeats_its_parent(counted, home):
    unpack("codex", home)
    append(rollout(home, "ac89e76d352f"), rollout(home, CODEX_PARENT).read_text())
    assert tokens(counted("codex", CODEX_PARENT)) == TOTALS["codex", CODEX_PARENT]


def test_an_older_codex_has_only_running_totals_which_repeat(counted, home):
    unpack("codex", home)
    rows = (file := rollout(home, CODEX)).read_text().splitlines(keepends=True)
    file.write_text("".join(row * 2 for row in rows if "token_usage_record" not in row))
    followed = counted("codex", CODEX)
    assert (tokens(followed), followed.bill.unpriced) == (TOTALS["codex", CODEX], ("demo-model",))


def test_a_message_of_opencode_that_is_completed_later(counted, home):
    unpack("opencode", home)
    before = counted("opencode", OPENCODE).bill.output
    message = {"role": "assistant", "modelID": "demo-model", "time": {"created": 1798580000000}}
    with contextlib.closing(sqlite3.connect(home / "opencode.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        for updated, output in ((1798580000000, 0), (1798580000900, 30), (1798580005000, 30)):
            data = json.dumps(message | {"tokens": {"input": output, "output": output}})
            db.execute("INSERT OR REPLACE INTO message VALUES ('m', ?, 0, ?, ?)", [OPENCODE, updated, data])
            assert counted("opencode", OPENCODE).bill.output == before + output
        db.executescript("DROP TABLE message; DROP TABLE session_message")
        assert "no such table" in counted("opencode", OPENCODE).problem


def test_bad_rows_are_skipped_and_counted(counted, transcript, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_ROW", 100_000)
    bad = [claude_row(2, each) for each in (-1, "7", 1e30, [1], True)]
    bad += [claude_row(3)[:90] + "\n", "\0\0\0\n", "[1]\n", '{"assistant":' * 5000 + "\n"]
    bad += [claude_row(4, text="x" * 300_000)]
    fine = ["\n", json.dumps({"type": "user", "image": "x" * 300_000}) + "\n", claude_row(5, text="\ud83d")]
    append(transcript, claude_row(1), *fine, *bad)
    followed = counted()
    assert (followed.bill.output, followed.bad_rows, followed.problem) == (20, len(bad), "")


@pytest.mark.parametrize("old", ['"usage"', '"output_tokens"', '"type": "assistant"'])
@pytest.mark.parametrize("understood", [0, 3])
def test_a_changed_format_is_reported(counted, transcript, old, understood):
    append(transcript, *map(claude_row, range(understood)))
    append(transcript, *(claude_row(10 + n).replace(old, f'"new_{old[1:]}') for n in range(10)))
    assert "is not understood" in counted().problem


def test_a_record_with_nothing_familiar_is_reported_once_the_agent_has_replied(counted, transcript):
    append(transcript, '{"kind": "answer", "spent": 5}\n')
    assert counted().problem == ""
    followed = counted(has_replied=True)
    assert "is not understood" in followed.problem
    assert followed.bill.as_usage() is None


def test_a_record_has_a_moment_to_catch_up_with_the_reply(counted, home):
    unpack("gemini", home)
    (path,) = home.glob("tmp/*/chats/session-*-6b514efb.jsonl")
    session = "6b514efb-0e34-452a-b258-7d25d0a82910"
    path.write_text(path.read_text().partition("\n")[0] + "\n")
    assert counted("gemini", session, has_replied=True, complete_at=math.inf).problem == ""
    assert "is not understood" in counted("gemini", session, has_replied=True).problem


def test_a_pipe_in_a_record_s_place_is_not_waited_for(counted, transcript):
    transcript.parent.mkdir(parents=True)
    os.mkfifo(transcript)
    assert "not a regular file" in counted().problem


@pytest.mark.parametrize("session", ["*", "../shop/s1", "s[1]"])
def test_an_id_is_no_pattern_or_path(counted, transcript, session):
    append(transcript, claude_row(1))
    assert counted(session=session).files == {}


def test_one_unknown_model_makes_the_cost_unknown_until_it_has_a_price(counted, transcript):
    append(transcript, claude_row(1), claude_row(2, model="demo-model", cache_read_input_tokens=1000))
    append(transcript, claude_row(3, 0, model="<synthetic>", input_tokens=0))
    bill = counted().bill
    assert (bill.as_usage()["cost"], bill.priced, bill.unpriced) == (None, pytest.approx(0.00315), ("demo-model",))
    assert counted(prices={"demo-model": Price(input=1, output=100)}).bill.as_usage()["cost"] == 0.00615


def test_cache_writes_cost_by_how_long_they_are_kept(counted, transcript):
    split = {"ephemeral_1h_input_tokens": 1000, "ephemeral_5m_input_tokens": 2000}
    append(transcript, claude_row(1, 0, cache_creation_input_tokens=3000, cache_creation=split))
    assert counted().bill.priced == pytest.approx(0.003 + 0.006 + 0.0075)


@pytest.mark.parametrize(
    ("variables", "folder"), [({"HOME": "/h"}, "/h/.claude"), ({"HOME": "/h", "CLAUDE_CONFIG_DIR": "/w/"}, "/w")]
)
def test_the_agent_s_own_variables_choose_its_folder(variables, folder):
    assert home_of(config_of().profile("claude").usage, variables) == folder


def test_many_requests_are_stored_without_writing_the_same_pages_again_and_again(tmp_path, home, transcript):
    append(transcript, *map(claude_row, range(5_000)))
    with contextlib.closing(Store(tmp_path / "kept")) as store:
        store.prepare()  # the last connection to close would delete the WAL
        assert count(store.folder, "claude", home, transcript.stem).bill.output == 50_000
        assert Path(f"{store.path}-wal").stat().st_size < CHECKPOINT_AT


def test_a_count_that_ends_within_a_batch_loses_and_repeats_nothing(counted, transcript, monkeypatch):
    append(transcript, *map(claude_row, range(250)))
    with monkeypatch.context() as failing:
        failing.setattr(stored, "save_progress", Mock(side_effect=OSError(28, "No space left on device")))
        assert "cannot be stored" in counted().problem
    assert counted().bill.output == 2_500
