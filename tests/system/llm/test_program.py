import asyncio
from contextlib import suppress

import psutil
import pytest

from herd_hooks.rules.llm_verdict import LlmVerdict
from herd_hooks.rules.settings import LlmSettings
from herd_hooks.system.llm.client import LlmClient
from herd_hooks.system.llm.errors import LlmError

MATCH = """echo '{"match": true}'"""
MORE_THAN_A_PIPE_HOLDS = "x" * 200_000


def client(*command, timeout=20):
    return LlmClient(LlmSettings(provider="command", command=command, timeout=timeout))


def ask(llm, text="counting apples", question="What next?"):
    return asyncio.run(llm.ask(question, {}, text))


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_gets_the_redacted_prompt_on_stdin_and_no_pane(tmp_path, monkeypatch):
    monkeypatch.setenv("TMUX_PANE", "%7")
    saved = tmp_path / "$(prompt) file"
    llm = client("sh", "-c", f'cat > "$0"; echo "pane=$TMUX_PANE." >> "$0"; {MATCH}', str(saved))
    assert ask(llm, "password=hunter2") == LlmVerdict(True)
    assert all(part in saved.read_text() for part in ("untrusted", "What next?", "password=[redacted]", "pane=."))


def test_need_not_read_its_input_or_wait_for_its_children():
    assert ask(client("sh", "-c", f"sleep 600 & {MATCH}"), question=MORE_THAN_A_PIPE_HOLDS) == LlmVerdict(True)


FAILURES = {
    "missing": (["no-such-llm -p"], "cannot run `no-such-llm -p`: No such file"),
    "null byte": (["sh", "\0"], "cannot run"),
    "fails": (["sh", "-c", f"{MATCH}; echo noise >&2; echo log in first >&2; exit 3"], r"with 3 \(log in first\)"),
    "floods": (["yes"], "more than 256 kB"),
    "silent": (["true"], "it is empty"),
    "not UTF-8": (["printf", r'{"match": true, "command": "\377"}'], "Unicode"),
}


@pytest.mark.parametrize(("command", "reason"), FAILURES.values(), ids=FAILURES)
def test_failure(command, reason):
    with pytest.raises(LlmError, match=reason):
        ask(client(*command))


def test_time_limit():
    with pytest.raises(LlmError, match=r"within 0\.2 s"):
        ask(client("sleep", "600", timeout=0.2), question=MORE_THAN_A_PIPE_HOLDS)


def test_ending_a_call_kills_its_whole_group(tmp_path):
    pids = tmp_path / "pids"

    async def scenario():
        llm = client("sh", "-c", 'trap "" TERM; sleep 600 & echo $$ $! > "$0"; wait', str(pids))
        call = asyncio.create_task(llm.ask("?", {}, ""))
        await until(lambda: pids.exists() and pids.read_text())
        await llm.close()
        with pytest.raises(LlmError, match="dropped"):
            await call
        await until(lambda: all(has_ended(int(pid)) for pid in pids.read_text().split()))

    asyncio.run(scenario())
