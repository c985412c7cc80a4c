import pytest
from textual.notifications import Notification

from herd_hooks.client import following
from herd_hooks.ui import tester
from tests.support.config_folder import config_folder  # noqa: F401
from tests.ui.driving import ScriptedDaemon


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _quick_and_private(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(following, "RETRY_AFTER", 0.2)
    monkeypatch.setattr(tester, "_BETWEEN_TRIALS", 0)
    monkeypatch.setattr(Notification, "time_left", 3600)  # or a slow machine would miss a toast


@pytest.fixture
async def daemon(herd):
    scripted = ScriptedDaemon(herd.socket)
    await scripted.start()
    yield scripted
    await scripted.stop()
    scripted.folder.rmdir()
