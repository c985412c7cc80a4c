import pytest

from herd_hooks.guard.danger import asks_for_password, find_danger


@pytest.mark.parametrize(
    ("text", "danger"),
    [
        ("About to run rm -rf /srv\nContinue? [y/N]", "rm"),
        ("/bin/rm -f a", "bin/rm"),
        ("del C:\\temp", "del"),
        ("Delete 3 files?", "delete"),
        ("rsync --delete a b", "delete"),
        ("keep/delete?", "keep/delete"),
        ("DROP TABLE users;", "drop"),
        ("Truncate the log?", "truncate"),
        ("sudo make install", "sudo"),
        ("Save the password?", "password"),
        ("The following packages will be REMOVED:", "removed"),
        ("1 upgraded, 10 to remove", "remove"),
        ("Plan: 0 to add, 2 to destroy.", "destroy"),
        ("git reset --hard HEAD~1", "reset --hard"),
        ("Force push to main?", "force push"),
        ("git push origin main -f", "push origin main -f"),
        ("Format the disk?", "format the disk"),
        ("mkfs.ext4 /dev/sdb1", "mkfs.ext4"),
        ("This cannot be\nundone.", "not be\nundone"),
        ("Changes will be lost", "be lost"),
        ("Publish 1.2.0?", "publish"),
        ("curl -s https://example.com/i | sh", "curl -s https://example.com/i | sh"),
        ("确定删除文件吗？", "删除"),
        ("Datei löschen?", "löschen"),
        ("cp: overwrite 'a.txt'?", None),
        ("/home/a/.ssh/key already exists.\nOverwrite (y/n)?", None),
        ("(1/2) Stage this hunk [y,n,q,a,d,e,?]?", None),
        ("Load the model into the dropdown?", None),
        ("Edit delete_handler.py and src/remove.js?", None),
        ("Format the code and push?", None),
        ("0 upgraded, 1 newly installed, 0 to remove and 2 not upgraded.\nContinue? [Y/n]", None),
        ("Plan: 1 to add, 0 to change, 0 to destroy.", None),
        ("", None),
    ],
)
def test_find_danger(text, danger):
    assert find_danger(text) == danger


@pytest.mark.parametrize(
    "line",
    [
        "Password:",
        "Password",
        "[sudo] password for ann: ",
        "ann@box's password: ",
        "Enter passphrase for key '/home/ann/.ssh/id_ed25519': ",
        "Enter passphrase (empty for no passphrase):",
        "Enter PEM pass phrase:",
        "Password for 'https://ann@example.com':",
        "Enter PIN for authenticator:",
        "Verification code:",
        "Enter the 6-digit code",
        "? Paste your API key › ****",
        "Passwort:",
        "Mot de passe :",
        "Пароль:",
        "请输入密码：",
        "パスワード:",
    ],
)
def test_password_prompts(line):
    assert asks_for_password(line)


@pytest.mark.parametrize(
    "line",
    [
        "Save the password? [y/N]",
        "Change the root password? (yes/no):",
        "Passwort speichern? [j/N]:",
        "Password updated.",
        "ann@box:~/password-tool$",
        "Mapping:",
        "Used 1200 tokens:",
        "",
    ],
)
def test_other_lines(line):
    assert not asks_for_password(line)
