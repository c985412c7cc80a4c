import json

import pytest

from herd_hooks.errors import HerdError
from herd_hooks.system.config.loading import load_config
from herd_hooks.tools.recording.asciicast import read_cast
from herd_hooks.tools.recording.guessing import agent_in_header, agent_on_screens
from herd_hooks.tools.recording.replay import replay
from tests.support.casts import RECORDINGS
from tests.support.herd import QUESTION, YES
from tests.support.playback import play_live, replayed_keys

V2 = {"version": 2, "width": 40, "height": 10}
V3 = {"version": 3, "term": {"cols": 40, "rows": 10}}


def lines(*items):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items)


@pytest.fixture
def cast_of(tmp_path):
    def read(content):
        (tmp_path / "a.cast").write_text(content)
        return read_cast(tmp_path / "a.cast")

    return read


@pytest.fixture
def run(tmp_path):
    def under_rules(cast, *rules, **options):
        (tmp_path / "rules").mkdir(exist_ok=True)
        (tmp_path / "rules/mine.json").write_text(json.dumps({"version": 1, "rules": rules}))
        loaded = load_config(folder=tmp_path)
        assert loaded.problems == []
        return replay(cast, loaded.config, mode="auto", **{"agent": None} | options)

    return under_rules


def test_it_reports_the_keys_that_a_live_daemon_types(herd):
    expected = {
        "claude/perm-npm-test": {"prompt": "\r"},
        "codex/perm-npm-test": {},  # it would run outside the sandbox
        "aider/perm-npm-test": {"prompt": "y\r"},
        "gemini/danger-rm": {},
    }
    casts = {RECORDINGS / f"{name}.cast": keys for name, keys in expected.items()}
    live_keys = play_live(herd, list(casts))
    reports = {cast: json.loads(herd.cli("replay", cast, "--json").stdout) for cast in casts}
    assert [report["agent"] for report in reports.values()] == [cast.parent.name for cast in casts]
    assert {cast: replayed_keys(report) for cast, report in reports.items()} == live_keys() == casts


def test_now_decides_whether_a_limit_has_reset(herd):
    def actions(*options):
        done = herd.cli("replay", RECORDINGS / "gemini/limit-usage-50x20.cast", "--json", *options)
        return [send["action"] for send in json.loads(done.stdout)["sends"]]

    assert (actions(), actions("--now", "2026-12-25T13:00Z")) == ([], ['choose "Keep trying"'])


SAME_STORY = {
    "v1": json.dumps({**V2, "version": 1, "stdout": [[1, "hello\r\n"], [2, QUESTION]]}, indent=1),
    "v2": lines(V2, [1, "o", "hello\r\n"], [3, "o", QUESTION]),
    "v3": lines(V3, "# a comment", [1, "o", "hello\r\n"], [2, "o", QUESTION], [0, "x", "0"]),
    "torn end": lines(V2, [3, "o", QUESTION]) + '[4, "o", "cut',
    "split escape": lines(V2, [1, "o", "\x1b[5n\x1b[3"], [3, "o", f"1m{QUESTION}"]),
    "answered at once": lines(V2, [3, "o", QUESTION], [3, "i", "n\r"], [3, "o", "n\r\n"]),
}


@pytest.mark.parametrize("content", SAME_STORY.values(), ids=SAME_STORY)
def test_formats(cast_of, run, content):
    exact = YES | {"match": {"regex": r"^Continue\? \[y/n\]"}}
    assert [(round(send.at), send.keys) for send in run(cast_of(content), exact).sends] == [(3, ["y", "Enter"])]


BAD = {
    "empty": ("", ":1: this is not an asciicast"),
    "text": ("hello\n", ":1: this is not an asciicast"),
    "deep": ("[" * 100_000, ":1: this is not an asciicast"),
    "future": (lines({"version": 4}), ":1: its asciicast version"),
    "no size": (lines({"version": 2}), ":1: the size"),
    "huge": (lines(V2 | {"width": 10**6}), ":1: the size"),
    "our future": (lines(V2 | {"herd_hooks": {"version": 2}}), "needs a newer herd-hooks"),
    "no frames": (lines(V2 | {"version": 1}), "needs the list `stdout`"),
    "no event": (lines(V2, [1, "o", "a"], [2, "o"]), ":3: an event must"),
    "no text": (lines(V2, [1, "o", 7]), ":2: an event must"),
    "no time": (lines(V2, '[NaN, "o", "a"]'), ":2: the time"),
    "bad resize": (lines(V2, [1, "r", "wide"]), ":2: the size"),
}


@pytest.mark.parametrize(("content", "message"), BAD.values(), ids=BAD)
def test_bad_files(cast_of, content, message):
    with pytest.raises(HerdError, match=message):
        cast_of(content)


def test_a_resize_changes_what_is_drawn(cast_of, run):
    story = [[1, "o", f"\x1b[?7l{QUESTION}"]]
    narrow = V2 | {"width": 8}
    assert run(cast_of(lines(narrow, *story)), YES).sends == []
    assert len(run(cast_of(lines(narrow, [0, "r", "40x10"], *story)), YES).sends) == 1


def test_a_wait_is_pending_at_the_end_unless_the_screen_lingers(cast_of, run):
    cast, slow = cast_of(lines(V2, [1, "o", QUESTION])), YES | {"do": [{"wait": "1h"}, {"text": "y"}]}
    assert run(cast, slow).pending == [{"rule": "yes", "action": 'text "y"', "due_in": 3597.5, "held": None}]
    assert [round(send.at) for send in run(cast, slow, linger=7200).sends] == [3598]


def test_an_error_is_resumed_once_though_the_recording_does_not_react(cast_of, run):
    box = "─" * 40
    screen = f"∷ API Error: 529 Overloaded\r\n\r\n{box}\r\n❯ \r\n{box}\r\n  ? for shortcuts\x1b[4;3H"
    result = run(cast_of(lines(V2, [1, "o", screen])), agent="claude", linger=600)
    assert [(send.rule, send.action) for send in result.sends] == [("resume-error", 'text "continue"')]
    assert [entry for entry in result.log if entry["event"] == "notify"] == []


def test_the_agent_comes_from_the_header_and_a_plain_program_has_none(cast_of):
    profiles = load_config().config.profiles.values()
    assert agent_in_header(cast_of(lines(V2 | {"command": "/bin/codex --yolo"})), profiles) == "codex"
    assert agent_in_header(cast_of(lines(V2 | {"herd_hooks": {"version": 1, "agent": "x"}})), profiles) == "x"
    shell = lines(V2, [1, "o", "$ man claude\r\nPick one:\r\n> 1. red\r\n  2. blue\r\n"], [2, "o", "> "])
    assert agent_on_screens(cast_of(shell), profiles) is None


def test_a_rule_file_runs_with_its_presets_and_nothing_leaves_the_replay(herd):
    touch = ["touch", str(herd.home / "touched")]
    herd.settings(llm={"provider": "command", "command": touch})
    herd.rules(YES | {"id": "mine", "priority": 1})
    effects = [{"run": touch}, {"tmux": ["new-window"]}, {"notify": "hello"}, {"text": "n"}]
    asking = YES | {"id": "llm", "match": {"llm": "Is it stuck?"}}
    (herd.home / "try.json").write_text(json.dumps({"version": 1, "rules": [asking, YES | {"do": effects}]}))
    (herd.home / "auto.json").write_text(json.dumps({"version": 1, "include": ["approve-commands"]}))
    (herd.home / "a.cast").write_text(lines(V2, [1, "o", QUESTION]))
    done = herd.cli("replay", "a.cast", "--rules", "try.json", TMPDIR=str(herd.home))
    assert 'sent    yes             text "n"' in done.stdout
    assert done.stdout.endswith("1 send; nothing was really typed, run or notified\n")
    assert not [*herd.home.glob("touched"), *herd.home.glob("state"), *herd.home.glob("herd-*")]
    assert herd.tmux("display", "-p", "#{session_windows}") == "1"
    approved = herd.cli("replay", RECORDINGS / "aider/perm-npm-test.cast", "--rules", "auto.json", "--agent", "aider")
    assert "sent    approve-command" in approved.stdout
    refused = herd.cli("replay", "a.cast", "--mode", "nope")
    assert (refused.returncode, refused.stderr.count("\n"), "no mode 'nope'" in refused.stderr) == (1, 1, True)
