"""The commits that were made in a checkout during some time, from its own reflog. Nothing is written."""

import math
import os
import re
import subprocess

_MOST_ENTRIES = 500
_ENTRY = re.compile(r"([0-9a-f]+) HEAD@\{(\d+)\} (commit(?: \(\w+\))?|cherry-pick|revert): (.*)")


def commits_between(folder: str, began: float, ended: float) -> list[dict[str, str]]:
    """Oldest first, each with its `id` and `subject`. There are none if git or the checkout is missing."""
    # Each worktree has its own reflog of HEAD, which tells a commit made there from one that was pulled in.
    argv = ["git", "log", "-g", f"-n{_MOST_ENTRIES}", "--no-show-signature", "--date=unix", "--format=%h %gd %gs"]
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        listed = subprocess.run(
            [*argv, "HEAD", "--"],
            cwd=folder,
            env=environment,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    commits: list[dict[str, str]] = []
    for entry in map(_ENTRY.fullmatch, reversed(listed.stdout.decode(errors="replace").split("\n"))):
        if entry and math.floor(began) <= int(entry[2]) <= ended:
            if entry[3] == "commit (amend)":
                del commits[-1:]
            commits.append({"id": entry[1], "subject": entry[4][:200]})
    return commits
