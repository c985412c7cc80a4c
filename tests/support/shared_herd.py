"""One daemon for many tests in turn, since starting one costs more than most tests do."""

import shutil

from herd_hooks.client import control
from herd_hooks.store.log_reader import LogReader
from tests.support.herd import Herd, until

_SET_BY_THE_DAEMON = ("@herd-summary", "@herd-state", "@herd-mark")


class SharedHerd(Herd):
    """To a test it looks like a new `Herd`, but that its daemon runs before `start`, and pane ids go on counting."""

    def __enter__(self):
        super().__enter__()
        super().start()
        (store,) = until(lambda: list(self.home.glob("state/herd-hooks/*/store.db")))
        self._log = LogReader(store.parent)
        self._entries, self._own_files, self._as_new = (
            self._log.last(None),
            {*self.home.iterdir()},
            self._lasting_state(),
        )
        return self

    def start(self, *rules):
        if rules:
            self.rules(*rules)
        for _ in range(2):  # the first load may have begun before the test's files were written
            self._reload()
        self._log.read_new()
        self._entries = []

    def entries(self):
        self._entries += self._log.read_new()
        return list(self._entries)

    def tidy(self):
        """Take away a test's panes, clients and files. False if it has changed more than those."""
        self.close_viewers()
        self.tmux("kill-session", "-at", "main", ";", "kill-window", "-at", "main:0", ";", "kill-pane", "-at", "%0")
        for path in {*self.home.iterdir(), *self.config.iterdir()} - self._own_files:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        self.settings()
        self._reload()
        until(lambda: len(self.status()["panes"]) == 1 and not self.tmux("list-clients"))
        self.check_no_traceback()
        status = self.status()  # a dead agent's question and its tasks outlive their pane
        return not (status["questions"] or status["queue"]) and self._lasting_state() == self._as_new

    def _reload(self):
        name = f"load-{next(self._numbers)}"
        self.write(f"modes/{name}.json", {"version": 1})
        until(lambda: control.refresh(self.socket) or name in self.status()["modes"])

    def _lasting_state(self):
        scopes = (("-g",), ("-gw",), ("-t", "main"), ("-wt", "%0"), ("-pt", "%0"))
        shown = self.tmux(*(word for scope in scopes for word in ("show", "-H", *scope, ";")), "list-keys")
        return self.daemon_pid, [line for line in shown.split("\n") if not line.startswith(_SET_BY_THE_DAEMON)]
