"""Learn from the log which commands the person keeps approving."""

from collections import Counter
from dataclasses import dataclass

from herd_hooks.api.editing import Change, refuse
from herd_hooks.engine.config import Config, allowing
from herd_hooks.errors import HerdError
from herd_hooks.guard.commands import judge
from herd_hooks.guard.secrets import REDACTED
from herd_hooks.log.entries import Entry, LogFilter
from herd_hooks.store.log_reader import read_last
from herd_hooks.system.config.allowing import allow_in_project
from herd_hooks.system.config.files import SETTINGS
from herd_hooks.system.config.loading import load_config, real_folder
from herd_hooks.system.machine.address import find_socket
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.system.machine.places import state_dir

APPROVALS = 3
_NOT_THE_PERSON = ("rule", "script")


@dataclass(frozen=True)
class Suggestion:
    """The person has approved the command `allow` that many times in the folder `project`."""

    allow: str
    project: str
    approved: int


def list_suggestions(*, socket: str | None = None) -> list[Suggestion]:
    """The commands that the person approved three times in a project and never refused there, most often first."""
    return _suggestions(_config(), socket)


def accept_suggestion(command: str, *, project: str | None = None, socket: str | None = None) -> Change:
    """Allow just that command in its project. `project` is a folder, needed if it is suggested for several."""
    config = _config()
    roots = [each.project for each in _suggestions(config, socket) if each.allow == command.strip()]
    if project is not None:
        folder = real_folder(project)
        roots = [root for root in roots if root in (folder, config.project_root(folder, find_checkout(folder)))]
    if not roots:
        where = f" in {project}" if project else ""
        raise HerdError(f"{command!r} is not suggested{where}; `herd-hooks suggest` lists what is")
    if roots[1:]:
        raise HerdError(f"{command!r} is suggested in {' and '.join(roots)}; name one with --in")
    return allow_in_project(config, roots[0], command)


def _config() -> Config:
    """Without the settings, neither the projects nor what they deny would be known."""
    loaded = load_config()
    refuse([problem for problem in loaded.problems if problem.file.endswith(f"/{SETTINGS}")])
    return loaded.config


def _suggestions(config: Config, socket: str | None) -> list[Suggestion]:
    approved, refused, sandboxed = Counter[tuple[str, str]](), set(), set()
    answers = read_last(state_dir(find_socket(socket)), None, LogFilter(events=("answered",)))
    for entry in filter(_is_about_command, answers):
        key = (entry["subject"].strip(), entry["project"])
        if _is_refusal(entry):
            refused.add(key)
        elif entry.get("approves") is True and entry.get("by") not in _NOT_THE_PERSON and not entry.get("truncated"):
            approved[key] += 1
            if config.profile(entry.get("agent") or "").permissions.leaves_sandbox:
                sandboxed.add(key)
    return [
        Suggestion(command, root, count)
        for (command, root), count in approved.most_common()
        if count >= APPROVALS
        and (command, root) not in refused
        and _would_help(config, root, command, leaves_sandbox=(command, root) in sandboxed)
    ]


def _is_about_command(entry: Entry) -> bool:
    return entry.get("kind") == "permission" and all(isinstance(entry.get(key), str) for key in ("subject", "project"))


def _is_refusal(entry: Entry) -> bool:
    """Also a no that says more, such as "No, and tell it what to do"."""
    return entry.get("approves") is False or str(entry.get("answer") or "").lower().startswith("no")


def _would_help(config: Config, root: str, command: str, *, leaves_sandbox: bool) -> bool:
    """Whether the guard asks about the command now, and would allow it with an entry."""
    checkout = find_checkout(root)
    policy = config.policy_for(root, checkout)
    now, then = judge(command, policy), judge(command, allowing(policy, command))
    is_asked = now.verdict == "ask" or (leaves_sandbox and now.runs_project_code)
    return is_asked and then.verdict == "allow" and REDACTED not in command
