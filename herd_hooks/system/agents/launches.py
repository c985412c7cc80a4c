"""Read how an agent's process was started: all that is needed to start it again, and no more."""

import os
from collections.abc import Mapping
from pathlib import Path

import psutil

from herd_hooks.engine.launch import Launch
from herd_hooks.screen.argv import program_of
from herd_hooks.screen.profile import Profile
from herd_hooks.screen.resuming import sort_arguments
from herd_hooks.screen.workplace import flag_values
from herd_hooks.text.variables import VARIABLE


def read_launch(profile: Profile, process: psutil.Process) -> Launch:
    """Raises psutil.Error."""
    about = process.as_dict(["cmdline", "environ", "cwd", "exe", "create_time"])
    argv, start = [*(about["cmdline"] or ())], about["cwd"] or ""
    while argv and not argv[-1].strip():  # a process that renames itself pads the name
        argv.pop()
    name, arguments = program_of(argv)
    leading = argv[: max(0, len(argv) - len(arguments) - 1)]
    found = sort_arguments(profile, arguments)
    environment = about["environ"] or {}
    own = (*leading, str(Path(start, name)) if "/" in name or leading else name)
    return Launch(
        program=(profile.conversation.program,) if profile.conversation.program else own,
        flags=found.flags,
        variables=_config_variables(profile, environment if "HOME" in environment else os.environ, start),
        folder=start if flag_values(arguments, profile.folder.flags) else "",
        executable="" if profile.conversation.program else about["exe"] or "",
        left_out=found.left_out,
        resumed=found.resumed,
        has_prompt=found.has_prompt,
        pid=process.pid,
        started_at=about["create_time"] or 0,
    )


def variable_names(profile: Profile) -> set[str]:
    """The variables that choose the agent's config."""
    shape = profile.conversation
    paths = [shape.transcript, shape.id_file, shape.process_file.path if shape.process_file else ""]
    paths += (*profile.permissions.files, profile.usage.home if profile.usage else "")
    named = (name for path in paths for name, _ in VARIABLE.findall(path))
    return {"HOME", *shape.variables, *named}


def _config_variables(profile: Profile, environment: Mapping[str, str], start: str) -> tuple[tuple[str, str], ...]:
    """Those that name a file or a folder, as whole paths. One that holds the settings themselves may hold a key too."""
    values = ((name, environment.get(name, "")) for name in sorted(variable_names(profile)))
    paths = ((name, value) for name, value in values if value and not value.lstrip().startswith("{"))
    return tuple((name, path if path.startswith(("/", "~")) else str(Path(start, path))) for name, path in paths)
