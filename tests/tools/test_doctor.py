import json
from pathlib import Path

import pytest

from herd_hooks.client import control
from herd_hooks.errors import HerdError
from tests.support.herd import YES, shares_daemon, until
from tests.support.web_server import Answer, web_server

LAYOUT = "#{session_name} #{window_layout} #{window_active} #{pane_id} #{pane_active}"
ANSWERS_ALL = {"id": "all", "on": "prompt", "match": {"regex": "."}, "do": [{"text": "oops"}]}


def doctor(herd, **options):
    done = herd.cli("doctor", "--json", **options)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    return report["findings"]


def texts(findings, result, check=None):
    return [each["text"] for each in findings if each["result"] == result and check in (None, each["check"])]


def test_a_healthy_server_passes_and_keeps_its_layout(herd):
    (herd.home / ".tmux.conf").write_text("set -g @plugin 'someone/herd-hooks'\n")
    herd.start()
    herd.attach()
    before = herd.tmux("list-panes", "-aF", LAYOUT)
    done = herd.cli("doctor")
    checks = ["config", "folders", "tmux", "tmux.conf", "daemon", "hooks", "path", "panes"]
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["ok", check] for check in checks]
    assert done.returncode == 0
    assert herd.tmux("list-panes", "-aF", LAYOUT) == before
    assert herd.tmux("list-clients", "-F", "#{session_name}") == "main"


def test_the_path_is_proved_whatever_the_rules_mode_pause_and_options(herd):
    herd.start(ANSWERS_ALL)
    herd.attach()
    options = {"@herd-mode": "off", "@herd-paused": "1", "synchronize-panes": "on", "destroy-unattached": "on"}
    for option in options.items():
        herd.tmux("set", "-g", *option)
    findings = doctor(herd)
    assert "a checked key reached a scratch pane" in texts(findings, "ok", "path")[0]
    assert any("paused in every pane" in text for text in texts(findings, "warning"))
    assert herd.events("sent") == []
    assert herd.tmux("list-sessions", "-F", "#{session_name}") == "main"


def test_each_trouble_is_named_with_its_fix(herd):
    herd.start()
    logged, off = herd.pane("exec cat"), herd.pane("exec cat")
    logged.reaches(attached=True)
    herd.tmux("pipe-pane", "-t", logged.id, "cat >/dev/null")
    herd.tmux("set", "-pt", off.id, "@herd-mode", "off")
    herd.tmux("set-hook", "-t", "main", "after-new-window", "display hello")
    herd.write("rules/broken.json", '{"version": 1,\n"rules": 3}')
    next(herd.home.glob("state/herd-hooks/*")).chmod(0o755)
    until(lambda: logged.status.get("unwatched"))
    findings = doctor(herd)
    unwatched = {each["pane"]: each["text"] for each in findings if each["pane"]}
    assert unwatched.keys() == {logged.id, off.id}
    assert "another tool has its pipe" in unwatched[logged.id]
    assert "herd-hooks mode" in unwatched[off.id]
    assert texts(findings, "warning", "panes") == [unwatched[logged.id]]  # the other is off on purpose
    assert "main has its own after-new-window" in texts(findings, "warning", "hooks")[0]
    assert "herd-hooks install" in texts(findings, "warning", "tmux.conf")[0]
    assert "broken.json:2:" in texts(findings, "failed", "config")[0]
    assert texts(findings, "warning", "daemon") == []  # the broken file is named once
    assert "chmod 700" in texts(findings, "failed", "folders")[0]


def test_a_channel_that_fails_is_named(herd):
    with web_server(Answer(status=404)) as server:
        herd.settings(notify={"webhook": server.url})
        herd.start(YES | {"do": [{"notify": "it asks"}]})
        herd.asker()
        until(lambda: herd.status()["problems"])
        (warning,) = texts(doctor(herd), "warning", "daemon")
    assert warning.startswith("notify.webhook: the server answered HTTP 404")


def test_what_is_missing_is_said_and_not_started(herd):
    assert "herd-hooks start" in texts(doctor(herd), "failed", "daemon")[0]
    assert herd.status() == {}
    (old := herd.home / "tmux-3.1/tmux").parent.mkdir()
    old.write_text("#!/bin/sh\necho tmux 3.1c\n")
    old.chmod(0o700)
    assert "3.1c is too old" in texts(doctor(herd, PATH=f"{old.parent}:{herd.environment['PATH']}"), "failed")[0]
    herd.tmux("kill-server")
    assert "no tmux server" in texts(doctor(herd), "failed", "tmux")[0]


@shares_daemon
def test_a_probe_never_types_into_a_persons_pane(herd):
    herd.start()
    pane = herd.asker()
    pane.reaches(attached=True)
    with pytest.raises(HerdError, match="not a scratch pane"):
        control.request(herd.socket, "probe", pane=pane.id)
    assert pane.lines == []


def test_a_profile_that_overrides_a_newer_one_is_named(herd):
    herd.write("agents/claude.json", {"version": 1})
    herd.write("agents/codex.json", {"version": 1, "revised": "2999-01-01"})
    herd.write("agents/pilot.json", {"version": 1})
    [text] = texts(doctor(herd), "warning", "profiles")
    assert text.startswith(f"{herd.config}/agents/claude.json overrides the built-in profile")


def test_the_manuals_status_line_keeps_the_autosave_of_continuum_and_its_loss_is_noticed(herd):
    autosave = "#(/plugins/tmux-continuum/scripts/continuum_save.sh)"
    manual = (Path(__file__).parents[2] / "docs/dashboard.md").read_text(encoding="utf-8")
    (conf := herd.home / "status.conf").write_text(manual.split("```tmux\n")[1].split("```")[0], encoding="utf-8")
    assert texts(doctor(herd), "warning", "continuum") == []
    herd.tmux("set", "-g", "@continuum-save-last-timestamp", "1", ";", "set", "-g", "status-right", f"{autosave}%H")
    herd.tmux("source-file", conf, ";", "source-file", conf)
    shown = herd.tmux("show", "-gv", "status-right")
    assert (shown.startswith(autosave), shown.count("#{@herd-summary}")) == (True, 1)
    assert texts(doctor(herd), "ok", "continuum")
    herd.tmux("set", "-g", "status-right", "%H")
    assert "saves nothing" in texts(doctor(herd), "warning", "continuum")[0]
