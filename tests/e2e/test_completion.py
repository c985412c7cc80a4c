import shutil

import pytest

SCRIPTS = {
    "bash": 'eval "$(herd-hooks completion bash)"; COMP_WORDS=(herd-hooks replay --li); COMP_CWORD=2; '
    '_herd_hooks_completion herd-hooks; echo "${COMPREPLY[@]}"',
    # zsh offers its words only to a line editor, so the functions that would take them just print them.
    "zsh": 'compdef() { :; }; _describe() { print -r -- "${(P)3}"; }; eval "$(herd-hooks completion zsh)"; '
    "words=(herd-hooks replay --li); CURRENT=3; _herd_hooks_completion",
    "fish": "herd-hooks completion fish | source; complete -C 'herd-hooks replay --li'",
}


@pytest.mark.parametrize("shell", SCRIPTS)
def test_the_shell_completes_an_option(herd, shell):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}")
    done = herd.run(shell, "-c", SCRIPTS[shell])
    assert done.stdout.startswith("--linger"), done.stderr
