"""A private config folder over a small set of built-in files, so that tests do not depend on the shipped rules."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from herd_hooks.cli.main import main
from herd_hooks.system.config import files as config_files
from herd_hooks.system.config.loading import load_config
from herd_hooks.system.machine.places import shipped_dir

FORMATS = Path(__file__).parent.parent / "data" / "formats"


def rule(rule_id, **more):
    return {"id": rule_id, "match": {"contains": rule_id}, "do": [{"text": "y"}], **more}


BUILTIN = {
    "presets/notify.json": {"description": "Tells you.", "rules": [rule("tell", category="notification")]},
    "presets/approve.json": {"include": ["notify"], "rules": [rule("allow"), rule("risky", enabled=False)]},
    "modes/watch.json": {"dry_run": True, "include": ["approve"]},
    "modes/recover.json": {"include": ["notify"], "rules": [rule("resume")]},
    "modes/auto.json": {"include": ["approve", "notify"]},
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


class ConfigFolder:
    def __init__(self, root, monkeypatch, capsys):
        self.root, self.path = root, root / "config" / "herd-hooks"
        self._monkeypatch, self._capsys = monkeypatch, capsys
        for name, content in BUILTIN.items():
            write(root / "shipped" / name, content)
        write(root / "shipped/agents/generic.json", (shipped_dir("rules") / "agents/generic.json").read_bytes())
        shutil.copytree(shipped_dir("rules") / "guard", root / "shipped/guard")  # it is read once in a process
        monkeypatch.setattr(config_files, "shipped_dir", lambda _: root / "shipped")
        monkeypatch.setenv("HOME", str(root))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(root / "config"))

    def write(self, name, content):
        return write(self.path / name, content)

    def text(self, name="rules/mine.json"):
        return (self.path / name).read_bytes().decode()

    def data(self, name="rules/mine.json"):
        return json.loads(self.text(name))

    def clear(self):
        shutil.rmtree(self.path, ignore_errors=True)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def ids(self, mode="recover"):
        return [active.id for active in load_config().config.modes[mode].rules]

    def cli(self, *arguments):
        """The exit status, stdout and stderr."""
        self._monkeypatch.setattr(sys, "argv", ["herd-hooks", "-S", str(self.root / "socket"), *map(str, arguments)])
        try:
            status = main()
        except SystemExit as stop:
            status = stop.code
        return status, *self._capsys.readouterr()

    def cli_json(self, *arguments):
        status, out, _ = self.cli(*arguments, "--json")
        assert status == 0
        return json.loads(out)


@pytest.fixture(name="folder")
def config_folder(tmp_path, monkeypatch, capsys):
    return ConfigFolder(tmp_path, monkeypatch, capsys)
