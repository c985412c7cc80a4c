"""Rules answer programs that were not written for these tests."""

import sys

from tests.support.herd import needs, shares_daemon, until

pytestmark = shares_daemon


def answer(pattern, text="y"):
    return {"id": "answer", "on": "prompt", "match": {"regex": pattern}, "do": [{"text": text}]}


def shell(herd, command):
    pane = herd.pane("exec bash --norc")
    pane.reaches(state="idle")
    pane.type(command, "Enter")
    return pane


@needs("git")
def test_git_add_stages_each_hunk(herd):
    numbers = [f"line {number}\n" for number in range(40)]
    (herd.home / "cart.txt").write_text("".join(numbers))
    herd.run("git", "init", "-q").check_returncode()
    herd.run("git", "add", "cart.txt").check_returncode()
    numbers[2], numbers[35] = "first change\n", "second change\n"
    (herd.home / "cart.txt").write_text("".join(numbers))
    herd.start(answer(r"Stage this hunk \[.*\]\?"))
    pane = shell(herd, "git add -p")
    until(lambda: len(herd.events("sent")) == 2)
    pane.reaches(state="idle")
    assert herd.run("git", "diff").stdout == ""
    assert [entry["ok"] for entry in herd.events("sent")] == [True, True]


def test_cp_overwrites(herd):
    (herd.home / "new").write_text("new")
    (herd.home / "old").write_text("old")
    herd.start(answer(r"overwrite .*\?"))
    shell(herd, "cp -i new old")
    until(lambda: (herd.home / "old").read_text() == "new")
    assert herd.logs("sent")["sent"] == 'text "y"'


@needs("ssh-keygen")
def test_ssh_keygen_overwrites_but_its_passphrase_is_left_to_the_person(herd):
    (herd.home / "key").write_text("an old key")
    herd.start(answer(r"Overwrite \(y/n\)\?|passphrase"))
    pane = shell(herd, "ssh-keygen -t ed25519 -f key")
    pane.shows("Enter passphrase")
    assert "password" in pane.logs("blocked")["reason"]
    assert len(herd.events("sent")) == 1


def test_python_input(herd):
    herd.start(answer("Your name:", "Zoë 继续"))
    pane = shell(herd, f"""{sys.executable} -c 'print("hello", input("Your name: ")[::-1])'""")
    pane.shows("hello 续继 ëoZ")
    assert pane.logs("sent")["ok"]
