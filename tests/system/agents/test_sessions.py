"""A conversation is known only by what ties it to that very process."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime

import psutil
import pytest

from herd_hooks.engine.launch import Launch, Seat
from herd_hooks.engine.work import Conversation
from herd_hooks.system.agents import remains
from herd_hooks.system.agents.launches import read_launch
from herd_hooks.system.agents.sessions import find_session, find_transcript
from tests.support.simulation import config_of

ONE, TWO, CHILD = (f"01a2c66b-47c3-792{digit}-944e-002fb1881b0{digit}" for digit in "123")
HOLDS = (
    "import os, sys; held = [open(each) for each in os.environ['HOLD'].split()]; print(flush=True); sys.stdin.read()"
)


@pytest.fixture
def start(tmp_path):
    started = []

    def start(agent, *arguments, holds=(), **variables):
        (tmp_path / agent).write_text(HOLDS)
        environment = {"HOME": str(tmp_path), "HOLD": " ".join(map(str, holds)), **variables}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(
            subprocess.Popen([sys.executable, "-IS", agent, *arguments], cwd=tmp_path, env=environment, **pipes)
        )
        started[-1].stdout.readline()
        return read_launch(config_of().profile(agent), psutil.Process(started[-1].pid))

    yield start
    for process in started:
        process.communicate()


def put(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, separators=(",", ":")))
    return path


def session_of(agent, launch, title=""):
    return find_session(config_of().profile(agent).conversation, launch, title)


def test_two_agents_of_one_folder_each_have_their_own_and_a_third_has_none(start, tmp_path):
    launches = [start("claude") for _ in range(3)]
    for launch, session in zip(launches, (ONE, TWO), strict=False):
        put(tmp_path / f".claude/sessions/{launch.pid}.json", {"pid": launch.pid, "sessionId": session})
        put(tmp_path / f".claude/projects/shop/{session}.jsonl")
    assert [session_of("claude", each) for each in launches] == [ONE, TWO, None]


@pytest.mark.parametrize("fault", ["older", "other start", "other pid", "a flag for an id", "half written"])
def test_a_file_from_before_the_boot_or_a_broken_one_is_not_trusted(start, tmp_path, fault):
    launch = start("claude")
    changes = {
        "other start": {"procStart": "7"},
        "other pid": {"pid": 1},
        "a flag for an id": {"sessionId": "--yolo-mode"},
    }
    about = {"pid": launch.pid, "sessionId": ONE} | changes.get(fault, {})
    path = put(tmp_path / f".claude/sessions/{launch.pid}.json", '{"pid"' if fault == "half written" else about)
    if fault == "older":
        os.utime(path, (time.time() - 600,) * 2)
    assert session_of("claude", launch) is None


def test_only_the_variables_that_choose_the_config_are_kept(start, tmp_path):
    launch = start("claude", "--model", "opus", "fix it", CLAUDE_CONFIG_DIR=f"{tmp_path}/w[1]", ANTHROPIC_API_KEY="k")
    put(tmp_path / f"w[1]/sessions/{launch.pid}.json", {"pid": launch.pid, "sessionId": ONE})
    assert dict(launch.variables) == {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": f"{tmp_path}/w[1]"}
    assert (launch.program, launch.flags) == ((sys.executable, "-IS", f"{tmp_path}/claude"), ("--model", "opus"))
    assert session_of("claude", launch) == ONE


def test_codex_is_in_the_last_conversation_that_it_wrote_but_never_in_a_sub_agents(start, tmp_path):
    locks = [put(tmp_path / f".codex/thread-writer-locks/{each}.lock") for each in (ONE, TWO, CHILD)]
    for age, (session, source) in enumerate({CHILD: "subagent", ONE: "user", TWO: "user"}.items()):
        rollout = put(tmp_path / f".codex/sessions/2026/12/30/rollout-1-{session}.jsonl", {"thread_source": source})
        os.utime(rollout, (time.time() - age,) * 2)
    assert session_of("codex", start("codex", holds=locks)) == ONE
    under_a_daemon = start("codex")
    assert [session_of("codex", under_a_daemon, title) for title in ("shop", f"⠋ {TWO[:29]}...")] == [None, TWO]


def test_geminis_transcript_is_found_under_the_home_folder(start, tmp_path):
    path = put(tmp_path / f".gemini/tmp/shop/chats/session-2026-12-30T10-07-{ONE[:8]}.jsonl")
    assert find_transcript(config_of().profile("gemini").conversation, start("gemini"), ONE) == str(path)


def test_a_process_is_found_by_its_conversation_and_not_by_an_old_id(start, tmp_path):
    profile, session = config_of().profile("claude"), f"{ONE}-{os.getpid()}"
    other = start("claude")
    before_the_boot = replace(other, started_at=other.started_at - 600)
    lost = Conversation("c1", "claude", "", "%1", "", 0, session, launch=before_the_boot)
    assert remains.find_process(profile, lost) is None
    assert remains.find_process(profile, replace(lost, launch=other)) == other.pid
    by_hand = start("claude", "--resume", session)
    assert remains.find_process(profile, lost) == by_hand.pid


def test_what_is_gone_is_named(tmp_path):
    profile, transcript = config_of().profile("claude"), put(tmp_path / "transcript")
    launch = Launch(("/old/versions/1/claude",), variables=(("HOME", str(tmp_path)),))
    lost = Conversation(
        "c1", "claude", "", "%1", "", 0, ONE, None, "", str(transcript), launch, Seat(folder=str(tmp_path))
    )
    assert remains.what_is_gone(profile, lost) is None
    assert remains.what_is_gone(profile, replace(lost, seat=Seat(folder=f"{tmp_path}/x"))) == "its folder is gone"
    transcript.unlink()
    assert remains.what_is_gone(profile, lost) == "its conversation is gone"
    assert remains.find_program(launch, "claude", str(tmp_path)) is None
    put(tmp_path / "claude").chmod(0o755)
    assert remains.find_program(launch, "claude", str(tmp_path)) == (f"{tmp_path}/claude", ("claude",))


def test_a_transcript_tells_whether_a_task_has_arrived(tmp_path):
    def row(at, content):
        return json.dumps(
            {"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "cwd": "/docs", "message": content}
        )

    rows = [row(100, {"content": "again"}), "[torn", row(200, {"content": [{"text": "Fix it:\r\n\r\n    now "}]})]
    path = str(put(tmp_path / "transcript", "\n".join(rows)))
    assert [remains.has_message(path, text, 200) for text in ("Fix it:\n\tnow", "again", "docs")] == [
        True,
        False,
        False,
    ]
    assert remains.has_message(f"{path}.gone", "again", 0) is None


def test_the_reply_just_before_a_task_is_not_taken_for_that_task(tmp_path):
    def has_arrived(stamp):
        row = {"timestamp": f"1970-01-01T00:03:{stamp}Z", "message": {"content": "Now you can run the tests."}}
        return remains.has_message(str(put(tmp_path / "transcript", row)), "run the tests", 200.7)

    assert [has_arrived(each) for each in ("20.100", "19", "20", "20.700")] == [False, False, True, True]


def test_a_config_folder_that_is_given_relative_is_found_from_anywhere(start, tmp_path):
    transcript = put(tmp_path / f"work/projects/shop/{ONE}.jsonl")
    launch = start("claude", CLAUDE_CONFIG_DIR="work")
    assert find_transcript(config_of().profile("claude").conversation, launch, ONE) == str(transcript)
