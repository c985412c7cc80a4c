"""`start` and `stop` at once, many times. It takes about a minute."""

from concurrent.futures import ThreadPoolExecutor

from herd_hooks.tools.strays import find_processes
from tests.support.herd import YES


def test_start_beside_stop_leaves_one_daemon(herd):
    herd.start(YES)
    for _ in range(5):
        with ThreadPoolExecutor(6) as pool:
            said = [done.stderr for done in pool.map(herd.cli, ["stop", "start"] * 3)]
        assert "Traceback" not in "".join(said)
        assert herd.cli("start").returncode == 0
        assert herd.asker().reads() == ["y"]
        assert find_processes(herd.socket, "worker") == [herd.daemon_pid]
