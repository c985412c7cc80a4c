import json
import os
import re
import signal

from herd_hooks.store.database import write_store
from tests.support.herd import QUESTION, YES, needs, until
from tests.support.ntfy_server import TOPIC, NtfyServer
from tests.support.web_server import Answer, web_server

TELL = YES | {"do": [{"notify": "it asks"}]}
FAILED = {"id": "failed", "match": {"contains": "build failed"}, "do": [{"notify": "{match}"}]}


def set_up(herd, server, **more):
    herd.settings(notify={"ntfy": {"server": server.url, "topic": TOPIC, "answers": True, **more}})
    herd.start(TELL, FAILED)


@needs("ntfy")
def test_a_button_answers_once_across_an_outage_a_crash_and_a_replay(herd):
    server = NtfyServer(herd.home)
    set_up(herd, server, page="http://desk:8765/")
    pane = herd.program(f"ask({QUESTION!r}); say('build failed\\n'); ask({QUESTION!r})")
    herd.logs("error", "cannot be reached")
    with server, server.web:
        (first,) = server.pushes("Continue?")
        assert first["title"].endswith(f"main:1 {pane.id}")
        assert first["click"] == f"http://desk:8765/#question={first['sequence_id']}"
        for forged in ("yes", first["sequence_id"]):
            server.web.post(f"/{TOPIC}-re", content=forged)
        server.press(first, "Yes")
        second = server.pushes("Continue?", 2)[1]
        server.pushes("build failed")
        until(
            lambda: (
                ("message_delete", first["sequence_id"])
                in [(e["event"], e.get("sequence_id")) for e in server.events()]
            )
        )
        server.press(first, "Yes")
        server.pushes("too late")

        herd.cli("stop")
        with write_store(next(herd.home.glob("state/*/*/store.db")).parent) as db:
            db.execute("UPDATE outbox SET data = json_set(data, '$.cursor', 'forgotten123') WHERE kind = 'contact'")
        herd.start()
        os.kill(herd.daemon_pid, signal.SIGKILL)
        server.press(second, "No")
        assert pane.reads(2) == ["y", "n"]
        until(lambda: len(herd.events("answered", by="ntfy")) == 2)
        assert (len(server.pushes("Continue?")), len(server.pushes("too late"))) == (2, 1)


@needs("ntfy")
def test_a_press_that_cannot_be_typed_gets_new_buttons(herd):
    with NtfyServer(herd.home) as server, server.web:
        set_up(herd, server)
        pane = herd.asker()
        (first,) = server.pushes("Continue?")
        herd.tmux("copy-mode", "-t", pane.id)
        server.press(first, "Yes")
        (again,) = server.pushes("copy mode")
        herd.tmux("copy-mode", "-qt", pane.id)
        server.press(again, "No")
        assert (again["sequence_id"], pane.reads()) == (first["sequence_id"], ["n"])


@needs("ntfy")
def test_setting_up_a_server_with_accounts(herd):
    options = {"auth-file": str(herd.home / "users.db"), "auth-default-access": "deny-all"}
    with NtfyServer(herd.home, **options) as server, server.web:
        server.administer("user", "add", "me", NTFY_PASSWORD="a password")
        server.administer("access", "me", "herd-*", "read-write")
        token = herd.environment["PHONE_TOKEN"] = re.search(r"tk_\w+", server.administer("token", "add", "me"))[0]
        setting_up = ("phone", "--server", server.url, "--answers", "--token-env", "PHONE_TOKEN")
        assert "write-only" in herd.cli(*setting_up).stderr
        assert "ntfy" not in (herd.config / "settings.json").read_text()
        server.administer("access", "everyone", "herd-*-re", "write-only")
        said = herd.cli(*setting_up).stdout
        assert "can press Yes" in said
        herd.rules(TELL)
        herd.cli("start").check_returncode()
        pane = herd.asker()
        topic = re.search(r"herd-[0-9a-f]{32}", said)[0]
        (push,) = server.pushes("Continue?", topic=topic, headers={"authorization": f"Bearer {token}"})
        server.press(push, "Yes")
        assert (pane.reads(), token in json.dumps(push)) == (["y"], False)


def test_a_spent_quota_shows_in_status_and_reaches_the_other_channels(herd):
    with web_server(Answer({"code": 42908}, 429)) as server, web_server(Answer()) as webhook:
        herd.settings(notify={"ntfy": {"server": server.url, "topic": TOPIC}, "webhook": webhook.url})
        herd.start(TELL)
        herd.asker()
        until(lambda: any("quota is spent" in each.json["text"] for each in webhook.requests))
        assert "broken: notify.ntfy: the ntfy server's daily quota is spent" in herd.cli("status").stdout
        assert len(server.requests) == 1
