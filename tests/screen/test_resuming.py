"""Which arguments a resume keeps."""

import shlex

import pytest

from herd_hooks.screen.resuming import resume_command, sort_arguments
from tests.support.simulation import config_of

ID = "0b5f3c1e-7a52-4f0e-9d55-2c1f6f7e8a90"
KEPT = [
    ("claude", "--model opus 'fix the cart'", "--model opus"),
    ("claude", "'fix the cart' --model=opus --verbose", "--model=opus --verbose"),
    ("claude", "--dangerously-skip-permissions 'fix the cart'", "--dangerously-skip-permissions"),
    ("claude", f"--allowedTools Read 'Bash(git *)' --resume {ID} 'fix it'", "--allowedTools Read 'Bash(git *)'"),
    ("claude", f"--debug --session-id {ID} 'fix it'", "--debug"),
    ("claude", "-c --fork-session -w cart --effort high", "--effort high"),
    ("claude", "--append-system-prompt '--be brief; $(id)' go", "--append-system-prompt '--be brief; $(id)'"),
    ("claude", "--verbose -- --model 'looks like a flag'", "--verbose"),
    ("claude", "--from-next-year --verbose --also=1", "--from-next-year --verbose --also=1"),
    ("codex", "-c a=1 -C ../shop --no-daemon 'fix it'", "-c a=1 -C ../shop --no-daemon"),
    ("codex", f"--no-daemon resume {ID} -mgpt 'go on'", "--no-daemon -mgpt"),
    ("codex", "resume --last --search", "--search"),
    ("codex", "-i cart.png --search look", "--search"),
    ("gemini", "-y -i 'fix it' -m pro", "-y -m pro"),
    ("qwen", "--yolo 'fix it'", "--yolo"),
    ("copilot", f"--resume={ID} -i 'fix it' --allow-tool shell write", "--allow-tool shell write"),
]


def sort(agent, line):
    return sort_arguments(config_of().profile(agent), shlex.split(line))


@pytest.mark.parametrize(("agent", "line", "kept"), KEPT)
def test_flags_stay_and_the_first_prompt_goes(agent, line, kept):
    assert sort(agent, line)[:2] == (tuple(shlex.split(kept)), ())


def test_a_word_after_an_unknown_flag_may_be_the_prompt_so_both_go():
    assert sort("claude", "--from-next-year 'fix it' --verbose")[:2] == (("--verbose",), ("--from-next-year",))


@pytest.mark.parametrize(
    ("agent", "line", "resumed"),
    [
        ("claude", f"-r {ID}", ID),
        ("claude", f"--resume={ID} 'go on'", ID),
        ("claude", f"--resume {ID} --fork-session", None),
        ("claude", "--resume 'the cart'", None),
        ("claude", "--continue", None),
        ("codex", f"-m gpt resume {ID}", ID),
        ("codex", f"fork {ID}", None),
    ],
)
def test_only_an_exact_id_names_a_conversation(agent, line, resumed):
    assert sort(agent, line).resumed == resumed


def test_no_flag_can_take_the_id_for_its_value():
    command = resume_command(config_of().profile("claude"), ["claude"], ["--add-dir", "a", "--debug"], ID)
    assert command == ("claude", "--resume", ID, "--add-dir", "a", "--debug")
