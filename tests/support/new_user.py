"""A home in which tmux is not running yet, and will read its usual tmux.conf when it does."""

import os
import shutil
from pathlib import Path

from tests.support.herd import YES, Herd, until

TMUX = shutil.which("tmux")
BARE_PATH = f"{Path(TMUX).parent}{os.pathsep}{os.defpath}"


class NewUser(Herd):
    def __enter__(self):
        return self

    def start_tmux(self, *flags, path=BARE_PATH):
        """By default herd-hooks is not on the server's PATH."""
        self.run(TMUX, "-u", "-S", self.socket, *flags, "new-session", "-ds", "main", "exec cat", PATH=path)

    def check_main_job(self, seconds=30):
        self.rules(YES)
        until(lambda: self.status().get("panes"), seconds)
        assert self.asker().reads() == ["y"]
