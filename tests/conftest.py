import gc

import pytest

from tests.support.herd import Herd


def pytest_configure():
    """Collecting cycles at the usual rate, among thousands of tests and widgets, takes a fifth of the time."""
    gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _private_environment(tmp_path_factory, monkeypatch):
    """No test may reach the user's config, log or tmux server by accident."""
    home = tmp_path_factory.getbasetemp() / "home"
    for name in ("TMUX", "TMUX_PANE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "TMUX_TMPDIR"):
        monkeypatch.setenv(name, str(home / name.lower()))


@pytest.fixture
def herd():
    with Herd() as private:
        yield private
