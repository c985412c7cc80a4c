import asyncio
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from herd_hooks.engine.notice import Notice
from herd_hooks.notify import sender
from herd_hooks.notify.channel import Channel, OutageError
from herd_hooks.notify.channels import desktop
from tests.support.notifying import notifier_in, soon
from tests.support.web_server import Answer, refusing_url, web_server

# Apprise imports it.
pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated:DeprecationWarning")

NOTICE = Notice(pane="%3", session="work", window="api", rule="ask", text="needs you: password=hunter2")
TITLE = "herd-hooks: work:api %3"
TEXT = "needs you: password=[redacted]"


def send(notice=NOTICE, **settings):
    """The channels' problems, once each has tried."""

    async def scenario(folder):
        async with notifier_in(folder, **settings) as notifier:
            notifier.notify(notice)
            await soon(lambda: not notifier.is_busy)
            return notifier.problems()

    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(scenario(Path(folder)))


def apprise_url(url):
    return url.replace("http://", "json://") + "/s3cret"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only programs on PATH are those that the test installs."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, script='printf "%s\\0" "$@" > "$0.argv"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
        return lambda: (tmp_path / f"{name}.argv").read_text().split("\0")[:-1]

    return install


@pytest.fixture
def linux(monkeypatch):
    monkeypatch.setattr(desktop, "ON_MACOS", False)


def test_titles():
    assert NOTICE.title == TITLE
    assert Notice(None, None, None, None, "broken rule file").title == "herd-hooks"
    placed = replace(NOTICE, index="2.0", agent="claude", folder="/srv/shop", branch="fix-cart")
    assert placed.title == "herd-hooks: claude in shop (fix-cart), work:2 %3"
    assert replace(placed, text="claude asks").title == "herd-hooks: shop (fix-cart), work:2 %3"


def test_nothing_configured():
    assert send() == []


def test_notify_send_gets_text_as_data(programs, linux):
    argv = programs("notify-send")
    assert send(replace(NOTICE, text="-u <b>&$(x) \\074\0\x1b\udcff\ntwo"), desktop=True) == []
    body = "-u &lt;b&gt;&amp;$(x) \\\\074\\\\u0000\\\\u001b?\ntwo"
    assert argv() == ["--app-name=herd-hooks", "--", TITLE, body]


def test_osascript_gets_text_as_data(programs, monkeypatch):
    monkeypatch.setattr(desktop, "ON_MACOS", True)
    argv = programs("osascript")
    assert send(replace(NOTICE, text='say "beep"'), desktop=True) == []
    option, script, *data = argv()
    assert (option, data) == ("-e", [TITLE, 'say "beep"'])
    assert "beep" not in script


def test_desktop_failures(programs, linux):
    [missing] = send(desktop=True)
    assert missing.startswith("notify.desktop: cannot run notify-send: No such file or directory; install it")
    programs("notify-send", "echo no bus >&2; exit 1")
    [failed] = send(desktop=True)
    assert "notify-send failed (no bus); start tmux from a desktop session" in failed


def test_webhook():
    with web_server(Answer(status=204)) as server:
        assert send(webhook=f"{server.url}/hook") == []
    [request] = server.requests
    assert (request.path, request.headers["content-type"]) == ("/hook", "application/json")
    place = {"pane": "%3", "session": "work", "window": "api", "rule": "ask"}
    place |= dict.fromkeys(["index", "agent", "folder", "branch"])
    assert request.json == {"version": 1, "title": TITLE, "text": TEXT, **place}


def posted(path, text):
    with web_server(Answer(status=204)) as server:
        assert send(replace(NOTICE, text=text), webhook=server.url + path) == []
    return server.requests[0]


@pytest.mark.parametrize("path", ["/api/webhooks/12/token", "/api/v10/webhooks/12/token?thread_id=3"])
def test_discord_gets_content_that_mentions_nobody(path):
    body = posted(path, "@everyone [a](b) <@1> __init__\n# big").json
    assert body["content"] == TITLE + "\n@everyone \\[a\\](b) \\<@1\\> \\_\\_init\\_\\_\n\\# big"
    assert body["allowed_mentions"] == {"parse": []}
    assert len(posted(path, "*" * 1000).json["content"]) <= 2000


def test_slack_gets_escaped_text_that_names_the_pane():
    body = posted("/services/T01/B01/token", "a & <!channel>").json
    assert (body["text"], body["mrkdwn"]) == (f"{TITLE}\na &amp; &lt;!channel&gt;", False)


def test_ntfy_is_told_what_to_show_unless_the_url_does_that():
    headers = posted("/alerts", "x").headers
    assert [headers[f"x-{name}"] for name in ("template", "title", "message")] == ["yes", "{{.title}}", "{{.text}}"]
    assert "x-message" not in posted("/alerts?tpl=yes&m={{.rule}}", "x").headers


def test_neither_a_silent_channel_nor_a_noisy_pane_holds_up_another(monkeypatch, tmp_path):
    shown = []

    async def show(_, message):
        shown.append(message.text)

    async def scenario(server):
        async with notifier_in(tmp_path, desktop=True, webhook=server.url) as notifier:
            for notice in [*(replace(NOTICE, text=str(number)) for number in range(30)), replace(NOTICE, pane="%4")]:
                notifier.notify(notice)
            await soon(lambda: len(shown) == 31 and len(server.requests) == 2)
            assert {request.json["pane"] for request in server.requests} == {"%3", "%4"}
            server.released.set()
            await soon(lambda: not notifier.is_busy)

    monkeypatch.setattr(desktop.Desktop, "post", show)
    with web_server(Answer(hang=True)) as server:
        asyncio.run(scenario(server))
    assert [each.json["text"] for each in server.requests if each.json["pane"] == "%3"] == list(map(str, range(30)))


def test_a_webhook_that_was_down_gets_each_notification_once(monkeypatch, tmp_path):
    async def scenario(server):
        async with notifier_in(tmp_path, webhook=server.url) as notifier:
            notifier.notify(replace(NOTICE, text="one")), notifier.notify(replace(NOTICE, text="two"))
            await soon(lambda: len(server.requests) == 4 and not notifier.problems())

    monkeypatch.setitem(sender._PAUSES, OutageError, (0.01, 1, 0.01))
    with web_server(Answer(status=503), Answer(status=502), Answer()) as server:
        asyncio.run(scenario(server))
    assert [each.json["text"] for each in server.requests] == ["one", "one", "one", "two"]


def test_a_noisy_pane_pushes_out_only_its_own_notifications(tmp_path):
    async def scenario(server):
        async with notifier_in(tmp_path, webhook=server.url) as notifier:
            for notice in [replace(NOTICE, pane="%4"), *(replace(NOTICE, text=str(number)) for number in range(150))]:
                notifier.notify(notice)
            await soon(lambda: not notifier.is_busy)
            assert "pile up" in notifier.log.reasons("warning")[0]

    with web_server(Answer()) as server:
        asyncio.run(scenario(server))
    assert sorted(each.json["text"] for each in server.requests) == sorted([TEXT, *map(str, range(50, 150))])


def test_a_channel_that_is_off_is_not_imported():
    program = "import sys, herd_hooks.daemon.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "herd_hooks.notify.notifier" in loaded
    assert not [
        name for name in loaded if re.match(r"httpx|apprise|herd_hooks.notify.(channels\.|pushes|replies)", name)
    ]


WEBHOOK_FAILURES = {
    "refused": (Answer(b"/s3cret is unknown", 404), "HTTP 404"),
    "redirect": (Answer(status=307, headers={"location": "/s3cret2"}), "not followed"),
}


@pytest.mark.parametrize(("answer", "reason"), WEBHOOK_FAILURES.values(), ids=WEBHOOK_FAILURES)
def test_webhook_failure(answer, reason):
    with web_server(answer) as server:
        [line] = send(webhook=f"{server.url}/s3cret")
    assert reason in line and "s3cret" not in line
    assert len(server.requests) == 1


def test_apprise():
    with web_server(Answer()) as server:
        assert send(apprise=[apprise_url(server.url)]) == []
    [request] = server.requests
    assert (request.json["title"], request.json["message"]) == (TITLE, TEXT)


def test_each_failed_channel_gets_a_line_without_its_url(capfd):
    with refusing_url() as url, web_server(Answer()) as server:
        lines = send(webhook=f"{url}/s3cret", apprise=["nonsense://s3cret", apprise_url(server.url), apprise_url(url)])
    assert [line.partition(":")[0] for line in lines] == ["notify.webhook", "notify.apprise[0]", "notify.apprise[2]"]
    assert all("; " in line for line in lines)
    assert "s3cret" not in f"{lines}{capfd.readouterr()}{[each.json for each in server.requests]}"
    texts = sorted(each.json["message"].partition(":")[0] for each in server.requests)
    assert texts == ["needs you", "notify.apprise[0]", "notify.apprise[2]"]  # the one that works says so


def test_apprise_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    [line] = send(apprise=["nonsense://"])
    assert "herd-hooks[apprise]" in line


def test_time_limit(programs, linux, monkeypatch):
    monkeypatch.setattr(Channel, "time_limit", 0.3)
    programs("notify-send", "/bin/sleep 600")
    with web_server(Answer(hang=True)) as server:
        lines = send(desktop=True, webhook=server.url, apprise=[apprise_url(server.url)])
    assert ["no answer within 0.3 s" in line for line in lines] == [True] * 3
