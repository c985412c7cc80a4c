import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest
from click.testing import CliRunner

from herd_hooks.cli.app import herd_hooks
from herd_hooks.errors import HerdError
from herd_hooks.system.machine.places import state_dir
from tests.support.logs import write_entries

ENTRIES = [
    (7_200, {"event": "start", "pane": "%1", "rule": "a", "text": "first"}),
    (3_000, {"event": "sent", "pane": "%1", "rule": "a", "sent": "second", "text": "second"}),
    (60, {"event": "skip", "pane": "%2", "rule": "b", "ok": False, "text": "third"}),
    (0, {"event": "skip", "pane": "%2", "rule": "a", "text": "fourth"}),
]


@pytest.fixture
def socket(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return str(tmp_path.resolve() / "socket")


@pytest.fixture
def log(socket):
    write = partial(write_entries, state_dir(socket))
    write(*({"time": time.time() - age, **entry} for age, entry in ENTRIES))
    return write


def tail(socket, *options):
    return CliRunner().invoke(herd_hooks, ["-S", socket, "tail", "--no-follow", *options], catch_exceptions=False)


@contextmanager
def running(socket, *options, stdout=subprocess.PIPE, **env):
    code = "import sys; from herd_hooks.cli.main import main; sys.exit(main())"
    argv = [sys.executable, "-c", code, "-S", socket, "tail", *options]
    with subprocess.Popen(argv, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | env) as process:
        try:
            yield process
        finally:
            process.kill()


SHOWN = {
    "default": ("", "second third"),
    "verbose": ("-v", "first second third fourth"),
    "count is of what is shown": ("-n 1", "third"),
    "named event": ("--event skip --event start", "first third fourth"),
    "pane": ("--pane %1", "second"),
    "pane by number": ("--pane 2", "third"),
    "rule": ("-v --rule a", "first second fourth"),
    "since an age": ("-v --since 10m", "third fourth"),
    "between": ("-v --since 1h --until 10m", "second"),
    "since a date": ("--since 2001-01-01T00:00Z", "second third"),
    "until a date": ("--until 2001-01-01", ""),
}


@pytest.mark.parametrize(("options", "expected"), SHOWN.values(), ids=SHOWN)
def test_shows(socket, log, options, expected):
    assert [line.split()[-1] for line in tail(socket, *options.split()).stdout.splitlines()] == expected.split()


def test_json_hides_nothing_and_escapes_controls(socket, log):
    log({"event": "log", "text": "\x1b\x9b\u202e"})
    output = tail(socket, "--json").stdout
    assert output.isascii()
    texts = [json.loads(line)["text"] for line in output.splitlines()]
    assert texts == ["first", "second", "third", "fourth", "\x1b\x9b\u202e"]


def test_since_lifts_the_default_count(socket, log):
    for _ in range(30):
        log({"event": "log"})
    assert [len(tail(socket, *options).stdout.splitlines()) for options in ([], ["--since", "1d"])] == [20, 32]


MISUSE = {
    "time": ("--since teatime", "write an age such as 10m"),
    "order": ("--since 1m --until 1h", "swap them"),
    "event": ("--event snet", "'sent'"),
    "count": ("-n -1", "range"),
    "filtered clear": ("--clear --pane %1", "without filters"),
}


@pytest.mark.parametrize(("options", "fix"), MISUSE.values(), ids=MISUSE)
def test_misuse_gets_the_fix(socket, options, fix):
    result = tail(socket, *options.split())
    assert result.exit_code == 2
    assert fix in result.stderr


def test_no_log_is_no_error(socket):
    result = tail(socket)
    assert (result.exit_code, result.output) == (0, "")


def test_clear(socket, log):
    assert tail(socket, "--clear").exit_code == 0
    assert json.loads(tail(socket, "--json").stdout)["event"] == "cleared"


def test_follows_through_a_clear_until_ctrl_c(socket, log):
    with running(socket, "-n", "1", PYTHONIOENCODING="ascii", FORCE_COLOR="1") as process:
        assert process.stdout.readline().endswith(b"third\n")
        tail(socket, "--clear")
        log({"event": "log", "text": "café"})
        assert process.stdout.readline().endswith(b"the log was cleared\n")
        assert process.stdout.readline().endswith(b" caf\\xe9\n")
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == (b"", b"")
        assert process.returncode == 0


@pytest.mark.parametrize("options", [["-n", "0"], ["--no-follow"]], ids=["while idle", "while printing"])
def test_a_closed_pipe_ends_it_quietly(socket, log, options):
    with running(socket, *options) as process:
        process.stdout.close()
        assert (process.wait(timeout=20), process.stderr.read()) == (0, b"")


def test_until_ends_the_following(socket, log):
    with running(socket, "--until", "10m") as process:
        assert process.communicate(timeout=20)[0].endswith(b"second\n")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)], ids=["colour", "NO_COLOR"])
def test_on_a_terminal(socket, log, no_color, coloured):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb") as screen, os.fdopen(theirs, "wb") as terminal:
        with running(socket, "--no-follow", stdout=terminal, NO_COLOR=no_color, TERM="xterm") as process:
            assert process.wait(timeout=20) == 0
        line = screen.readline()
    assert b"second" in line
    assert (b"\x1b[" in line) == coloured


def last_words(result):
    return [line.split()[-1] for line in result.stdout.splitlines()]


def write_servers(socket, *entries):
    """Each is an age, a server or None, and an event or a text."""
    for age, server, text in entries:
        entry = {"event": "log", "pane": "%2", "session": "work", "window": "api", "index": "3.0", "text": text}
        entry = {"event": "daemon", "change": "tmux-has-ended"} if text == "ended" else entry
        write_entries(state_dir(socket), {"time": NOW - age, **entry, **({"server": server} if server else {})})


NOW = int(time.time())
OLD, NEW = f"7-{NOW - 900}", f"8-{NOW - 100}"
SERVERS = {
    "both named": ([(800, OLD, "old"), (50, NEW, "new")], "new"),
    "begun in one second": ([(99, f"7-{NOW - 100}", "old"), (50, NEW, "new")], "new"),
    "upgraded under one server": ([(800, None, "old"), (90, None, "released"), (50, NEW, "new")], "released new"),
    "a released log": ([(800, None, "old"), (700, None, "ended"), (50, None, "new"), (9, None, "ended")], "new"),
}


@pytest.mark.parametrize(("entries", "expected"), SERVERS.values(), ids=SERVERS)
def test_a_pane_is_that_of_the_last_server(socket, entries, expected):
    write_servers(socket, *entries)
    assert last_words(tail(socket, "--pane", "%2")) == expected.split()
    assert last_words(tail(socket, "--pane", "%2", "--any-server"))[0] == "old"
    assert tail(socket).stdout.count("a new tmux server") == ("released" not in expected)


@pytest.mark.parametrize("option", ["--pane=work:3", "-twork:3.0", "--pane=work:api", "--session=work"])
def test_a_closed_window_is_found_in_the_log(socket, log, option):
    write_servers(socket, (0, f"8-{int(time.time()) + 9}", "mine"))
    assert last_words(tail(socket, option)) == ["mine"]


def test_an_unknown_target_gets_the_fix(socket, log):
    with pytest.raises(HerdError, match="such as %3 or work:1"):
        tail(socket, "--pane", "work")
