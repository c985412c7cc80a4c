import asyncio
import logging
import ssl
import subprocess
import sys

import pytest

from herd_hooks.rules.llm_verdict import VERDICT_SCHEMA, LlmVerdict
from herd_hooks.rules.settings import LlmSettings
from herd_hooks.system.llm import server as llm_server
from herd_hooks.system.llm.client import LlmClient
from herd_hooks.system.llm.errors import LlmError
from herd_hooks.system.llm.server import endpoint_url, key_variable, retry_after
from tests.support.web_server import Answer, refusing_url, web_server

KEY = "private-0123456789"
REPLY = '{"match": true, "command": "pick", "variables": {"n": 3}}'
VERDICT = LlmVerdict(True, "pick", {"n": "3"})


def chat(content=REPLY, finish_reason="stop", **more):
    return Answer({"choices": [{"finish_reason": finish_reason, "message": {"content": content, **more}}]})


def message(text=REPLY, stop_reason="end_turn"):
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}]
    return Answer({"stop_reason": stop_reason, "content": blocks})


def failure(status, text="no", headers=None, **more):
    return Answer({"error": {"message": text, **more}}, status, headers or {})


def in_choice(error):
    return Answer({"choices": [{"error": error, "message": {"content": REPLY}}]})


def client(url, provider="openai", **settings):
    return LlmClient(LlmSettings(provider=provider, base_url=url, model="m", **settings))


def ask(llm, text="counting apples"):
    return asyncio.run(llm.ask("What next?", {"state": "stalled"}, text))


@pytest.fixture(autouse=True)
def keys_and_quick_retries(monkeypatch):
    for name in ("MY_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setattr(llm_server, "RETRY_DELAYS", (0, 0))


def test_openai_request():
    with web_server(chat(refusal=None)) as server:
        assert ask(client(f"{server.url}/v1", api_key_env="MY_KEY")) == VERDICT
    [request] = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    system, user = request.json.pop("messages")
    assert "untrusted" in system["content"]
    assert all(part in user["content"] for part in ("What next?", "state: stalled", "counting apples"))
    schema = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": VERDICT_SCHEMA}}
    assert request.json == {"model": "m", "temperature": 0, "max_tokens": 4096, "response_format": schema}


def test_anthropic_request():
    with web_server(message('{"match":true,"command":"pick","variables":[{"name":"n","value":"3"}]}')) as server:
        assert ask(client(server.url, "anthropic", api_key_env="MY_KEY")) == VERDICT
    [request] = server.requests
    assert request.path == "/v1/messages"
    assert (request.headers["x-api-key"], request.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert "untrusted" in request.json.pop("system")
    assert "counting apples" in request.json.pop("messages")[0]["content"]
    schema = {"format": {"type": "json_schema", "schema": VERDICT_SCHEMA}}
    assert request.json == {"model": "m", "temperature": 0, "max_tokens": 4096, "output_config": schema}


ADDRESSES = {
    "OpenAI": ("openai", None, "https://api.openai.com/v1/chat/completions", "OPENAI_API_KEY"),
    "spelt out": ("openai", "https://api.openai.com/", "https://api.openai.com/v1/chat/completions", "OPENAI_API_KEY"),
    "no TLS": ("openai", "http://api.openai.com/v1", "http://api.openai.com/v1/chat/completions", None),
    "look-alike": ("openai", "https://api.openai.com.test", "https://api.openai.com.test/v1/chat/completions", None),
    "whole endpoint": ("openai", "http://a.test/x/chat/completions?v=1", "http://a.test/x/chat/completions?v=1", None),
    "Anthropic": ("anthropic", None, "https://api.anthropic.com/v1/messages", "ANTHROPIC_API_KEY"),
    "with /v1": ("anthropic", "http://a.test/v1/", "http://a.test/v1/messages", None),
}


@pytest.mark.parametrize(("provider", "base_url", "url", "variable"), ADDRESSES.values(), ids=ADDRESSES)
def test_address_and_key_variable(provider, base_url, url, variable):
    settings = LlmSettings(provider=provider, base_url=base_url, model="m")
    assert (endpoint_url(settings), key_variable(settings)) == (url, variable)


@pytest.mark.parametrize(("provider", "answer"), [("openai", chat()), ("anthropic", message())])
def test_another_server_never_gets_the_vendors_key(provider, answer):
    with web_server(answer) as server:
        ask(client(server.url, provider))
    assert KEY not in str(server.requests)


@pytest.mark.parametrize(("value", "reason"), [("", "is not set"), ("two\nlines", "no key has"), ("clé", "no key has")])
def test_a_bad_key_sends_nothing(monkeypatch, value, reason):
    monkeypatch.setenv("MY_KEY", value)
    with web_server(chat()) as server, pytest.raises(LlmError, match=reason):
        ask(client(server.url, api_key_env="MY_KEY"))
    assert server.requests == []


def test_secrets_stay_here(caplog):
    caplog.set_level(logging.DEBUG)
    with web_server(chat()) as server:
        llm = client(server.url, api_key_env="MY_KEY")
        asyncio.run(llm.ask("password=one1", {"title": "password=two2"}, f"password=three3 {KEY} \udcff"))
    sent = str(server.requests[0].json)
    assert [secret for secret in ("one1", "two2", "three3", KEY) if secret in sent] == []
    assert KEY not in caplog.text


def test_a_long_text_keeps_its_end_inside_the_markers():
    with web_server(chat()) as server:
        ask(client(server.url), "first\n" + "x\n" * 50_000 + "last")
    words = server.requests[0].json["messages"][1]["content"]
    marker = words.partition("\n")[0].removeprefix("BEGIN ")
    assert f"last\nEND {marker}\n" in words
    assert "first" not in words
    assert len(words) < 12_500


def test_a_local_server_is_not_asked_through_a_proxy(monkeypatch):
    with web_server(chat()) as proxy, web_server(chat()) as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        ask(client(server.url))
    assert (len(proxy.requests), len(server.requests)) == (0, 1)


FAILURES = {
    "prose": ("openai", chat("Sure!"), "is no verdict", 1),
    "refusal": ("openai", chat(None, refusal="I cannot"), "refused", 1),
    "filtered": ("openai", chat(finish_reason="content_filter"), "refused", 1),
    "length": ("openai", chat(finish_reason="length"), "cut short", 1),
    "Anthropic refusal": ("anthropic", message(stop_reason="refusal"), "refused", 1),
    "Anthropic length": ("anthropic", message(stop_reason="max_tokens"), "cut short", 1),
    "the other API": ("anthropic", chat(), "check llm.provider", 1),
    "a web page": ("openai", Answer(b"<html>"), "check llm.provider", 1),
    "no choices": ("openai", Answer({"choices": []}), "check llm.provider", 1),
    "an error under 200": ("openai", failure(200, "upstream down"), "upstream down", 1),
    "a lasting error under 200": ("openai", failure(200, "gone", code=502), r"HTTP 502 \(gone\)", 3),
    "an error beside a verdict": ("openai", in_choice({"code": "400", "message": "bad"}), r"HTTP 400 \(bad\)", 1),
    "a choice that failed": ("openai", chat(finish_reason="error"), "in the middle", 1),
    "only thoughts": (
        "openai",
        chat([{"type": "thinking", "thinking": [{"type": "text", "text": REPLY}]}]),
        "empty",
        1,
    ),
    "no room at all": ("openai", failure(400, "exceeds the context length"), "does not fit", 1),
    "huge": ("openai", Answer(b" " * 300_000), "more than 256 kB", 1),
    "broken off": ("openai", Answer(b"{", headers={"content-length": "9"}), "no complete reply", 1),
    "redirect": ("openai", Answer(status=307, headers={"location": "/elsewhere"}), "not followed", 1),
    "bad key": ("openai", failure(401, f"wrong key {KEY[:9]}***"), "HTTP 401; check the key", 1),
    "key echoed": ("openai", failure(404, f"no\nmodel \x1b {KEY}"), r"\(no model \\u001b \[redacted\]\)", 1),
    "no credit": ("openai", failure(429, code="insufficient_quota"), "billing", 1),
    "spend cap": ("anthropic", failure(429, details={"error_code": "enforced_spend_limit_reached"}), "billing", 1),
    "overloaded": ("anthropic", failure(529, "Overloaded"), r"HTTP 529 \(Overloaded\)", 3),
    "told not to retry": ("anthropic", failure(500, headers={"x-should-retry": "false"}), "HTTP 500", 1),
    "the same complaint again": ("openai", failure(400, "bad temperature"), "HTTP 400", 2),
}


@pytest.mark.parametrize(("provider", "answer", "reason", "requests"), FAILURES.values(), ids=FAILURES)
def test_failure(provider, answer, reason, requests):
    with web_server(answer) as server, pytest.raises(LlmError, match=reason) as caught:
        ask(client(server.url, provider, api_key_env="MY_KEY"))
    line = str(caught.value)
    assert line.isprintable() and "; " in line and KEY[:9] not in line
    assert len(server.requests) == requests


def test_no_server():
    with refusing_url() as url, pytest.raises(LlmError, match="cannot be reached"):
        ask(client(url))


@pytest.mark.parametrize("url", ["http://", "http://[::1", "http://127.0.0.1:port", "http://127.0.0.1:99999"])
def test_bad_url(url):
    with pytest.raises(LlmError, match="valid URL"):
        ask(client(url))


LACKING = {
    "temperature": ("openai", "Unsupported value: 'temperature' does not support 0", "temperature"),
    "token limit": ("openai", "Unsupported parameter: 'max_tokens'", "max_tokens"),
    "schema": ("openai", "'response_format' of type 'json_schema' is not supported", "response_format"),
    "Anthropic temperature": ("anthropic", "`temperature` is deprecated for this model", "temperature"),
    "Anthropic schema": ("anthropic", "this model does not support output format", "output_config"),
}


@pytest.mark.parametrize(("provider", "complaint", "field"), LACKING.values(), ids=LACKING)
def test_leaves_out_what_the_model_lacks_from_then_on(provider, complaint, field):
    with web_server(failure(400, complaint), chat() if provider == "openai" else message()) as server:
        llm = client(server.url, provider)
        assert [ask(llm), ask(llm)] == [VERDICT, VERDICT]
    assert [field in request.json for request in server.requests] == [True, False, False]


def test_the_text_chunks_of_a_list_are_the_reply():
    chunks = [{"type": "thinking", "thinking": []}, *({"type": "text", "text": part} for part in REPLY.partition(","))]
    with web_server(chat(chunks)) as server:
        assert ask(client(server.url)) == VERDICT


def test_a_passing_error_under_200_is_retried():
    with web_server(in_choice({"code": 502}), failure(200, code=429), chat()) as server:
        assert ask(client(server.url)) == VERDICT


def counted(tokens, content=REPLY):
    return Answer(chat(content).body | {"usage": {"prompt_tokens": tokens}})


TOO_LONG = {
    "cut to half": counted(2050, '{"match": false}'),
    "cut to the whole": counted(4096, "no instructions"),
    "refused by Ollama": failure(400, "the input length exceeds the context length"),
    "refused by llama.cpp": failure(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
}


@pytest.mark.parametrize("line", ["10:00:07 GET /orders/1007 200\n", "继续运行测试\n"])
@pytest.mark.parametrize("first", TOO_LONG.values(), ids=TOO_LONG)
def test_a_prompt_that_was_too_long_is_made_to_fit_from_then_on(first, line):
    with web_server(first, counted(2050)) as server:
        llm = client(server.url)
        assert [ask(llm, line * 2000 + "last") for _ in range(2)] == [VERDICT, VERDICT]
    whole, *fitted = (request.json["messages"][1]["content"] for request in server.requests)
    assert len(fitted) == 2 and len(whole) > 12_000
    assert all(2_000 < len(each) < 4_500 and "last\nEND" in each for each in fitted)


def test_a_large_context_gets_the_whole_prompt():
    with web_server(counted(9_500)) as server:
        ask(client(server.url), "10:00:07 GET /orders/1007 200\n" * 2000)
    assert len(server.requests) == 1


def test_calls_share_one_set_of_certificates(monkeypatch):
    with web_server(chat()) as server:
        ask(client(server.url))
        monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", None)
        assert ask(client(server.url)) == VERDICT


def test_retries_after_a_short_retry_after():
    with web_server(failure(429, headers={"retry-after": "0.01"}), failure(503), chat()) as server:
        assert ask(client(server.url)) == VERDICT


def test_a_long_retry_after_holds_later_calls_back():
    async def twice(llm):
        for reason in ("HTTP 429", "no calls for another"):
            with pytest.raises(LlmError, match=reason):
                await llm.ask("?", {}, "")

    with web_server(failure(429, headers={"retry-after": "600"}), chat()) as server:
        asyncio.run(twice(client(server.url)))
    assert len(server.requests) == 1


RETRY_AFTER = {
    "seconds": ({"retry-after": "7"}, 7),
    "milliseconds win": ({"retry-after": "7", "retry-after-ms": "6500"}, 6.5),
    "date": ({"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT"}, 20),
    "past date": ({"retry-after": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
    "endless": ({"retry-after": "inf"}, 3600),
    "nonsense": ({"retry-after": "nan", "retry-after-ms": "-1"}, None),
    "absent": ({}, None),
}


@pytest.mark.parametrize(("headers", "seconds"), RETRY_AFTER.values(), ids=RETRY_AFTER)
def test_retry_after(headers, seconds):
    assert retry_after(headers, now=100) == seconds


def test_time_limit():
    with web_server(Answer(hang=True)) as server, pytest.raises(LlmError, match=r"within 0\.2 s"):
        ask(client(server.url, timeout=0.2))


def test_a_hung_call_delays_no_other_and_ends_on_close_or_cancel():
    async def scenario(server):
        llm = client(server.url)
        closed, cancelled = (asyncio.create_task(llm.ask("?", {}, "")) for _ in range(2))
        async with asyncio.timeout(20):
            while len(server.requests) < 2:
                await asyncio.sleep(0.005)
        assert await llm.ask("?", {}, "") == VERDICT
        cancelled.cancel()
        await llm.close()
        return await asyncio.gather(closed, cancelled, return_exceptions=True)

    with web_server(Answer(hang=True), Answer(hang=True), chat()) as server:
        assert list(map(type, asyncio.run(scenario(server)))) == [LlmError, asyncio.CancelledError]


def test_the_http_stack_is_imported_late_and_off_the_loop():
    script = """
import asyncio, sys, threading
from herd_hooks.rules.settings import LlmSettings
from herd_hooks.system.llm.client import LlmClient

def spy(event, details):
    if event == "import" and threading.current_thread() is threading.main_thread():
        print(details[0])

llm = LlmClient(LlmSettings(provider="openai", model="m", base_url=sys.argv[1]))
assert "httpx" not in sys.modules
sys.addaudithook(spy)
asyncio.run(llm.ask("?", {}, ""))
"""
    with web_server(chat()) as server:
        imported = subprocess.check_output([sys.executable, "-c", script, server.url], text=True).split()
    assert not {name.partition(".")[0] for name in imported} & {"httpx", "httpcore", "h11", "anyio", "certifi"}
