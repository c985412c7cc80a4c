"""The docs' examples work, and their tables keep up with the code."""

import inspect
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import click
import pytest

from herd_hooks.cli.app import herd_hooks
from herd_hooks.engine.trial import failed_examples
from herd_hooks.rules.model import ACTION_KINDS, Rule
from herd_hooks.rules.settings import Settings
from herd_hooks.rules.variables import CONTEXT_VARIABLES
from herd_hooks.system.config.single_files import check_file, kind_of, read_rule_file
from herd_hooks.system.machine.places import shipped_dir
from tests.support.simulation import config_of

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
FILES = {
    f"{name}-{number}": text
    for name, page in PAGES.items()
    for number, text in enumerate(re.findall(r'(?ms)^(\{\s*"version".*?)^(?:```|EOF)', page))
}
COMMANDS = herd_hooks.list_commands(click.Context(herd_hooks))


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_an_example_file_loads_and_its_examples_hold(text, tmp_path):
    (path := tmp_path / "example.json").write_text(text, encoding="utf-8")
    assert list(map(str, check_file(path))) == []
    for rule in read_rule_file(path).file.rules if kind_of(path) == "rules" else ():
        assert list(failed_examples(config_of(), rule, datetime.now(UTC))) == []


def test_the_dev_server_recipe_restarts_it(herd):
    [recipe] = [text for text in FILES.values() if "restart-dev-server" in text]
    server = herd.home / "npm"
    server.write_text(
        "#!/bin/sh\n[ -e crashed ] && echo back up && exec cat\nread key; touch crashed; echo server crashed\n"
    )
    server.chmod(0o755)
    herd.start(*json.loads(recipe)["rules"])
    pane = herd.pane(f"PATH={herd.home}:$PATH exec bash --norc", "new-window", "-n", "dev")
    pane.reaches(state="idle")
    pane.type("npm run dev", "Enter")
    pane.reaches(state="working")
    pane.type("Enter")
    pane.shows("back up")
    assert pane.logs("sent")["sent"] == 'text "npm run dev"'


LISTS = {
    "rules.md": [*Rule.model_fields, *ACTION_KINDS, *(name for name in CONTEXT_VARIABLES if name != "$0")],
    "settings.md": [name for name in Settings.model_fields if name != "schema_url"],
    "modes.md": [path.stem for path in shipped_dir("rules").glob("[mp]*/*.json")],
}


@pytest.mark.parametrize("page", LISTS)
def test_a_reference_page_names_everything(page):
    assert [name for name in LISTS[page] if not re.search(rf'[`"{{]{name}\b', PAGES[page])] == []


def test_the_table_of_commands_has_a_row_for_each_and_for_no_other():
    table = re.search(r"(?m)^\| Command \|.*\n(?:\|.*\n)+", PAGES["commands.md"])[0]
    first_cells = [row.split(" | ")[0] for row in table.splitlines()]
    assert {name for cell in first_cells for name in re.findall(r"`(\w+)[^`]*`", cell)} == set(COMMANDS)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", PAGES[page]):
        assert (folder / target).exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(Path(target).name or page, ""))
        assert anchor in ["", *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_with_an_example(name):
    command = herd_hooks.get_command(click.Context(herd_hooks), name)
    assert not command.get_short_help_str(64).endswith("...")
    for each in (command, *getattr(command, "commands", {}).values()):
        assert re.search(r"(?s)Examples?:.*herd-hooks", each.help)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_function_takes_each_of_its_options(name):
    command = herd_hooks.get_command(click.Context(herd_hooks), name)
    for each in (command, *getattr(command, "commands", {}).values()):
        inspect.signature(each.callback).bind_partial(
            **{param.name: None for param in each.params if param.expose_value}
        )
