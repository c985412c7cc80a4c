"""The table of requests, and the control server that goes by it."""

import asyncio
import json
import subprocess
import sys
from typing import get_type_hints
from unittest.mock import MagicMock, Mock

import pytest

from herd_hooks.client import following, local, replies, requests
from herd_hooks.client.validation import adapter_of, read_request, reply_type
from herd_hooks.daemon.changes import Changes
from herd_hooks.daemon.control_server import ControlServer
from herd_hooks.daemon.handlers.serving import Client
from herd_hooks.daemon.handlers.status import StatusHandlers
from herd_hooks.daemon.handlers.wiring import make_control_server
from herd_hooks.errors import HerdError

HANDLERS = make_control_server(*(MagicMock() for _ in range(8)))._handlers


@pytest.mark.parametrize("row", requests.TABLE.values(), ids=requests.TABLE)
def test_a_row_has_one_handler_which_returns_its_reply(row):
    is_stream = issubclass(row, requests.Stream)
    home = HANDLERS if row.needs_daemon else following.LOCAL_STREAMS if is_stream else local.WORK
    assert [each for each in (HANDLERS, following.LOCAL_STREAMS, local.WORK) if row in each] == [home]
    assert adapter_of(row.as_dataclass()).json_schema() and adapter_of(reply_type(row)).json_schema()
    if not is_stream:
        assert get_type_hints(home[row], localns={"replies": replies})["return"] is reply_type(row)


def test_a_request_arrives_as_it_was_made_and_defaults_are_not_sent():
    sent = requests.SetMode("%1", "pane", None)
    assert sent.arguments() == {"pane": "%1", "scope": "pane", "mode": None}
    assert vars(read_request({"request": "mode", "limit": 5.0, **sent.arguments()})) == vars(sent)


def test_addresses_name_one_host():
    host, plain = requests.Send(["build/%1", "build/%2"], "a/b").split_host()
    assert (host, plain.arguments()) == ("build", {"panes": ["%1", "%2"], "text": "a/b"})
    assert requests.Cancel("build/").split_host()[1].pane is None
    with pytest.raises(HerdError, match="several hosts"):
        requests.Send(["build/%1", "%2"], "").split_host()


def served(line, handlers, folder):
    """The reply to one line, and what was logged as a fault."""

    async def scenario():
        control = ControlServer(handlers, Mock(), journal, lambda: None, [])
        async with await asyncio.start_unix_server(control.serve, folder / "s"):
            reader, writer = await asyncio.open_unix_connection(folder / "s")
            writer.write(line.encode() + b"\n")
            reply = json.loads(await reader.read())
            writer.close()
            return reply

    journal = Mock()
    return asyncio.run(scenario()), [call.args[1] for call in journal.fault.call_args_list]


MALFORMED = {
    "{": "send one line of JSON",
    "[]": "send one line of JSON",
    '{"request": "fly"}': "does not know the request 'fly'",
    '{"request": "why"}': "pane: Field required",
    '{"request": "why", "pane": 1}': "pane: Input should be a valid string",
    '{"request": "send", "panes": ["%1"], "text": "x", "later": 1}': "knows no 'later' for `send`, so nothing was done",
    '{"request": "cancel", "limit": "soon"}': "malformed",
    '{"request": "cancel", "limit": 0}': "took too long",
    '{"request": "why", "pane": "build/%1"}': "no host 'build'",
    '{"request": "find", "target": "%1"}': "only passes `find` on",
}


@pytest.mark.parametrize("line", MALFORMED)
def test_a_bad_request_is_refused_with_its_cause(line, tmp_path):
    reply, faults = served(line, {}, tmp_path)
    assert MALFORMED[line] in reply["error"] and faults == []


@pytest.mark.parametrize("error", [KeyError("ours"), ValueError(), TypeError(), FileNotFoundError()], ids=repr)
def test_an_error_of_ours_is_logged_and_not_blamed_on_the_request(error, tmp_path):
    reply, faults = served('{"request": "inbox"}', {requests.Inbox: Mock(side_effect=error)}, tmp_path)
    assert "internal error" in reply["error"] and faults == [error]


def test_a_watcher_that_is_behind_gets_only_the_latest_status():
    async def change(summary):
        engine.summary.return_value = summary
        changes.gathered.announce()
        for _ in range(5):
            await asyncio.sleep(0)

    async def scenario():
        reading = asyncio.Event()
        client = Client(asyncio.StreamReader(), Mock(drain=reading.wait))
        client.push = lambda message: pushed.append(message["status"]["summary"])
        parts = {name: MagicMock() for name in ("about", "feed", "journal", "timed", "unwatched", "problems", "hub")}
        watching = asyncio.create_task(StatusHandlers(engine=engine, changes=changes, **parts).watch(asked, client))
        for summary in "abc":
            await change(summary)
        reading.set()
        await change("d")
        watching.cancel()

    engine, changes, asked, pushed = MagicMock(), Changes(), requests.Watch(), []
    asyncio.run(scenario())
    assert pushed == ["a", "d"]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("cli.main, herd_hooks.cli.quick_hook", "pydantic asyncio dataclasses click"),
        ("cli.commands.answer, herd_hooks.cli.commands.pause, herd_hooks.client.local", "pydantic"),
        ("cli.commands.inbox", "pydantic subprocess"),
    ],
)
def test_frequent_commands_import_nothing_heavy(modules, unwanted):
    code = f"import sys, herd_hooks.{modules}; print([each for each in {unwanted.split()} if each in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
