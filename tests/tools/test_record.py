import contextlib
import json
import signal
import stat
import subprocess

from herd_hooks.tools.recording.asciicast import read_cast
from herd_hooks.tools.recording.stage import open_stage
from tests.support.herd import QUESTION, YES, read_lines, shares_daemon, until


@contextlib.contextmanager
def recording(herd, pane):
    argv = ["herd-hooks", "-S", herd.socket, "record", "--json", "-t", pane.id, herd.home / "pane.cast"]
    with subprocess.Popen(argv, env=herd.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as recorder:
        try:
            assert b"recording" in recorder.stderr.readline()
            yield recorder
        finally:
            recorder.kill()


def output(herd):
    return "".join(data for _, kind, data in read_lines(herd.home / "pane.cast")[1:] if kind == "o")


@shares_daemon
def test_it_starts_with_the_screen_and_draws_the_same_one_after_a_resize(herd):
    herd.start()
    pane = herd.program(r"""
        say("\x1b[31mbefore\x1b[m\n" + "wrapped " * 20 + "\nhalf a ")
        wait_for()
        say("line, 继续".encode()[:-1])
        wait_for("again")
        say("续".encode()[-1:])
    """)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "robot")
    pane.shows("half a")
    size = pane.format("#{pane_width}x#{pane_height}")
    with recording(herd, pane) as recorder:
        herd.tmux("resize-window", "-t", pane.id, "-x60", "-y20")
        herd.open()
        until(lambda: "line, 继" in output(herd) and '"r", "60x20"' in (herd.home / "pane.cast").read_text())
        herd.open("again")
        until(lambda: output(herd).endswith("继续"))
        recorder.send_signal(signal.SIGINT)
        assert json.loads(recorder.communicate()[0])["end"] == "it was interrupted"
        assert recorder.returncode == 0
    cast = read_cast(herd.home / "pane.cast")
    assert (f"{cast.size[0]}x{cast.size[1]}", cast.origin.agent, cast.origin.session) == (size, "robot", "main")
    assert stat.S_IMODE((herd.home / "pane.cast").stat().st_mode) == 0o600
    with open_stage(cast.size) as stage:
        for event in cast.events:
            stage.play(event)
        drawn = stage.capture(styled=False, with_buffer=True).buffer
    assert drawn.split() == herd.tmux("capture-pane", "-pJS-", "-t", pane.id).split()


@shares_daemon
def test_it_ends_with_the_pane_and_replays_as_the_daemon_acted(herd):
    herd.start(YES)
    asks = f"ask({QUESTION!r})"
    pane = herd.program(f"wait_for(); {asks}; wait_for('again'); {asks}; say('last words'); sys.exit()")
    pane.reaches(attached=True)
    with recording(herd, pane) as recorder:
        herd.open()
        # A capture can be ahead of the pipe, which would put a question and its answer into one recorded read.
        until(lambda: output(herd).rstrip().endswith("y"))
        herd.open("again")
        assert json.loads(recorder.communicate()[0])["end"] == "the pane has ended"
    assert output(herd).endswith("last words")
    assert pane.lines == ["y", "y"]
    sends = json.loads(herd.cli("replay", "pane.cast", "--json").stdout)["sends"]
    assert [send["keys"] for send in sends] == [["y", "Enter"], ["y", "Enter"]]


def test_duration_and_refusals(herd):
    assert "no daemon is running" in herd.cli("record", "-t", "%0", "pane.cast").stderr
    herd.start()
    assert "the time is up" in herd.cli("record", "-t", "%0", "--duration", "0.1s", "pane.cast").stdout
    saved = (herd.home / "pane.cast").read_bytes()
    assert "pane.cast exists" in herd.cli("record", "-t", "%0", "pane.cast").stderr
    herd.cli("mode", "off", "-t", "%0")
    refused = herd.cli("record", "-t", "%0", "--force", "pane.cast")
    assert (refused.returncode, "its mode is off" in refused.stderr) == (1, True)
    assert (herd.home / "pane.cast").read_bytes() == saved
