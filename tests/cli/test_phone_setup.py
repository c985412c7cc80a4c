import json
import stat
import sys

import click
import pytest

from herd_hooks.cli.commands import phone
from herd_hooks.system.config import editing
from herd_hooks.system.config.loading import load_config
from tests.support.config_folder import config_folder  # noqa: F401


@pytest.fixture
def tried(monkeypatch, capsys):
    """What had been printed at each test push. Nothing is sent."""
    printed = []

    async def try_out(_):
        printed.append(capsys.readouterr().out)

    monkeypatch.setattr(phone, "try_out", try_out)
    return printed


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_public_server_is_not_picked_unasked(folder, tried):
    status, out, error = folder.cli("phone", "--answers")
    assert (status, tried, "Google" in out) == (1, [], True)
    assert "--server https://ntfy.sh" in error and not (folder.path / "settings.json").exists()


@pytest.mark.parametrize("agrees", [True, False])
def test_at_a_terminal_it_is_asked_for(folder, tried, monkeypatch, agrees):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(click, "confirm", lambda _: agrees)
    assert folder.cli("phone", "--no-answers")[0] == (0 if agrees else 1)
    assert ["no commands" in each for each in tried] == [True] * agrees


def test_what_the_public_server_gets_is_said_before_the_first_push(folder, tried):
    assert folder.cli("phone", "--server", "https://ntfy.sh")[0] == folder.cli("phone", "--answers")[0] == 0
    assert folder.cli("phone", "--server", "https://ntfy.example.com")[0] == 0
    assert [("Google" in each, "each dialog and its command" in each) for each in tried] == [
        (True, False),
        (True, True),
        (False, False),
    ]


def test_the_topic_is_never_written_to_a_file_that_others_can_read(folder, tried, monkeypatch):
    (path := folder.write("settings.json", {})).chmod(0o644)
    modes, write = [], editing.write_atomically
    monkeypatch.setattr(editing, "write_atomically", lambda *given: (write(*given), modes.append(mode_of(path))))
    assert folder.cli("phone", "--server", "https://ntfy.example.com")[0] == 0
    assert modes == [0o600]


@pytest.mark.parametrize(
    ("notify", "mode"),
    [({"ntfy": {"topic": "herd-1"}}, 0o600), ({"webhook": "https://example.com/t"}, 0o600), ({"bell": False}, 0o644)],
)
def test_settings_from_an_earlier_release_become_private_and_keep_working(folder, notify, mode):
    (path := folder.write("settings.json", {"notify": notify})).chmod(0o644)
    loaded = load_config()
    assert (mode_of(path), loaded.problems, json.loads(path.read_text())) == (mode, [], {"notify": notify})
    assert loaded.config.settings.notify.model_dump(exclude_defaults=True) == notify
