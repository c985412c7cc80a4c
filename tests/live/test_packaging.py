"""Every way to install runs the main job, and an upgrade keeps a pending action. It needs a package index.

    PYTHONS=/path/to/python3.11:/path/to/python3.12 pytest tests/live/test_packaging.py

Interpreters come from PYTHONS, or else from PATH, as pipx and uv do. Whatever is missing is skipped.
"""

import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from herd_hooks.client import control
from tests.support.herd import YES, until
from tests.support.new_user import TMUX, NewUser

ROOT = Path(__file__).parents[2]
VERSIONS = ("3.11", "3.12", "3.13")
INSTALLERS = ("uv", "pip", "pipx")
LATER = {"id": "later", "on": "prompt", "match": {"contains": "Later?"}, "do": [{"wait": "1h"}, {"text": "y"}]}
STARTS_WITHIN, BUILDS_WITHIN = 120, 600


def run(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def find_python(version):
    for python in filter(None, [*os.environ.get("PYTHONS", "").split(os.pathsep), shutil.which(f"python{version}")]):
        if subprocess.run([python, "-V"], capture_output=True, text=True).stdout.startswith(f"Python {version}."):
            return python
    pytest.skip(f"no Python {version}")


def commit(repository):
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Release", cwd=repository)


def set_version(tree, version):
    marker = tree / "herd_hooks/__init__.py"
    marker.write_text(f'{marker.read_text().partition("__version__")[0]}__version__ = "{version}"\n')


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """This tree as the versions 1.0 and 2.0, each as a wheel and as a git URL."""
    made = {}
    for version in ("1.0", "2.0"):
        tree = tmp_path_factory.mktemp("release")
        for name in ("herd_hooks", "rules", "tmux"):
            shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "herd-hooks.tmux"):
            shutil.copy(ROOT / name, tree)
        set_version(tree, version)
        run("git", "init", "-q", tree)
        commit(tree)
        wheels = tmp_path_factory.mktemp("wheel")
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", wheels, tree)
        made[version] = {"tree": tree, "git": f"git+{tree.as_uri()}", "wheel": next(wheels.glob("*.whl"))}
    return made


@pytest.fixture
def user():
    """The plugin runs pip inside tmux, so the server needs this machine's way to its index."""
    index = {name: value for name, value in os.environ.items() if name.upper().startswith(("PIP_", "SSL_", "HTTP"))}
    with NewUser(**index) as new:
        yield new


def install_with(installer, python, source, home):
    """The command's path. Doing it again upgrades."""
    if installer == "pip":
        run(python, "-m", "venv", home / "venv")
        run(home / "venv/bin/pip", "install", "--upgrade", source)
        return home / "venv/bin/herd-hooks"
    if not shutil.which(installer):
        pytest.skip(f"no {installer}")
    places = {"PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin", "PIPX_MAN_DIR": "man", "UV_TOOL_DIR": "uv"}
    environment = os.environ | {
        name: str(home / place) for name, place in (places | {"UV_TOOL_BIN_DIR": "bin"}).items()
    }
    how = ("pipx", "install") if installer == "pipx" else ("uv", "tool", "install")
    run(*how, "--force", "--python", python, source, env=environment)
    return home / "bin/herd-hooks"


def version_running(user):
    return user.status().get("daemon", {}).get("version")


def begin_waiting(user):
    user.rules(YES, LATER)
    control.refresh(user.socket)
    pane = user.program("ask('Later? ')")
    return pane, until(lambda: pane.status.get("pending"))


def check_still_waiting(pane, pending):
    (kept,) = until(lambda: pane.status.get("pending"))
    assert kept["rule"] == "later"
    assert abs(datetime.fromisoformat(kept["due"]) - datetime.fromisoformat(pending[0]["due"])).seconds <= 1
    assert len(pane.herd.events("wait")) == 1
    assert pane.lines == []


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("installer", INSTALLERS)
def test_from_a_wheel_and_then_upgraded_from_git(releases, user, installer, version):
    python = find_python(version)
    command = install_with(installer, python, releases["1.0"]["wheel"], user.home)
    user.run(command, "-S", user.socket, "install").check_returncode()
    user.start_tmux()
    user.check_main_job(STARTS_WITHIN)
    assert version_running(user) == "1.0"
    assert f"/python{version}/" in user.status()["daemon"]["build"]
    pane, pending = begin_waiting(user)
    install_with(installer, python, releases["2.0"]["git"], user.home)
    until(lambda: version_running(user) == "2.0", STARTS_WITHIN)
    check_still_waiting(pane, pending)
    user.check_main_job()


def test_the_line_survives_a_change_of_python(releases, user):
    command = install_with("uv", find_python("3.11"), releases["1.0"]["wheel"], user.home)
    user.run(command, "-S", user.socket, "install").check_returncode()
    user.start_tmux()
    user.check_main_job(STARTS_WITHIN)
    pane, pending = begin_waiting(user)
    install_with("uv", find_python("3.13"), releases["2.0"]["wheel"], user.home)
    user.tmux("source-file", user.home / ".tmux.conf")
    until(lambda: version_running(user) == "2.0", STARTS_WITHIN)
    assert "/python3.13/" in user.status()["daemon"]["build"]
    check_still_waiting(pane, pending)
    assert user.run(command, "-S", user.socket, "doctor").returncode == 0
    assert user.run(command, "demo").returncode == 0


def test_plugin_builds_itself_and_again_after_an_update(releases, user):
    clone, tools = user.home / "my plugins/herd-hooks", user.home / "tools"
    run("git", "clone", "-q", releases["1.0"]["tree"], clone)
    tools.mkdir()
    (tools / "python3").symlink_to(find_python("3.12"))
    (tools / "tmux").symlink_to(TMUX)
    (user.home / ".tmux.conf").write_text(f"run-shell '\"{clone}/herd-hooks.tmux\"'\n")  # as TPM runs a plugin
    user.start_tmux(path=f"{tools}{os.pathsep}{os.defpath}")
    user.check_main_job(BUILDS_WITHIN)
    assert "/plugin/venv/lib/python3.12/" in user.status()["daemon"]["build"]
    pane, pending = begin_waiting(user)
    set_version(clone, "2.0")
    user.run(TMUX, "-S", user.socket, "source-file", user.home / ".tmux.conf")
    until(lambda: version_running(user) == "2.0", BUILDS_WITHIN)
    check_still_waiting(pane, pending)
    assert run("git", "status", "--short", cwd=clone) == " M herd_hooks/__init__.py\n"
