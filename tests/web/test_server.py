"""What the server lets in, over real HTTP."""

import json
import re
import stat
import subprocess
from pathlib import Path

import pytest

from herd_hooks import web
from herd_hooks.web.addresses import announcing, served_at
from herd_hooks.web.gate import MOST_FAILURES
from herd_hooks.web.screens import styled_rows
from tests.support.herd import YES, Herd, until
from tests.web.browsing import Served
from tests.web.panes import agent, question_of

ROUTES = ("events", "screen", "questions", "rearm", "ending", "modes", "report", "answer", "send", "pause", "nothing")
ROUTES += ("tasks", "retry", "front", "dequeue", "forget", "mode")


def test_without_the_token_every_route_refuses_and_the_owner_is_not_locked_out(served):
    wrong = ("", "Bearer ", f"Bearer {served.token[:-1]}", served.token)
    refusals = [
        served.web.request(method, f"api/{route}?token={served.token}", headers={"Authorization": given.strip()})
        for route in ROUTES
        for method, given in zip(("GET", "POST") * 2, wrong, strict=True)
    ]
    assert {each.status_code for each in refusals} <= {401, 429}
    assert {each.status_code for each in refusals[MOST_FAILURES:]} == {429}
    assert served.web.get("api/questions").json() == {"questions": []}


def test_a_foreign_origin_or_host_answers_nothing_even_with_the_token(herd, served):
    pane = agent(herd, "make deploy")
    yes = {"question": question_of(pane)["id"], "yes": True}
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": f"other.example:{served.port}", "Origin": f"http://other.example:{served.port}"},
        {"Host": "127.0.0.1.other.example"},
    ):
        assert served.web.post("api/answer", json=yes, headers=headers).status_code == 403
        assert served.web.get("", headers=headers).status_code == 403
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert served.web.post("api/answer", json=yes | {"yes": False}, headers=forwarded).status_code == 200
    assert pane.reads() == ["No"]


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("answer", "{", 400, "the body"),
        ("answer", {"question": "%0", "yes": True}, 400, "question"),
        ("answer", {"question": "q00000000", "yes": "no"}, 400, "yes"),
        ("answer", {"question": "q00000000", "yes": True}, 409, "no key was sent"),
        ("send", {"pane": "%0", "text": "x" * 70_000}, 413, "send less"),
        ("send", {"pane": "%0", "text": " "}, 409, "empty"),
        ("send", {"pane": "%0", "text": "Do it", "check": "true"}, 400, "check"),
        ("send", {"pane": "%0", "text": "no items", "is_list": True}, 409, "has no items"),
        ("retry", {"ids": ["m00000000"]}, 409, "no task"),
        ("pause", {"pane": "%0; kill-server", "paused": True}, 400, "pane"),
        ("pause", {"pane": "%999", "paused": True}, 409, "%999"),
        ("pause", {"pane": "nowhere/%0", "paused": True}, 409, "nowhere"),
        ("mode", {"pane": "%0", "scope": "pane", "mode": "turbo"}, 409, "auto"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_explained(served, route, body, status, words):
    reply = served.web.post(f"api/{route}", content=body if isinstance(body, str) else json.dumps(body))
    assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text


def test_the_files_carry_the_policy_and_nothing_else_is_served(served):
    assert "default-src 'none'" in served.web.get("").headers["content-security-policy"]
    assert served.web.get("%2e%2e/tokens.py").status_code == 404


def test_a_new_token_ends_the_old_ones_stream_and_no_daemon_is_told():
    with Herd() as herd, Served(herd) as served:
        assert served.web.get("api/questions").status_code == 503
        assert "choose another --port" in herd.cli("web", "--port", served.port).stderr
        with served.web.stream("GET", "api/events") as events:
            lines = events.iter_lines()
            assert "herd-hooks start" in next(lines)
            address = herd.cli("web", "--new-token", "--url", "https://desk.example").stdout.split()[0]
            list(lines)
        assert address.startswith("https://desk.example/#token=") and served.token not in address
        assert served.web.get("api/questions").status_code == 401
        (stored,) = herd.home.glob("state/*/*/web-token.json")
        assert stat.S_IMODE(stored.stat().st_mode) == 0o600


def test_only_a_server_that_runs_has_an_address(tmp_path):
    (killed := tmp_path / "web-1.url").write_text("http://127.0.0.1:1/")
    with announcing(tmp_path, "https://desk.example/"):
        assert served_at(tmp_path) == ["https://desk.example/"] and not killed.exists()
    assert served_at(tmp_path) == []


def test_no_script_has_a_lookbehind_which_older_safari_cannot_parse():
    scripts = {path.name: path.read_text() for path in Path(web.__file__).with_name("static").glob("*.js")}
    assert "dom.js" in scripts and [name for name, text in scripts.items() if re.search(r"\(\?<[=!]", text)] == []


def test_a_daemon_at_work_has_imported_neither_the_page_nor_the_phone():
    with Herd() as herd, (herd.home / "imports").open("w+") as imports:
        herd.rules(YES | {"do": [{"notify": "it asks"}]})
        argv, environment = ["herd-hooks", "-S", herd.socket, "run"], {"PYTHONPROFILEIMPORTTIME": "1"}
        with subprocess.Popen(argv, env=herd.environment | environment, stdout=imports, stderr=imports):
            try:
                until(herd.status)
                herd.asker().logs("notify")
            finally:
                herd.cli("stop")
        modules = set(re.findall(r"(?m)\| +([\w.]+)$", (herd.home / "imports").read_text()))
    assert "herd_hooks.daemon.publisher" in modules
    assert [
        each for each in modules if re.search(r"\.web\b|\.phone|telegram|ntfy|^(starlette|uvicorn|segno|httpx)", each)
    ] == []


def test_a_screen_is_text_and_numbers():
    link = "\x1b]8;;javascript:alert(1)\x1b\\here\x1b]8;;\x1b\\"
    assert styled_rows(f"\x1b[1;38;2;200;100;50m<b>\n\x1b[m{link}\n\n") == [
        [{"text": "<b>", "colour": (200, 100, 50), "bold": True}],
        [{"text": "here"}],
    ]
