import contextlib
import gc

import pytest

from tests.support.herd import Herd
from tests.support.shared_herd import SharedHerd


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


@pytest.fixture(scope="session")
def spare_herds():
    """What the last test that shares its daemon has left as good as new, with the way to close it."""
    spares = []
    yield spares
    for _, closing in spares:
        closing.close()


@pytest.fixture
def herd(request, spare_herds):
    if not request.node.get_closest_marker("shares_daemon"):
        with Herd() as private:
            yield private
        return
    shared, closing = spare_herds.pop() if spare_herds else (None, contextlib.ExitStack())
    with closing:
        shared = shared or closing.enter_context(SharedHerd())
        yield shared
        if shared.tidy():
            spare_herds.append((shared, closing.pop_all()))
