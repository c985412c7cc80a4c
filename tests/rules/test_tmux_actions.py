import pytest

from herd_hooks.rules.tmux_actions import split_command, typed_keys, value_quoter


def test_split():
    assert split_command("tmux display 'a b'") == split_command(["display", "a b"]) == ("display", "a b")


TYPED = {
    "send-keys": ("send-keys -t {session} q Enter", (("q", "Enter"), False)),
    "its alias": ("send -l -t{pane} -- -x", (("-x",), True)),
    "a prefix": ("send-k q", (("q",), False)),
    "no typing": ("select-window -t {pane}", None),
    "the word in a message": ("display 'will send it'", None),
}


@pytest.mark.parametrize(("command", "typed"), TYPED.values(), ids=TYPED)
def test_typed_keys(command, typed):
    assert typed_keys(command) == typed


REFUSED = {
    "open quote": ("display 'a", "open quote"),
    "no name": ("-L other kill-server", "starts with a command name"),
    "two commands": ("display a ; send q", "one command"),
    "another pane": ("send-keys -t %9 q", "its own pane"),
    "other flags": ("send-keys -H 41", "not supported"),
    "no keys": ("send-keys -l", "no keys"),
    "paste": ("paste-buffer", "without the checks"),
    "paste by a prefix": ("pas", "without the checks"),
    "prefix key": ("send-prefix", "without the checks"),
    "inside another command": ("if -F 1 'send-keys y'", "without the checks"),
    "pipe in": ("pipe-pane -I 'echo y'", "without the checks"),
}


@pytest.mark.parametrize(("command", "why"), REFUSED.values(), ids=REFUSED)
def test_refused(command, why):
    with pytest.raises(ValueError, match=why):
        typed_keys(command)


QUOTED = {
    "message": ("display {v}", "#(id) 5%", "##(id) 5%%"),
    "name": ("rename-window {v}", "#{a} 5%", "##{a} 5%"),
    "buffer": ("set-buffer {v}", "#a; b", "#a; b"),
    "user option": ("set -p @task {v}", "#a", "##a"),
    "pane id": ("kill-pane -t {v}", "%12", "%12"),
    "plain word": ("run-shell {v}", "a/b.c", "a/b.c"),
}


@pytest.mark.parametrize(("command", "value", "quoted"), QUOTED.values(), ids=QUOTED)
def test_quoting(command, value, quoted):
    assert value_quoter(split_command(command))(value) == quoted


@pytest.mark.parametrize("value", ["a b", "$(id)", "-x", "#{a}", "a;"])
def test_text_that_could_run_is_refused(value):
    with pytest.raises(ValueError, match="as code"):
        value_quoter(split_command("set -g status-left {v}"))(value)
