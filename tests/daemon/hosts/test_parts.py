import asyncio
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from herd_hooks.client import steering
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.hosts.feed import Feed, desktop_channel
from herd_hooks.daemon.hosts.unconfirmed import judge_outcome
from herd_hooks.rules.settings import HostSettings, Settings
from herd_hooks.store.unconfirmed import Unconfirmed
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.system.remote.ssh import link_argv

YES, OPTION = (Unconfirmed("build", "%1", "q00000001", 0, "cli", *reply) for reply in [(True, None), (None, "SQLite")])
FATES = {
    "ours": (YES, {"by": "cli", "answer": "Yes", "approves": True}, True, "was given, once"),
    "a rule was first": (YES, {"by": "rule", "answer": "Yes", "approves": True}, False, "answered by rule"),
    "a no from another shell": (YES, {"by": "cli", "answer": "No", "approves": False}, False, "not given"),
    "at the pane": (YES, {"by": "pane", "answer": None}, False, "closed at the pane"),
    "our option": (OPTION, {"by": "cli", "answer": "SQLite"}, True, "was given, once"),
    "another option": (OPTION, {"by": "cli", "answer": "Postgres"}, False, "not given"),
    "the log was cleared": (YES, None, False, "look at the pane"),
    "a message that never came": (Unconfirmed("build", "%1", "m00000001", 0), None, False, "was not queued"),
}


@pytest.mark.parametrize(("unconfirmed", "entry", "has_happened", "words"), FATES.values(), ids=FATES)
def test_the_log_tells_whose_answer_it_was(unconfirmed, entry, has_happened, words):
    outcome = judge_outcome(unconfirmed, {"is_open": False, "entry": entry})
    assert (outcome.has_happened, words in outcome.words) == (has_happened, True)


def test_ssh_never_prompts_and_keeps_its_host_key_checks():
    argv = link_argv(HostSettings(ssh="me@build", socket="~/a b"))
    assert {"BatchMode=yes", "ControlPath=none"} <= set(argv) and not any("Host" in word for word in argv)
    assert argv[-3:] == ["--", "me@build", "herd-hooks -S ~/'a b' bridge"]


def test_a_session_with_a_slash_is_still_ours(herd):
    pane = herd.tmux("new-session", "-dPF", "#{pane_id}", "-s", "fix/cart", "exec cat")
    assert steering.find_pane(herd.socket, "fix/cart:0") == pane


def test_nothing_of_hosts_is_imported_without_any():
    code = "import sys, herd_hooks.daemon.worker; print([name for name in sys.modules if '.hosts' in name])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_each_shared_channel_is_left_to_one_link(anyio_backend):
    async def link(*channels):
        reader, pushed = asyncio.StreamReader(), []
        reader.feed_data(json.dumps({"ping": 1, "channels": channels}).encode() + b"\n")
        feeds.append(
            asyncio.ensure_future(Feed(engine, journal, status, pushed.append, open_feeds).serve(reader, Changes()))
        )
        await await_for(lambda: pushed, 30)
        return pushed

    def status(_):
        return {"panes": [], "questions": [], "queue": []}

    config = SimpleNamespace(settings=Settings(notify={"desktop": True, "apprise": ["json://localhost"]}))
    engine, journal = SimpleNamespace(config=config, pane_ids=list), SimpleNamespace(listeners=set())
    feeds, open_feeds = [], []
    links = [await link("webhook", "apprise", desktop_channel()), await link("webhook", "desktop of the laptop")]
    for listener in journal.listeners:
        listener({"event": "notify"})
    await await_for(lambda: all("log" in pushed[-1] for pushed in links), 30)
    assert [pushed[-1]["log"][0]["tell"] for pushed in links] == [["webhook"], ["desktop of the laptop"]]
    for feed in feeds:
        feed.cancel()
