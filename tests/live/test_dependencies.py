"""The declared lower bounds hold, and RE2 is not needed. It needs uv and a package index."""

import shutil
import subprocess
import sys

import pytest

from tests.live.test_packaging import ROOT, run

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="no uv")

USING_LIBRARIES = ("rules", "api", "ui", "cli", "guard", "screen", "system", "e2e/test_typing.py")
USING_RE2 = ("rules/test_prefilter.py", "engine/scan", "e2e/test_typing.py")


@pytest.fixture
def without_re2(tmp_path):
    (tmp_path / "without.txt").write_text("google-re2\n")
    return "--excludes", tmp_path / "without.txt"


def install(folder, *options):
    run("uv", "venv", "--python", sys.executable, folder / "venv")
    run("uv", "pip", "install", "--python", folder / "venv", *options, "-e", f"{ROOT}[test]")
    return folder / "venv/bin/python"


def check(python, tests):
    run(python, "-m", "pytest", "-q", *(f"tests/{each}" for each in tests), cwd=ROOT)


def test_the_lowest_versions(tmp_path):
    check(install(tmp_path, "--resolution", "lowest-direct"), USING_LIBRARIES)


def test_without_re2(tmp_path, without_re2):
    python = install(tmp_path, *without_re2)
    assert subprocess.run([python, "-c", "import re2"], capture_output=True).returncode == 1
    check(python, USING_RE2)


def test_all_else_has_a_wheel_for_musl(without_re2):
    options = ("--python-platform", "x86_64-unknown-linux-musl", "--only-binary", ":all:", *without_re2)
    assert "tree-sitter-bash==" in run("uv", "pip", "compile", ROOT / "pyproject.toml", *options)
