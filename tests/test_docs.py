"""The docs' examples work, and their tables keep up with the code."""

import inspect
import json
import re
import shlex
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

import click
import pytest

from herd_hooks.cli.app import herd_hooks
from herd_hooks.engine.trial import failed_examples
from herd_hooks.log.events import KINDS
from herd_hooks.log.format import EVENT_STYLES
from herd_hooks.rules import settings
from herd_hooks.rules.model import ACTION_KINDS, Rule
from herd_hooks.rules.variables import CONTEXT_VARIABLES
from herd_hooks.system.config.single_files import check_file, kind_of, read_rule_file
from tests.manual.pages import BLOCK, MAKERS, stale_pages
from tests.manual.sources import fields_of, summary_of
from tests.support.simulation import config_of

ROOT = Path(__file__).parent.parent
PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in (*ROOT.glob("[RC]*.md"), *sorted(ROOT.glob("docs/*.md")))
}
FILES = {
    f"{name}-{number}": text
    for name, page in PAGES.items()
    for number, text in enumerate(re.findall(r'(?ms)^(\{\s*"version".*?)^(?:```|EOF)', page))
}
CODE = re.compile(r"(?s)```(?:sh|console)\n.*?```|`herd-hooks [^`\n]*`")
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


def test_the_page_on_rules_names_every_key_action_and_variable():
    names = [*Rule.model_fields, *ACTION_KINDS, *(name for name in CONTEXT_VARIABLES if name != "$0")]
    assert [name for name in names if not re.search(rf'[`"{{]{name}\b', PAGES["rules.md"])] == []


def test_the_generated_tables_are_current():
    assert sorted(block[1] for page in PAGES.values() for block in BLOCK.findall(page)) == sorted(MAKERS)
    assert [path.name for path in stale_pages()] == [], "run: python -m tests.manual"


def test_every_setting_and_event_says_what_it_means():
    models = [
        each for each in vars(settings).values() if inspect.isclass(each) and each.__module__ == settings.__name__
    ]
    unexplained = {name for model in models for name, written in fields_of(model).items() if not written.note}
    assert unexplained == {"schema_url", "version"}
    assert [name for name, kind in KINDS.items() if not summary_of(kind)] == []


def test_every_key_of_a_profile_says_what_it_means():
    rows = re.findall(r"(?m)^\| (`\w+`) \|.*\| (.*) \|$", MAKERS["profile"]())
    assert len(rows) > 200
    assert [key for key, note in rows if len(note.split()) < 3] == []


def test_tail_takes_every_kind_of_event():
    assert set(EVENT_STYLES) == set(KINDS)


@pytest.mark.parametrize("page", PAGES)
def test_the_example_commands_have_only_options_that_exist(page):
    context = click.Context(herd_hooks)
    for line in re.findall(r"(?m)(?:^[ $]*|`)herd-hooks ([a-z][^`\n]*)", "\n".join(re.findall(CODE, PAGES[page]))):
        name, *words = shlex.split(line, comments=True)
        if line in ("is not running", "crashed"):  # messages that the manual quotes
            continue
        command = herd_hooks.get_command(context, name)
        assert command, line
        command = getattr(command, "commands", {}).get(next(iter(words), ""), command)
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)} | {"--help"}
        options = {word for word in takewhile(lambda word: word not in ("--", "&&", "|"), words) if word[:2] == "--"}
        assert options <= known, line


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if (ROOT / page).exists() else ROOT / "docs"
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
