"""Two hosts that list each other, one through a real sshd. The tests share both, and each leaves them linked."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from herd_hooks import api
from herd_hooks.client import control, requests, steering
from herd_hooks.client.asking import ask
from herd_hooks.errors import HerdError
from herd_hooks.store.database import read_store
from herd_hooks.store.unconfirmed import read_unconfirmed
from herd_hooks.tools.demo import pretend_worker
from tests.e2e.test_queue import PILOT
from tests.e2e.test_queue import SCRIPT as AGENT
from tests.support.herd import QUESTION, YES, Herd, Pane, until
from tests.support.ssh import Sshd, command_of, needs_sshd
from tests.support.web_server import Answer, web_server

pytestmark = needs_sshd

TELL = YES | {"do": [{"notify": "it asks"}]}


class Pair(SimpleNamespace):
    def status(self):
        return control.request(self.near.socket, "status", all=True)

    @property
    def host(self):
        return next(each for each in control.request(self.near.socket, "hosts")["hosts"] if each["name"] == "far")

    def unconfirmed(self):
        with read_store(Path(self.status()["daemon"]["log"])) as db:
            return [each.about for each in read_unconfirmed(db)]

    def relink(self):
        self.cable.mend()
        until(lambda: control.request(self.near.socket, "hosts", retry=True) and self.host["reachable"])

    def question(self, pane, host="far"):
        def find():
            listed = api.list_questions(socket=self.near.socket)
            return next((each for each in listed if (each["host"], each["pane"]) == (host, pane.id)), None)

        return until(find)

    def asker(self):
        """It asks twice, so that a second answer would show."""
        pane = self.remote.program(f"ask({QUESTION!r}); ask('Again: ')")
        return pane, self.question(pane)["id"]

    def answering(self, question):
        return self.pool.submit(api.answer_question, question, True, socket=self.near.socket)


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    with Sshd(tmp_path_factory.mktemp("ssh")) as sshd, sshd.serve(Herd()) as near, Herd() as remote:
        entry = {"ssh": "far", "command": command_of(remote), "socket": remote.socket}
        near.settings(hosts={"far": entry, "me": {"socket": near.socket}})
        remote.settings(hosts={"near": {"socket": near.socket, "command": command_of(near)}})
        remote.start(TELL)
        near.start(TELL)
        with ThreadPoolExecutor() as pool:
            yield Pair(near=near, remote=remote, cable=sshd.cable, entry=entry, pool=pool)


@pytest.fixture
def pair(linked):
    linked.relink()
    yield linked
    linked.cable.mend()
    for herd in (linked.near, linked.remote):
        herd.tmux("kill-window", "-at", "main:0")


def test_one_inbox_and_each_answer_reaches_its_own_host(pair):
    near, remote = pair.near, pair.remote
    there, here = remote.asker(), near.asker()
    question = pair.question(there)
    pair.question(here, None)
    until(lambda: near.tmux("show", "-gv", "@herd-summary") == "2 waiting")
    until(lambda: len(api.list_questions(socket=remote.socket)) == 2)
    assert [each["host"] for each in api.list_questions(socket=near.socket)].count("far") == 1
    assert [each["name"] for each in pair.status()["hosts"]] == ["far"]
    assert all("host" not in each for each in near.status()["panes"])
    assert f"far/{there.id}" in near.cli("inbox").stdout
    assert near.cli("answer", f"far/{there.id}", "no").stdout.startswith(f"answered far/{there.id}: ")
    assert (there.reads(), here.lines) == (["n"], [])
    assert remote.logs("answered", question=question["id"])["by"] == "cli"
    with pytest.raises(HerdError, match="no key was sent"):
        api.answer_question(f"far/{question['id']}", True, socket=near.socket)


def test_a_death_on_another_host_is_in_the_inbox(pair):
    near, remote = pair.near, pair.remote
    remote.write("agents/doomed.json", PILOT)
    pane = remote.program(AGENT.replace('"go"', '"doom"'))
    remote.tmux("set", "-pt", pane.id, "@herd-agent", "doomed")
    pane.reaches(agent="doomed", state="working", confidence=95)
    remote.tmux("kill-pane", "-t", pane.id)
    question = pair.question(SimpleNamespace(id=""))
    until(lambda: near.tmux("show", "-gv", "@herd-summary") == "1 waiting")
    assert f"waiting: far/{question['id']} doomed stopped in mid-turn" in near.cli("status", "--all").stdout
    assert "Dismiss" in near.cli("inbox").stdout
    said = near.cli("answer", f"far/{question['id']}", "--option", "dismiss").stdout
    assert said.startswith(f"answered far/{question['id']}: doomed stopped")
    assert api.list_questions(socket=remote.socket) == []


def note_relayed(monkeypatch):
    """Returns a list that gets the name of each request of ours, once the daemon has passed it on to its host."""
    sent, relayed, encode, decode = [], [], control.encode_request, control.decode_reply

    def decode_and_note(line):
        if (reply := decode(line)) == control.RELAYED:
            relayed.append(sent[-1])
        return reply

    monkeypatch.setattr(control, "encode_request", lambda name, **given: sent.append(name) or encode(name, **given))
    monkeypatch.setattr(control, "decode_reply", decode_and_note)
    return relayed


def test_the_commands_take_a_far_pane(pair, monkeypatch):
    near, remote = pair.near, pair.remote
    pane, _ = pair.asker()
    where = f"far/{pane.id}"
    assert where in near.cli("status", "--all").stdout
    assert f"{where} in main" in near.cli("why", "far/main:1").stdout
    assert near.cli("mode", "watch:auto", "--for", "1h", "-t", where).stdout.startswith(f"{where} is now in mode")
    assert pane.format("#{@herd-mode}") == "watch:auto" == ask(near.socket, requests.Modes(where))["mode"]
    assert until(lambda: pair.status()["timed"])[0]["host"] == "far"
    with pytest.raises(HerdError, match="far: no mode 'nonesuch'"):
        ask(near.socket, requests.SetMode(where, "pane", "nonesuch"))
    with pytest.raises(HerdError, match="far: no pane '%999'"):
        api.wait_for_state("far/%999", socket=near.socket)
    with pytest.raises(HerdError, match="no host 'gone'"):
        api.answer_question("gone/%1", True, socket=near.socket)
    relayed = note_relayed(monkeypatch)
    waiting = pair.pool.submit(api.wait_for_state, where, "completed", socket=near.socket)
    until(lambda: requests.Wait.name in relayed)  # a wait that begins without a link fails at once
    pair.cable.cut()
    pair.relink()
    until(lambda: near.cli("signal", "completed", "-t", where).returncode == 0)
    assert waiting.result(30)["host"] == "far"
    report = json.loads(near.cli("report", "--all", "--json").stdout)
    assert ("far", pane.id) in [(each["host"], each["pane"]) for each in report["panes"]]
    assert where in near.cli("report", "-t", where).stdout
    assert remote.tmux("show", "-gqv", "@herd-mode") == near.tmux("show", "-gqv", "@herd-mode") == ""


def test_a_far_screen_follows_the_pane(pair):
    pane = pair.remote.program(r"say('\x1b[31mred\x1b[0m\n'); ask('> '); say('second\n'); ask('> ')")
    screens = (each["screen"] for each in control.replies(pair.near.socket, "screen", pane=f"far/{pane.id}"))
    assert "\x1b[31mred" in next(each for each in screens if "red" in each)
    pane.type("Enter")
    assert next(each for each in screens if "second" in each)
    screens.close()


def test_next_opens_a_remote_pane_in_one_window_that_our_rules_leave_alone(pair):
    pane, _ = pair.asker()
    until(lambda: any(each["needs_person"] for each in pair.status()["panes"]))
    assert [pair.near.cli("next").stdout for _ in range(2)] == [f"far/{pane.id}\n"] * 2
    (view,) = pair.near.tmux("list-panes", "-af", "#{@herd-view-of}", "-F", "#{pane_id}").split()
    window = Pane(pair.near, view)
    window.shows(QUESTION.strip())
    window.reaches(mode="off")
    window.type("n", "Enter")
    assert (pane.reads(), pair.near.events("match", pane=window.id)) == (["n"], [])
    pair.remote.tmux("detach-client", "-s", "main")


def test_messages_are_queued_once_also_when_the_link_is_cut(pair):
    near, remote = pair.near, pair.remote
    remote.write("agents/pilot.json", PILOT)
    where = f"far/{(pane := remote.program(AGENT)).id}"
    remote.tmux("set", "-pt", pane.id, "@herd-agent", "pilot")
    control.refresh(remote.socket)
    (unwanted,) = api.send_message("no", where, socket=near.socket)
    assert f"{unwanted['id']}  {where}" in until(lambda: near.cli("queue", "-t", where).stdout)
    api.remove_message(unwanted["id"], socket=near.socket)
    pair.cable.back.clear()
    sending = pair.pool.submit(api.send_message, "go on", where, socket=near.socket)
    until(lambda: api.list_queue(socket=remote.socket))
    pair.cable.cut()
    assert [each["id"] for each in sending.result(60)] == [each["id"] for each in api.list_queue(socket=remote.socket)]
    remote.open()
    assert pane.reads() == ["go on"]
    assert remote.cli("tail", "--clear").returncode == 0
    outcomes = [ask(near.socket, requests.Outcome(each, 0, host="far")) for each in (sending.result()[0]["id"], "m0")]
    assert [each["entry"] is not None for each in outcomes] == [True, False]
    api.send_message("too late", where, socket=near.socket)
    remote.tmux("kill-pane", "-t", pane.id)
    until(lambda: "too late" in near.cli("queue", "--dropped", "-t", "far/").stdout)
    near.cli("queue", "--dropped", "--clear", "--all").check_returncode()
    assert remote.cli("queue", "--dropped").stdout == "No task was dropped.\n"


def test_tail_misses_and_doubles_nothing_across_a_cut(pair):
    first, _ = pair.asker()
    argv = ["herd-hooks", "-S", pair.near.socket, "tail", "--all", "--json", "--event", "asked", "-n", "1"]
    with subprocess.Popen(argv, env=pair.near.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as tail:
        try:
            seen = [json.loads(tail.stdout.readline())]
            pair.cable.cut(for_good=True)
            (second := pair.remote.asker()).logs("asked")
            pair.relink()
            seen.append(json.loads(tail.stdout.readline()))
            third = pair.near.asker()
            seen.append(json.loads(tail.stdout.readline()))
        finally:
            tail.kill()
    assert [(each.get("host"), each["pane"]) for each in seen] == [
        ("far", first.id),
        ("far", second.id),
        (None, third.id),
    ]


def test_an_answer_whose_reply_is_cut_off_succeeds_once(pair):
    pane, question = pair.asker()
    pair.cable.back.clear()
    answering = pair.answering(question)
    pane.reads()
    pair.cable.cut()
    assert (answering.result(60)["id"], pane.lines) == (question, ["y"])
    assert pair.near.logs("daemon", f"{question} in far/{pane.id} was given, once")


def test_an_answer_that_is_cut_off_on_its_way_is_said_not_to_have_happened(pair):
    pane, question = pair.asker()
    pair.cable.out.clear()
    answering = pair.answering(question)
    until(lambda: question in pair.unconfirmed())
    pair.cable.cut()
    with pytest.raises(HerdError, match="no key was sent; the question is still open"):
        answering.result(60)
    assert (pane.lines, pair.question(pane)["id"]) == ([], question)


def test_a_frozen_link_is_stale_holds_nothing_up_and_delivers_no_late_answer(pair):
    near, (pane, question) = pair.near, pair.asker()
    pair.cable.out.clear()
    answering = pair.answering(question)
    here = near.asker()
    api.answer_question(pair.question(here, None)["id"], True, socket=near.socket)
    assert here.reads() == ["y"] and not answering.done()
    until(lambda: not pair.host["reachable"])
    status = pair.status()
    remote_panes = [
        (each["state"], each["stale"], each["needs_person"]) for each in status["panes"] if each.get("host")
    ]
    assert (set(remote_panes), status["questions"], status["summary"]) == (
        {("stale", True, False)},
        [],
        "far unreachable",
    )
    paused = near.cli("pause", "--all")
    assert (paused.returncode, "did not reach far" in paused.stderr) == (1, True)
    with pytest.raises(HerdError, match="cannot be reached, so nothing was done"):
        api.answer_question(question, True, socket=near.socket)
    pair.cable.mend()
    with pytest.raises(HerdError, match=r"no key was sent|too long to arrive|may or may not"):
        answering.result(60)
    pair.relink()
    assert (pane.lines, pair.question(pane)["id"]) == ([], question)
    assert near.cli("resume", "--all").stdout == "resumed every pane here\nresumed every pane on far\n"


def test_the_outcome_is_told_even_after_this_daemon_was_killed(pair):
    pane, question = pair.asker()
    pair.cable.back.clear()
    answering = pair.answering(question)
    pane.reads()
    os.kill(pair.near.daemon_pid, signal.SIGKILL)
    pair.cable.cut()
    with pytest.raises(control.NotRunningError):
        answering.result(60)
    assert pair.near.logs("daemon", f"{question} in far/{pane.id} was given, once") and pane.lines == ["y"]


def test_a_far_question_is_told_once_whichever_host_has_the_webhook(pair):
    def told_of_one(*herds):
        for herd, stored in settings.items():
            herd.write("settings.json", stored | {"notify": {"webhook": hook.url if herd in herds else None}})
            control.refresh(herd.socket)
        steering.find_pane(pair.near.socket, "far/main")  # by now the host has heard of our channels
        pair.question(pane := pair.remote.asker())
        until(lambda: any(each.json["pane"].endswith(pane.id) for each in hook.requests))
        return pane.id

    settings = {herd: json.loads((herd.config / "settings.json").read_text()) for herd in (pair.near, pair.remote)}
    with web_server(Answer()) as hook:
        own, passed_on = told_of_one(pair.near, pair.remote), told_of_one(pair.near)
        assert [each.json["pane"] for each in hook.requests] == [own, f"far/{passed_on}"]
    for herd, stored in settings.items():
        herd.write("settings.json", stored)


@pytest.fixture
def as_near(pair, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", pair.near.environment["PATH"])
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("change", "fix"),
    [
        ({"ssh": "keyless"}, "ssh-copy-id keyless"),
        ({"ssh": "stranger"}, "host key is not known; run `ssh stranger` once"),
        ({"ssh": "changed"}, "host key has changed"),
        ({"command": "nonesuch"}, "install herd-hooks there"),
        ({"command": """sh -c 'echo "Error: No such command '\\''bridge'\\''." >&2; exit 2'"""}, "too old"),
        ({"socket": "nonesuch"}, "no tmux server runs there"),
        ({"ssh": "-oProxyCommand=true"}, "options belong in ~/.ssh/config"),
    ],
    ids=["no key", "unknown host", "changed host", "missing", "too old", "no tmux", "an option"],
)
@pytest.mark.usefixtures("as_near")
def test_adding_names_the_fix(pair, change, fix):
    entry = pair.entry | change
    with pytest.raises(HerdError, match=fix):
        api.add_host("box", entry["ssh"], command=entry["command"], far_socket=entry["socket"])
    assert api.get_settings().hosts == {}


def test_adding_listing_and_removing(pair, herd, monkeypatch):
    near = pair.near
    for name in ("PATH", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, near.environment[name])
    with pytest.raises(HerdError, match="run `herd-hooks start` there"):
        api.add_host("box", "direct", command=command_of(herd), far_socket=herd.socket)
    added = near.cli(
        "hosts", "add", "twin.2", "direct", "--command", pair.entry["command"], "--socket", pair.remote.socket
    )
    assert (added.returncode, "the same tmux server as far" in added.stderr) == (0, True)
    api.remove_host("twin.2")
    listed = {each["name"]: each["reason"] for each in api.list_hosts(socket=near.socket)}
    assert listed == {"far": None, "me": "it is this tmux server"}


def test_a_list_goes_to_a_remote_pool_and_is_checked_and_retried_there(pair):
    (shop := pair.remote.home / "pooled").mkdir()
    near = {"socket": pair.near.socket}
    first, second = api.send_tasks(["one", "two"], pool=str(shop), host="far", check="test -f fixed", tries=1, **near)
    until(lambda: second["id"] in [each["id"] for each in api.list_queue(all_hosts=True, **near)])
    assert "the pool of pooled on far" in pair.near.cli("queue", "--all").stdout
    api.move_to_front(second["id"], **near)
    api.remove_message(first["id"], **near)
    pane = pair.remote.pane(f"exec {sys.executable} {pretend_worker.__file__} 0", "new-window", "-c", shop)
    pair.remote.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    assert pair.question(pane)["kind"] == "stopped"
    (shop / "fixed").touch()
    api.retry_task(f"far/{second['id']}", **near)
    assert api.wait_for_tasks(f"far/{pane.id}", timeout=30, **near) == {"passed": 1}
    assert "✓ passed  two  far/" in pair.near.cli("report", "-t", "far/").stdout
