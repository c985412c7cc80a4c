import pytest
from click.testing import CliRunner

from herd_hooks.cli.commands import send

TEXT = "Fix this:\nrename “Müller’s café”"


@pytest.fixture
def queued(monkeypatch):
    texts = []
    monkeypatch.setattr(send, "find_pane", lambda *_: "%1")
    monkeypatch.setattr(send, "send_tasks", lambda _socket, order: texts.extend(order.texts) or [])
    return texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_task_in_unicode_is_read_as_it_was_saved(queued, encoding):
    CliRunner().invoke(send.command, ["-"], input=TEXT.replace("\n", "\r\n").encode(encoding))
    assert queued == [TEXT]


@pytest.mark.parametrize(
    "argument", ["-", TEXT.encode("cp1252").decode(errors="surrogateescape")], ids=["file", "word"]
)
def test_a_task_in_a_legacy_encoding_is_refused_with_the_cause(queued, argument):
    result = CliRunner().invoke(send.command, [argument], input=TEXT.encode("cp1252"))
    assert queued == []
    assert "not UTF-8 (line 2)" in str(result.exception)
