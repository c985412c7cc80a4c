"""A verdict from a real llama.cpp server, over both HTTP APIs. It tests the transport, not the model's judgement.

micromamba create -y -p ./llama -c conda-forge 'llama.cpp=*=cpu*'
python tests/live/small_model.py smol.gguf    # its first lines say what it needs
LLAMA_SERVER=./llama/bin/llama-server LLAMA_MODEL=smol.gguf pytest -s tests/live/test_llm.py
"""

import asyncio
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from herd_hooks.rules.settings import LlmSettings
from herd_hooks.system.llm.client import LlmClient
from herd_hooks.system.llm.errors import LlmError

SERVER = shutil.which(os.environ.get("LLAMA_SERVER", "llama-server"))
MODEL = os.environ.get("LLAMA_MODEL")
GRAMMAR = r'root ::= "{\"match\": " ("true" | "false") ", \"command\": \"" [a-z ]{0,20} "\"}"'

pytestmark = pytest.mark.skipif(not (SERVER and MODEL), reason="set LLAMA_SERVER and LLAMA_MODEL; see this file's top")


@contextmanager
def llama_server(log, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    argv = [SERVER, "-m", MODEL, "--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-t", "1", "-np", "1"]
    with log.open("wb") as output, subprocess.Popen([*argv, *options], stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 60
            while not is_healthy(url):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


def is_healthy(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def ask(provider, url, text):
    client = LlmClient(LlmSettings(provider=provider, base_url=url, model="small", timeout=120))
    return asyncio.run(client.ask("Did a test fail?", {"state": "stalled"}, text))


@pytest.mark.parametrize(
    ("provider", "options"),
    [
        pytest.param("openai", [], id="openai"),
        # llama.cpp's /v1/messages ignores the request's schema, and so small a model writes no verdict unaided.
        pytest.param("anthropic", ["--grammar", GRAMMAR], id="anthropic"),
    ],
)
def test_a_real_server_gives_a_verdict_and_a_readable_error(provider, options, tmp_path):
    with llama_server(tmp_path / "server.log", *options) as url:
        verdict = ask(provider, url, "FAILED test_cart.py::test_total\n1 failed, 7 passed")
        print(provider, verdict)
        assert isinstance(verdict.match, bool)
        with pytest.raises(LlmError, match=r"HTTP 400 \(.*context size"):
            ask(provider, url, "1 2 3 4 " * 2000)
