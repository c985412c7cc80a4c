"""What `herd-hooks --help` shows."""

import re

import click
from click.testing import CliRunner

from herd_hooks.cli.app import PLUMBING, herd_hooks


def test_the_help_begins_with_a_nights_commands_and_leaves_the_plumbing_out():
    listed = re.findall(r"(?m)^  ([a-z]+)  ", CliRunner().invoke(herd_hooks, ["--help"]).output)
    assert listed[0] == "send"
    assert set(herd_hooks.list_commands(click.Context(herd_hooks))) - set(listed) == set(PLUMBING)


def test_the_plumbing_still_has_its_help():
    assert [CliRunner().invoke(herd_hooks, [name, "--help"]).exit_code for name in PLUMBING] == [0] * len(PLUMBING)
