import pytest

from tests.support.herd import Herd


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
